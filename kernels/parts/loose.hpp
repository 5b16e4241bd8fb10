#pragma once

#include "kernels/parts/atoms.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The voxels of the objects that are cut into atoms.
struct Loose {
  static constexpr u32 kOnStructure = kNone - 1;

  /// What is asked of a voxel many times over, in one place.
  struct Voxel {
    Vec3 position, outward, tone;
    float curvature;
    u32 patch;
  };

  Neighbours neighbours;
  View<u32> object;  ///< of each voxel; kNone for a stray, and kOnStructure on a floor, ceiling or wall
  Ranges place;      ///< in `packed`, most of which is never touched
  View<Voxel> packed;

  ROOMCUT_KERNEL bool has(u32 v) const { return object[v] < kOnStructure; }
  ROOMCUT_KERNEL const Voxel& voxel(u32 v) const { return packed[place.begin(v)]; }
};

}  // namespace roomcut::ROOMCUT_TARGET
