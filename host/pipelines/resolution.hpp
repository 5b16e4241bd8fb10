#pragma once

#include "kernels/voxels/voxels.hpp"
#include "roomcut/options.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The finest voxel that is of any use for a scan of this size, however dense it is.
double finest_voxel_m(const Survey& survey);

/// Voxelises at the size that `settings` has, or at one that suits the scan, and fills in the sizes
/// that were zero. The waits are those of `voxelize`, up to three times if the scan's density is uneven.
Voxels voxelize_to_suit(Arena& arena, const Points& points, const Survey& survey, SegmentOptions& settings,
                        PointStorage storage);

}  // namespace roomcut::ROOMCUT_TARGET
