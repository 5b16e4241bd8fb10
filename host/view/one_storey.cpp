#include "host/view/one_storey.hpp"

#include <algorithm>
#include <vector>

#include "host/shapes/describe.hpp"
#include "host/shapes/storeys.hpp"
#include "host/view/position.hpp"

namespace roomcut {

bool surely_has_one_storey(const CloudView& cloud, const Labels& labels) {
  constexpr u32 kMostIds = 1 << 16;
  const Vec3d up = shapes::axes_of(labels.frame).z * metres_in(labels.frame.unit);
  std::vector<std::uint16_t> codes(kMostIds);  // one more than each object's structure
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (std::size_t i = 0; i < cloud.size; ++i) {
    const auto id = static_cast<u32>(labels.object[i]);
    if (id >= kMostIds) return false;
    const std::uint16_t code = labels.structure[i] + 1;
    if (codes[id] != code) {
      if (codes[id] != 0 && id != 0) return false;
      codes[id] = code;
    }
    if (labels.structure[i] != kFloor) continue;
    const double height = dot(up, position_of(cloud, i));
    low = std::min(low, height);
    high = std::max(high, height);
  }
  return high - low < shapes::kLeastStoreyM;
}

}  // namespace roomcut
