#include "host/eval/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>

#include "host/eval/boundaries.hpp"
#include "host/eval/boxes.hpp"
#include "host/eval/masks.hpp"
#include "host/eval/segment_boxes.hpp"
#include "host/io/failure.hpp"
#include "roomcut/truth.hpp"

namespace roomcut::eval {
namespace {

// Measuring so many takes up to ten seconds. A room has about a hundred parts.
constexpr u32 kMostBoxes = 100'000;

template <class... Arguments>
void require(bool holds, fmt::format_string<const Arguments&...> cause, const Arguments&... arguments) {
  if (!holds) throw std::invalid_argument(fmt::format(cause, arguments...));
}

/// Returns the width of the images, or 0 for points.
std::size_t check_sizes(const Labelled& predicted, const Labelled& truth, const CloudView* points) {
  const std::size_t size = truth.ids.size;
  const std::size_t width = std::max(predicted.ids.width, truth.ids.width);
  const auto extent = [](const Labelled& view) {
    return view.ids.width == 0 ? io::grouped(view.ids.size)
                               : fmt::format("{} x {}", view.ids.width, view.ids.size / view.ids.width);
  };
  require(
      predicted.ids.size == size &&
          (predicted.ids.width == truth.ids.width || predicted.ids.width == 0 || truth.ids.width == 0),
      "the prediction has {} labels but the truth {}; both need one for each point or pixel, in one order",
      extent(predicted), extent(truth));
  require(size <= kMaxPoints, "there are over {} labels, the limit", kMaxPoints);
  require(width == 0 || size % width == 0, "{} labels do not fill rows of {}", size, width);
  require(predicted.confidence.empty() || predicted.confidence.size() == size,
          "the prediction has {} labels but {} confidences", size, predicted.confidence.size());
  require(std::ranges::all_of(predicted.confidence, [](double value) { return std::isfinite(value); }),
          "a confidence is not finite; give such points 0");
  if (points == nullptr) return width;
  require(points->size == size, "the scan has {} points but there are {} labels; is it another scan?",
          io::grouped(points->size), io::grouped(size));
  require(!points->on_device && (points->xyz != nullptr || size == 0), "the points must be in host memory");
  return width;
}

void score_structure(const Labelled& predicted, const Labelled& truth, Tally& tally) {
  std::array<std::array<u64, kWall + 1>, kWall + 1> table{};
  const auto code = [](i64 value) { return value >= kFloor && value <= kWall ? value : 0; };
  std::array<i64, Ids::kBatch> found_room, wanted_room;
  for (std::size_t first = 0; first < truth.ids.size; first += Ids::kBatch) {
    const auto found = predicted.ids.read(first, found_room), wanted = truth.ids.read(first, wanted_room);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const i64 p = found[i], t = wanted[i];
      if (t >= 0 && t != kNotScored && !truth.lists_as_none(t))
        ++table[predicted.lists_as_none(p) ? 0 : code(p)][code(t)];
    }
  }
  for (const auto& [name, kind] : {std::pair("floor", kFloor), {"ceiling", kCeiling}, {"wall", kWall}}) {
    u64 either = 0;
    for (u32 other = 0; other <= kWall; ++other) either += table[kind][other] + table[other][kind];
    tally.add_percent(name, table[kind][kind], either - table[kind][kind]);
  }
}

enum MaskRegion : u8 { kUnknown, kElsewhere, kOnFloor };

Regions regions_of_mask(const Labelled& mask, bool is_truth) {
  Regions regions{Buffer<u32>(mask.ids.size), kOnFloor};
  const auto region_of = [&](i64 value) {
    if (value < 0 || value == kMaskUnknown || mask.lists_as_none(value))
      return is_truth ? kUnknown : kElsewhere;
    require(is_mask_value(value),
            "the {} mask holds {}; save 255 or 1 for floor, 0 for the rest, and 128 for what is not scored",
            is_truth ? "true" : "predicted", value);
    return value == 0 ? kElsewhere : kOnFloor;
  };
  mask.ids.for_each([&](std::size_t i, i64 value) { regions.of_point[i] = region_of(value); });
  return regions;
}

/// The predicted ones, and the true ones.
std::array<Regions, 2> regions_of(const Comparison& sides, unsigned threads) {
  constexpr std::size_t kRepaysThread = 1 << 18;
  std::array<Regions, 2> regions;
  ThreadPool(threads == 1 || sides.truth.ids.size < kRepaysThread ? 1 : 2).run(2, [&](std::size_t k) {
    const Labelled& side = k == 0 ? sides.predicted : sides.truth;
    regions[k] =
        sides.level == Level::kFloorMask ? regions_of_mask(side, k == 1) : number_regions(side, true);
  });
  return regions;
}

/// Leaves out the predicted points and segments that are not scored.
void keep_scored(Regions& found, const Regions& wanted, const Overlaps& overlaps) {
  if (overlaps.points == found.of_point.size()) return;
  for (std::size_t i = 0; i < found.of_point.size(); ++i) {
    if (wanted.of_point[i] == 0 || !overlaps.counts(found.of_point[i])) found.of_point[i] = 0;
  }
}

void score_mask(const Overlaps& overlaps, Tally& tally) {
  double both = 0;
  for (const auto& [predicted, truth, shared] : overlaps.cells)
    both += predicted == kOnFloor && truth == kOnFloor ? shared : 0;
  const double found = overlaps.predicted_size[kOnFloor];
  const double wanted = overlaps.true_size[kOnFloor];
  tally.add_percent("iou", both, found + wanted - both);
  tally.add_percent("precision", both, found);
  tally.add_percent("recall", both, wanted);
  tally.add_percent("accuracy", overlaps.points - (found - both) - (wanted - both), overlaps.points);
}

void check_graph(const SceneGraph& graph, const char* side) {
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const auto& [centre, axes, size] = graph.nodes[i].box;
    for (u32 k = 0; k < 3; ++k) {
      const auto product = [&, &a = axes[k]](const Xyz& b) {
        return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
      };
      constexpr double kRounding = 1e-3;
      require(
          std::isfinite(centre[k]) && std::isfinite(size[k]) && size[k] >= 0 &&
              std::abs(product(axes[k]) - 1) < kRounding && std::abs(product(axes[(k + 1) % 3])) < kRounding,
          "the {} graph's node {} needs a box with a finite centre and size, and unit axes at right angles",
          side, i);
    }
  }
  for (const Edge& edge : graph.edges) {
    require(std::max(edge.source, edge.target) < graph.nodes.size() && edge.relation <= direction(1, 1, 1),
            "the {} graph has an edge with no such node or relation", side);
  }
}

}  // namespace

