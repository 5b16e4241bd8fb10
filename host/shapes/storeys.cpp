#include "host/shapes/storeys.hpp"

#include <algorithm>
#include <utility>

namespace roomcut::shapes {
namespace {

// A ceiling may be as high as the floor over it, and a wall may rise past that floor.
constexpr double kWaistM = 1;
// A rug's points may lie under the mean of an uneven floor.
constexpr double kUnevenM = 0.03;

}  // namespace

std::vector<Level> find_levels(const std::vector<Solid>& solids, const std::vector<double>& areas) {
  std::vector<std::pair<double, double>> floors;  // the largest first, with its height
  double lowest = solids.empty() ? 0 : HUGE_VAL;
  for (std::size_t k = 0; k < solids.size(); ++k) {
    lowest = std::min(lowest, solids[k].segment.extent.low.z);
    if (solids[k].segment.structure == kFloor) floors.emplace_back(-areas[k], solids[k].centroid.z);
  }
  if (floors.empty()) return {{lowest, lowest}};
  std::sort(floors.begin(), floors.end());

  std::vector<Level> levels;
  for (const auto& floor : floors) {
    const double height = floor.second;
    const auto above = std::ranges::lower_bound(levels, height, {}, &Level::elevation);
    const double up = above == levels.end() ? HUGE_VAL : above->elevation - height;
    const double down = above == levels.begin() ? HUGE_VAL : height - above[-1].elevation;
    if (std::min(up, down) >= kLeastStoreyM) {
      levels.insert(above, {height, height});
    } else if (up < down) {
      above->base = std::min(above->base, height);
    }
  }
  return levels;
}

std::size_t level_at(const std::vector<Level>& levels, double height) {
  return std::ranges::upper_bound(levels.begin() + 1, levels.end(), height, {}, &Level::base) -
         levels.begin() - 1;
}

std::size_t level_of(const std::vector<Level>& levels, const Solid& solid) {
  const double height = solid.centroid.z;
  switch (solid.segment.structure) {
    case kFloor:
      return level_at(levels, height);
    case kCeiling:
      return level_at(levels, height - kWaistM);
    default:
      return level_at(levels, std::min(height + kUnevenM, solid.segment.extent.low.z + kWaistM));
  }
}

}  // namespace roomcut::shapes
