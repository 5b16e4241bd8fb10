#pragma once

#include "kernels/patches/orientation.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The scan cut into what stands on each of its floors: storeys, and rooms that were scanned apart.
/// The rules judge each space as if it were alone.
struct Spaces {
  View<u32> of_region;
  View<u32> count;  ///< one number, at least 1, and at most `capacity`
  u32 capacity;
  View<u32> deck;        ///< of each space, its largest level region; kNone if the scan is one space
  View<Vec3> vertical;   ///< of each space: the mean normal of its large planes within 20 degrees of level
  View<u8> under_floor;  ///< of each region: whether it is a level plane within a slab's depth under a floor
};

Spaces find_spaces(Arena& arena, const Voxels& voxels, const Patches& patches, const Regions& regions,
                   const Bodies& bodies, const Outward& outward);

}  // namespace roomcut::ROOMCUT_TARGET
