// Quick looks at a scan, which cut nothing.
#pragma once

#include <vector>

#include "host/frame/placement.hpp"
#include "host/frame/sketch.hpp"
#include "kernels/core/device.hpp"
#include "roomcut/cloud_view.hpp"

namespace roomcut::ROOMCUT_TARGET {

double measure_spacing_m(Device& device, const CloudView& cloud, const Placement& placement);

/// A point from each of `count` equal runs of the input, valid or not, in the input's coordinates.
Buffer<Vec3d> sample_points(Device& device, const CloudView& cloud, u32 count);

/// A surfel for each voxel of that size. The points must lie around the origin.
std::vector<Surfel> find_surfels(Device& device, const CloudView& cloud, double size);

}  // namespace roomcut::ROOMCUT_TARGET