void Scorer::add(std::span<const Comparison> scene, const CloudView* points) {
  std::optional<SegmentBoxes> boxes;
  for (const Comparison& sides : scene) {
    const std::size_t width = check_sizes(sides.predicted, sides.truth, points);
    if (sides.level == Level::kStructure) {
      score_structure(sides.predicted, sides.truth, of(sides.level));
      continue;
    }
    auto [found, wanted] = regions_of(sides, threads_);
    const Overlaps overlaps(found, wanted);
    if (overlaps.points == 0) continue;
    Tally tally, displacement;
    if (width != 0) score_displacement(found, wanted, width, displacement);
    if (sides.level == Level::kFloorMask) {
      score_mask(overlaps, tally);
    } else {
      score_matches(overlaps, tally);
      score_ranking(overlaps, found, sides.predicted.confidence, tally);
    }
    if (sides.level != Level::kFloorMask && points != nullptr) {
      require(
          std::max(found.count, wanted.count) <= kMostBoxes,
          "there are {} segments, and boxes are measured for at most {}; leave the points out (--no-points), "
          "or score them as superpoints",
          io::grouped(std::max(found.count, wanted.count)), io::grouped(kMostBoxes));
      if (!boxes) boxes.emplace(*points, threads_);
      keep_scored(found, wanted, overlaps);
      const auto true_boxes = boxes->measure(SegmentBoxes::kTrue, std::move(wanted));
      score_boxes(boxes->measure(SegmentBoxes::kPredicted, std::move(found)), true_boxes, tally);
    }
    score_agreement(overlaps, tally);
    tally.add(displacement);
    of(sides.level).add(tally);
  }
}

void Scorer::add_superpoints(std::span<const Comparison> scene, const CloudView* points) {
  on_cpu::Device device(threads_);
  std::deque<Regions> found, wanted;
  std::vector<Outlined> in_cloud;
  const Labelled* numbered = nullptr;
  for (const auto& [level, predicted, truth] : scene) {
    require(level == Level::kObject || level == Level::kPart,
            "superpoints are scored against objects or parts");
    const std::size_t width = check_sizes(predicted, truth, points);
    if (numbered == nullptr || numbered->ids.first != predicted.ids.first || numbered->none != predicted.none)
      found.push_back(number_regions(predicted, false));
    numbered = &predicted;
    if (wanted.emplace_back(number_regions(truth, true)).count == 0) continue;
    const Outlined outlined{&found.back(), &wanted.back(), &of(level)};
    score_purity(Overlaps(found.back(), wanted.back()), of(level));
    width != 0 ? score_boundaries(outlined, width, device) : in_cloud.push_back(outlined);
  }
  if (points != nullptr) score_boundaries(in_cloud, *points, device);
}

void Scorer::add(const SceneGraph& predicted, const SceneGraph& truth) {
  check_graph(predicted, "predicted");
  check_graph(truth, "true");
  score_triplets(predicted, truth, graph_);
}

void Scorer::add(const Scorer& other) {
  if (&other == this) return add(Scorer(other));
  for (std::size_t i = 0; i < levels_.size(); ++i) levels_[i].add(other.levels_[i]);
  graph_.add(other.graph_);
}

Scores Scorer::scores() const {
  Scores scores;
  for (std::size_t i = 0; i < levels_.size(); ++i) levels_[i].report(kLevelNames[i], scores);
  graph_.report("graph", scores);
  return scores;
}

}  // namespace roomcut::eval
