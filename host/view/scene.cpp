#include "host/view/scene.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/view/cutaway.hpp"
#include "host/view/thinning.hpp"

namespace roomcut::view {
namespace {

constexpr std::size_t kSurveyDots = 10'000;
constexpr double kOutlyingShare = 0.005;  // of the dots, at each end of each axis
constexpr float kBulkMargin = 0.2F;       // of the longest side; takes in sparse rims again
constexpr float kSlabM = 0.1F;            // under a floor, what still belongs to it
constexpr float kDegree = std::numbers::pi_v<float> / 180;
// Over each corner, facing a wall along x more than one along y.
constexpr std::array<float, 4> kAzimuths{-60 * kDegree, 120 * kDegree, -120 * kDegree, 60 * kDegree};

/// An object stays whole, in the storey that it was measured in. Other dots go by their height.
std::vector<Level> split_into_levels(Buffer<Dot> dots, const Geometry& geometry, const Placement& placement) {
  std::vector<Level> levels(std::max<std::size_t>(geometry.storeys.size(), 1));
  if (levels.size() == 1) {
    levels[0].dots = std::move(dots);
    return levels;
  }
  std::vector<double> bottoms;
  for (std::size_t s = 1; s < levels.size(); ++s) {
    bottoms.push_back(placement.height_of(geometry.storeys[s].elevation) - kSlabM);
  }
  for_each_object(dots, [&](std::span<const Dot> object) {
    const MeasuredObject* measured = find_object(geometry, object[0].object);
    for (const Dot& dot : object) {
      const std::size_t storey = measured != nullptr
                                     ? measured->storey
                                     : std::ranges::upper_bound(bottoms, dot.place[2]) - bottoms.begin();
      levels.at(storey).dots.push_back(dot);
    }
  });
  return levels;
}

Bounds find_bulk(std::span<const Dot> dots) {
  if (dots.empty()) return {};
  Bounds core;
  std::vector<float> values(std::min(dots.size(), kSurveyDots));
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t run = 0; run < values.size(); ++run) {
      values[run] = dots[even_share(dots.size(), values.size(), run)].place[k];
    }
    const auto outlying = static_cast<std::size_t>(kOutlyingShare * values.size());
    for (const std::size_t rank : {outlying, values.size() - 1 - outlying}) {
      std::ranges::nth_element(values, values.begin() + rank);
      core.axes[k].add(values[rank]);
    }
  }
  const float margin = kBulkMargin * core.longest();
  for (Interval& axis : core.axes) axis = {axis.low - margin, axis.high + margin};
  Bounds bulk;
  for (const Dot& dot : dots) {
    if (core.holds(dot.place)) bulk.add(dot.place);
  }
  return bulk;
}

/// How far behind the middle the objects lie, weighed by height. A scan lacks the backs of furniture
/// at the walls, and tall things hide others, so the best view has them at the far side.
double merit(const Level& level, float azimuth) {
  const float x = std::cos(azimuth), y = std::sin(azimuth);
  const float middle = level.bulk.axes[0].middle() * x + level.bulk.axes[1].middle() * y;
  const std::uint16_t sector = sector_bit(azimuth);
  const std::size_t runs = std::min(level.dots.size(), kSurveyDots);
  double behind = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    const Dot& dot = level.dots[even_share(level.dots.size(), runs, run)];
    if (dot.structure == kOther && shows(dot, sector) && level.bulk.holds(dot.place)) {
      behind += (middle - dot.place[0] * x - dot.place[1] * y) * (dot.place[2] - level.bulk.axes[2].low);
    }
  }
  return behind;
}

float best_azimuth(const std::vector<Level>& levels) {
  const Level& fullest = *std::ranges::max_element(levels, {}, [](const Level& l) { return l.dots.size(); });
  const float turn = fullest.bulk.axes[0].length() >= fullest.bulk.axes[1].length() ? 0 : 90 * kDegree;
  return turn +
         std::ranges::max(kAzimuths, {}, [&](float azimuth) { return merit(fullest, azimuth + turn); });
}

}  // namespace

const MeasuredObject* find_object(const Geometry& geometry, std::int32_t id) {
  const auto found = std::ranges::lower_bound(geometry.objects, id, {}, &MeasuredObject::id);
  return found != geometry.objects.end() && found->id == id ? &*found : nullptr;
}

Scene make_scene(const CloudView& cloud, const Labels& labels, const Geometry& geometry, Device& device) {
  if (cloud.on_device) throw std::invalid_argument("a picture needs the points in host memory");
  if (labels.part.size() != cloud.size || labels.object.size() != cloud.size ||
      labels.structure.size() != cloud.size) {
    throw std::invalid_argument("a picture needs a part, an object and a structure for each point");
  }
  const Placement placement(cloud, labels);
  const Selection selection = thin(cloud, labels, placement, device);
  auto levels =
      split_into_levels(make_dots(cloud, labels, placement, selection.points, device), geometry, placement);
  for (Level& level : levels) {
    mark_cutaway(level.dots);
    level.bulk = find_bulk(level.dots);
  }
  const float azimuth = best_azimuth(levels);
  return {placement, std::move(levels), selection.thinned, azimuth};
}

}  // namespace roomcut::view
