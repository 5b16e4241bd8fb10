#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/eval/boundaries.hpp"
#include "host/eval/boxes.hpp"
#include "host/eval/masks.hpp"
#include "host/io/failure.hpp"
#include "roomcut/truth.hpp"

namespace roomcut {
namespace {

using eval::Overlaps;
using eval::Regions;
using eval::Tally;

// Measuring so many takes up to ten seconds. A room has about a hundred parts.
constexpr u32 kMostBoxes = 100'000;

template <class... Arguments>
void require(bool holds, fmt::format_string<const Arguments&...> cause, const Arguments&... arguments) {
  if (!holds) throw std::invalid_argument(fmt::format(cause, arguments...));
}

/// Returns the width of the images, or 0 for points.
std::size_t check_sizes(const LabelView& predicted, const LabelView& truth, const CloudView* points) {
  const std::size_t size = truth.values.size();
  const std::size_t width = std::max(predicted.width, truth.width);
  const auto extent = [](const LabelView& view) {
    return view.width == 0 ? io::grouped(view.values.size())
                           : fmt::format("{} x {}", view.width, view.values.size() / view.width);
  };
  require(
      predicted.values.size() == size &&
          (predicted.width == truth.width || predicted.width == 0 || truth.width == 0),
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

bool is_listed(const LabelView& view, i64 value) {
  return view.none && std::ranges::count(*view.none, value) != 0;
}

void score_structure(const LabelView& predicted, const LabelView& truth, Tally& tally) {
  std::array<std::array<u64, kWall + 1>, kWall + 1> table{};
  const auto code = [](i64 value) { return value >= kFloor && value <= kWall ? value : 0; };
  for (std::size_t i = 0; i < truth.values.size(); ++i) {
    const i64 t = truth.values[i];
    const i64 p = predicted.values[i];
    if (t >= 0 && t != kNotScored && !is_listed(truth, t))
      ++table[is_listed(predicted, p) ? 0 : code(p)][code(t)];
  }
  for (const auto& [name, kind] : {std::pair("floor", kFloor), {"ceiling", kCeiling}, {"wall", kWall}}) {
    u64 either = 0;
    for (u32 other = 0; other <= kWall; ++other) either += table[kind][other] + table[other][kind];
    tally.add_percent(name, table[kind][kind], either - table[kind][kind]);
  }
}

enum MaskRegion : u8 { kUnknown, kElsewhere, kOnFloor };

Regions regions_of_mask(const LabelView& mask, bool is_truth) {
  Regions regions{Buffer<u32>(mask.values.size()), kOnFloor};
  std::ranges::transform(mask.values, regions.of_point.begin(), [&](i64 value) {
    if (value < 0 || value == eval::kMaskUnknown || is_listed(mask, value))
      return is_truth ? kUnknown : kElsewhere;
    require(eval::is_mask_value(value),
            "the {} mask holds {}; save 255 or 1 for floor, 0 for the rest, and 128 for what is not scored",
            is_truth ? "true" : "predicted", value);
    return value == 0 ? kElsewhere : kOnFloor;
  });
  return regions;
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

struct Evaluation::Tallies {
  unsigned threads = 0;
  std::array<Tally, kLevelNames.size()> levels{};
  Tally graph{};
  eval::KnownNeighbours neighbours{};

  Tally& of(Level level) { return levels.at(static_cast<std::size_t>(level)); }
};

Evaluation::Evaluation(unsigned threads) : tallies_(std::make_unique<Tallies>(Tallies{threads})) {}
Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

void Evaluation::add(Level level, const LabelView& predicted, const LabelView& truth,
                     const CloudView* points) {
  const std::size_t width = check_sizes(predicted, truth, points);
  if (level == Level::kStructure) return score_structure(predicted, truth, tallies_->of(level));
  const bool masks = level == Level::kFloorMask;
  const Regions found = masks ? regions_of_mask(predicted, false) : eval::number_regions(predicted, true);
  const Regions wanted = masks ? regions_of_mask(truth, true) : eval::number_regions(truth, true);
  const Overlaps overlaps(found, wanted);
  if (overlaps.points == 0) return;
  require(masks || points == nullptr || std::max(found.count, wanted.count) <= kMostBoxes,
          "there are {} segments, and boxes are measured for at most {}; leave the points out (--no-points), "
          "or score them as superpoints",
          io::grouped(std::max(found.count, wanted.count)), io::grouped(kMostBoxes));
  Tally scene;
  if (masks) {
    score_mask(overlaps, scene);
  } else {
    score_matches(overlaps, scene);
    score_ranking(overlaps, found, predicted.confidence, scene);
    if (points != nullptr) score_boxes(overlaps, found, wanted, *points, tallies_->threads, scene);
  }
  score_agreement(overlaps, scene);
  if (width != 0) score_displacement(found, wanted, width, scene);
  tallies_->of(level).add(scene);
}

void Evaluation::add_superpoints(Level level, const LabelView& predicted, const LabelView& truth,
                                 const CloudView* points) {
  require(level == Level::kObject || level == Level::kPart,
          "superpoints are scored against objects or parts");
  const std::size_t width = check_sizes(predicted, truth, points);
  const Regions found = eval::number_regions(predicted, false);
  const Regions wanted = eval::number_regions(truth, true);
  if (wanted.count == 0) return;
  Tally& tally = tallies_->of(level);
  score_purity(Overlaps(found, wanted), tally);
  on_cpu::Device device(tallies_->threads);
  if (width != 0) {
    score_boundaries(found, wanted, width, device, tally);
  } else if (points != nullptr) {
    score_boundaries(found, wanted, *points, device, tallies_->neighbours, tally);
  }
}

void Evaluation::add(const SceneGraph& predicted, const SceneGraph& truth) {
  check_graph(predicted, "predicted");
  check_graph(truth, "true");
  eval::score_triplets(predicted, truth, tallies_->graph);
}

void Evaluation::add(const Evaluation& other) {
  const Tallies more{.levels = other.tallies_->levels,
                     .graph = other.tallies_->graph};  // which may be this one's
  for (std::size_t i = 0; i < kLevelNames.size(); ++i) tallies_->levels[i].add(more.levels[i]);
  tallies_->graph.add(more.graph);
}

Scores Evaluation::scores() const {
  Scores scores;
  for (std::size_t i = 0; i < kLevelNames.size(); ++i) tallies_->levels[i].report(kLevelNames[i], scores);
  tallies_->graph.report("graph", scores);
  return scores;
}

}  // namespace roomcut
