#pragma once

#include "kernels/patches/adjacency.hpp"
#include "kernels/planes/planarity.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The scan cut into flat pieces. Every patch is in one; those that pass the test are its planes.
struct Regions {
  u32 count = 0;
  View<u32> of_patch;
  View<Fit> fit;
  View<u32> voxels;
  View<Planarity> planarity;
};

/// Joins patches into cells that lie close to one plane, tests these for planarity, lets planar ones
/// grow and merge within their own noise, then fits and tests again. One host wait.
Regions detect_planes(Arena& arena, const Voxels& voxels, View<Normal> normals, const Patches& patches,
                      const Adjacency& adjacency);

}  // namespace roomcut::ROOMCUT_TARGET
