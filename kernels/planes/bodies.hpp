#pragma once

#include "kernels/planes/regions.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The connected pieces of a scan, each named by its first region. Rooms that were scanned apart are
/// separate bodies.
struct Bodies {
  View<u32> of_region;
  View<u8> in_room;  ///< whether each region's body is larger than furniture, and more than a ceiling
  /// How much more of each region's border is with what lies over its plane than under it, in pairs of
  /// voxels. Things stand on a floor, and hang from a top or a ceiling.
  View<i32> standing;

  ROOMCUT_KERNEL bool in_different_rooms(u32 a, u32 b) const {
    return of_region[a] != of_region[b] && in_room[a] != 0 && in_room[b] != 0;
  }
};

ROOMCUT_HD inline bool is_upright(Vec3 normal) { return fabsf(normal.z) < 0.5F; }

Bodies find_bodies(Arena& arena, const Voxels& voxels, const Adjacency& adjacency, const Regions& regions);

}  // namespace roomcut::ROOMCUT_TARGET
