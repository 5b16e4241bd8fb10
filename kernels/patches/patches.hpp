#pragma once

#include "kernels/core/moments.hpp"
#include "kernels/patches/supervoxels.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Measured supervoxels: small connected pieces of surface that seldom cross a crease. Every voxel is in one.
struct Patches {
  u32 count = 0;
  View<u32> of_voxel;
  Groups members;         ///< each patch's voxels
  View<Moments> moments;  ///< of the voxels, so `count` there is their number
  View<Fit> fit;
  View<Vec3> color;  ///< 0 to 255
  View<u32> points;

  ROOMCUT_KERNEL u32 voxels(u32 patch) const { return static_cast<u32>(moments[patch].count); }
};

Patches measure_patches(Arena& arena, const Voxels& voxels, View<Normal> normals,
                        const Supervoxels& supervoxels);

}  // namespace roomcut::ROOMCUT_TARGET
