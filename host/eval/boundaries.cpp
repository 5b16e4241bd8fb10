#include "host/eval/boundaries.hpp"

#include <algorithm>
#include <cmath>

#include "host/eval/nearest.hpp"
#include "host/view/position.hpp"

namespace roomcut::eval {
namespace {

using Marks = std::vector<u8>;

/// For each pixel the nearest marked one, exactly: the nearest of each column, and then along each row the
/// lower envelope of their parabolas. Some pixel must be marked.
std::vector<u32> nearest_marked(const Marks& marked, i64 width) {
  const i64 size = std::ssize(marked);
  std::vector<u32> in_column(size, kNone);
  for (i64 i = 0; i < size; ++i) in_column[i] = marked[i] != 0 ? i : i < width ? kNone : in_column[i - width];
  for (i64 i = size - width - 1; i >= 0; --i) {
    const u32 below = in_column[i + width];
    if (below != kNone && (in_column[i] == kNone || std::abs(below - i) < std::abs(in_column[i] - i)))
      in_column[i] = below;
  }

  struct Parabola {
    double column, height, from;
    u32 pixel;
  };
  std::vector<u32> nearest(size);
  std::vector<Parabola> envelope;
  for (i64 first = 0; first < size; first += width) {
    envelope.clear();
    for (i64 x = 0; x < width; ++x) {
      const u32 pixel = in_column[first + x];
      if (pixel == kNone) continue;
      const i64 rows = (pixel - (first + x)) / width;
      Parabola next{static_cast<double>(x), static_cast<double>((rows * rows) + (x * x)), -HUGE_VAL, pixel};
      for (; !envelope.empty(); envelope.pop_back()) {
        next.from = (next.height - envelope.back().height) / (2 * (next.column - envelope.back().column));
        if (next.from > envelope.back().from) break;
      }
      envelope.push_back(next);
    }
    for (i64 x = width - 1; x >= 0; --x) {
      while (envelope.back().from >= x) envelope.pop_back();
      nearest[first + x] = envelope.back().pixel;
    }
  }
  return nearest;
}

/// The pixels that differ from the one to their right or below, when each has the label of its `stand_in`. An
/// image of one region has its frame as its boundary.
Marks boundary_of(const Regions& regions, const std::vector<u32>& stand_in, std::size_t width) {
  const std::size_t size = stand_in.size();
  const auto label = [&](std::size_t i) { return regions.of_point[stand_in[i]]; };
  Marks marks(size);
  for (std::size_t i = 0; i < size; ++i)
    marks[i] = ((i + 1) % width != 0 && label(i) != label(i + 1)) ||
               (i + width < size && label(i) != label(i + width));
  if (std::ranges::count(marks, 1) != 0) return marks;
  for (std::size_t i = 0; i < size; ++i)
    marks[i] = i < width || i + width >= size || i % width == 0 || (i + 1) % width == 0;
  return marks;
}

double mean_distance(const Marks& from, const Marks& to, i64 width) {
  const std::vector<u32> nearest = nearest_marked(to, width);
  double sum = 0;
  for (i64 i = 0; i < std::ssize(from); ++i) {
    if (from[i] == 0) continue;
    const i64 columns = (i % width) - (nearest[i] % width);
    const i64 rows = (i / width) - (nearest[i] / width);
    sum += std::sqrt((columns * columns) + (rows * rows));
  }
  return sum / std::ranges::count(from, 1);
}

/// A boundary point has a neighbour of another label. It is found if it, or a neighbour, is one on the other
/// side too. `borders` must hold all boundary points.
void score_among(const Neighbourhoods& borders, const Outlined& level, on_cpu::Device& device) {
  constexpr u32 kPredicted = 1, kTrue = 2, kSides = 4;
  const auto pieces = static_cast<u32>(borders.size());
  Buffer<u8> sides(level.truth->of_point.size(), 0);
  device.for_each_group(pieces, [&](on_cpu::Group& /*group*/, u32 piece) {
    const u32 *const predicted = level.predicted->of_point.data(), *const truth =
                                                                       level.truth->of_point.data();
    u8* const out = sides.data();
    for (const Neighbourhood& one : borders[piece]) {
      out[one.point] = kPredicted * one.differs_in(predicted) | kTrue * one.differs_in(truth);
    }
  });
  // By a point's own sides, and then by those around it.
  std::array<u32, kSides * kSides> counts{};
  device.sum_by(pieces, on_cpu::Span<u32>(counts.data(), counts.size()),
                [&](u32 piece, on_cpu::Adder<u32> add) {
                  for (const auto& [point, others] : borders[piece]) {
                    u32 around = sides[point];
                    for (const u32 other : others) around |= sides[other];
                    add(kSides * sides[point] + around, 1);
                  }
                });
  const auto count = [&](u32 own, u32 around) {
    const u32 bits = kSides * own + around;
    double total = 0;
    for (u32 k = 0; k < counts.size(); ++k) total += (k & bits) == bits ? counts[k] : 0;
    return total;
  };
  level.tally->add_percent("boundary_recall", count(kTrue, kPredicted), count(kTrue, 0));
  level.tally->add_percent("boundary_precision", count(kPredicted, kTrue), count(kPredicted, 0));
}

bool score_same_points(const Outlined& a, const Outlined& b) {
  u32 unlike = 0;
  for (std::size_t i = 0; i < a.truth->of_point.size(); ++i)
    unlike |= static_cast<u32>((a.truth->of_point[i] == 0) != (b.truth->of_point[i] == 0));
  return unlike == 0;
}

Buffer<u32> list_scored(const Regions& truth, const CloudView& points) {
  Buffer<u32> scored(points.size);
  std::size_t count = 0;
  for (u32 i = 0; i < points.size; ++i) {
    scored[count] = i;
    count += truth.of_point[i] != 0 && within(position_of(points, i), kFarthest) ? 1 : 0;
  }
  scored.resize(count);
  return scored;
}

}  // namespace

void score_displacement(const Regions& predicted, const Regions& truth, std::size_t width, Tally& tally) {
  // Annotators leave a gap along boundaries, so a pixel that is not scored goes with the nearest that is.
  Marks scored(truth.of_point.size());
  std::ranges::transform(truth.of_point, scored.begin(), [](u32 region) { return region != 0; });
  const std::vector<u32> stand_in = nearest_marked(scored, width);
  const Marks a = boundary_of(predicted, stand_in, width);
  const Marks b = boundary_of(truth, stand_in, width);
  tally.add("bde", (mean_distance(a, b, width) + mean_distance(b, a, width)) / 2);
}

void score_boundaries(const Outlined& level, std::size_t width, on_cpu::Device& device) {
  const Buffer<u32>& truth = level.truth->of_point;
  Neighbourhoods borders(truth.size() / width);
  device.for_each_group(static_cast<u32>(borders.size()), [&](on_cpu::Group& /*group*/, u32 row) {
    for (u32 x = 0, i = row * width; x < width; ++x, ++i) {
      const auto scored = [&](bool inside, u32 other) { return inside && truth[other] != 0 ? other : i; };
      const Neighbourhood pixel{
          i,
          {scored(x != 0, i - 1), scored(x + 1 != width, i + 1), scored(row != 0, i - width),
           scored(row + 1 != borders.size(), i + width), i}};
      if (truth[i] != 0 &&
          (pixel.differs_in(truth.data()) || pixel.differs_in(level.predicted->of_point.data())))
        borders[row].push_back(pixel);
    }
  });
  score_among(borders, level, device);
}

void score_boundaries(std::span<const Outlined> levels, const CloudView& points, on_cpu::Device& device) {
  while (!levels.empty()) {
    std::size_t alike = 1;
    while (alike < levels.size() && score_same_points(levels[0], levels[alike])) ++alike;
    std::vector<const u32*> labellings;
    for (const Outlined& level : levels.first(alike)) {
      for (const u32* const labels : {level.predicted->of_point.data(), level.truth->of_point.data()}) {
        if (std::ranges::count(labellings, labels) == 0) labellings.push_back(labels);
      }
    }
    const Neighbourhoods borders =
        find_borders(points, list_scored(*levels[0].truth, points), labellings, device);
    for (const Outlined& level : levels.first(alike)) score_among(borders, level, device);
    levels = levels.subspan(alike);
  }
}

}  // namespace roomcut::eval
