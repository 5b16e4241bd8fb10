// Passes over a scan's points that place a batch at a time, so that the arithmetic runs in vectors.
#pragma once

#include "host/cpu/device.hpp"
#include "host/view/placement.hpp"

namespace roomcut::view {

using on_cpu::Device;

/// Calls `visit(first, places)` on any thread, for the points `point_of(i)` with i below `count`. A batch
/// begins at i = `first`.
template <class PointOf, class Visit>
void for_each_batch(Device& device, const CloudView& cloud, const Placement& placement, std::size_t count,
                    const PointOf& point_of, const Visit& visit) {
  device.for_each_group(static_cast<u32>(Places::batches(count)), [&](on_cpu::Group& /*group*/, u32 batch) {
    const std::size_t first = std::size_t{batch} * Places::kMost;
    Places places;
    places.count = std::min(Places::kMost, count - first);
    for (std::size_t i = 0; i < places.count; ++i) places.point[i] = point_of(first + i);
    placement.place(cloud, places);
    visit(first, places);
  });
}

}  // namespace roomcut::view
