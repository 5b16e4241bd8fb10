#include "host/eval/boundaries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/eval/positions.hpp"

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
/// side too.
void score_among(const Buffer<Neighbours>& neighbours, const Regions& predicted, const Regions& truth,
                 on_cpu::Device& device, Tally& tally) {
  constexpr u32 kPredicted = 1, kTrue = 2, kSides = 4;
  const auto size = static_cast<u32>(neighbours.size());
  Buffer<u8> sides(size);
  device.for_each(size, [&, out = sides.data()](u32 i) {
    const auto differs = [&](const Buffer<u32>& label) {
      u32 bits = 0;
      for (const u32 other : neighbours[i]) bits |= label[other] ^ label[i];
      return static_cast<u32>(bits != 0);
    };
    out[i] = kPredicted * differs(predicted.of_point) | kTrue * differs(truth.of_point);
  });
  // By a point's own sides, and then by those around it.
  std::array<u32, kSides * kSides> counts{};
  device.sum_by(size, on_cpu::Span<u32>(counts.data(), counts.size()), [&](u32 i, on_cpu::Adder<u32> add) {
    u32 around = sides[i];
    for (const u32 other : neighbours[i]) around |= sides[other];
    add(kSides * sides[i] + around, 1);
  });
  const auto count = [&](u32 own, u32 around) {
    const u32 bits = kSides * own + around;
    double total = 0;
    for (u32 k = 0; k < counts.size(); ++k) total += (k & bits) == bits ? counts[k] : 0;
    return total;
  };
  tally.add_percent("boundary_recall", count(kTrue, kPredicted), count(kTrue, 0));
  tally.add_percent("boundary_precision", count(kPredicted, kTrue), count(kPredicted, 0));
}

Buffer<Neighbours> list_no_neighbours(std::size_t size, on_cpu::Device& device) {
  Buffer<Neighbours> lists(size);
  device.for_each(static_cast<u32>(size), [&](u32 i) { lists[i].fill(i); });
  return lists;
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

void score_boundaries(const Regions& predicted, const Regions& truth, std::size_t width,
                      on_cpu::Device& device, Tally& tally) {
  const std::size_t size = truth.of_point.size();
  Buffer<Neighbours> neighbours = list_no_neighbours(size, device);
  for (std::size_t i = 0; i < size; ++i) {
    const auto link = [&](std::size_t other, std::size_t slot) {
      if (truth.of_point[i] == 0 || truth.of_point[other] == 0) return;
      neighbours[i][slot] = other;
      neighbours[other][slot + 1] = i;
    };
    if ((i + 1) % width != 0) link(i + 1, 0);
    if (i + width < size) link(i + width, 2);
  }
  score_among(neighbours, predicted, truth, device, tally);
}

void score_boundaries(const Regions& predicted, const Regions& truth, const CloudView& points,
                      on_cpu::Device& device, KnownNeighbours& known, Tally& tally) {
  Buffer<u32> scored(points.size);
  std::size_t count = 0;
  u64 digest = 0;
  for (u32 i = 0; i < points.size; ++i) {
    const Vec3d at = position_of(points, i);
    if (truth.of_point[i] == 0 || !within(at, kFarthest)) continue;
    scored[count++] = i;
    u64 state = i;
    for (const double coordinate : {at.x, at.y, at.z})
      state = std::rotl((state ^ std::bit_cast<u64>(coordinate)) * 0x9e3779b97f4a7c15, 29);
    digest += state;
  }
  scored.resize(count);
  if (digest != known.digest || points.size != known.lists.size()) {
    known = {};
    Buffer<Neighbours> lists = list_no_neighbours(points.size, device);
    list_nearest(points, std::move(scored), lists, device);
    known = {digest, std::move(lists)};
  }
  score_among(known.lists, predicted, truth, device, tally);
}

}  // namespace roomcut::eval
