#pragma once

#include "kernels/voxels/voxels.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The voxels that share a face, an edge or a corner with each voxel, and then the far ends of its
/// bridges, which may not list it in return.
struct Neighbours {
  Ranges ranges;
  View<u32> voxel;
  View<u8> touching;  ///< how many of each voxel's are no bridge

  template <class Visit>
  ROOMCUT_KERNEL void around(u32 v, const Visit& visit) const {
    for (u32 i = ranges.begin(v), end = ranges.end(v); i < end; ++i) visit(voxel[i]);
  }
  /// The neighbours that pass a test, with bit k for the k-th. A loop over these spares a branch on the test.
  template <class Test>
  ROOMCUT_KERNEL u32 those(u32 v, const Test& test) const {
    u32 set = 0;
    for (u32 i = ranges.end(v), first = ranges.begin(v); i > first; --i)
      set = 2 * set + u32{test(voxel[i - 1])};
    return set;
  }
  /// Of such a set, which may not be empty.
  ROOMCUT_KERNEL u32 first_of(u32 v, u32 set) const {
    return voxel[ranges.begin(v) + count_bits(below_lowest_bit(set))];
  }
};

enum class Gaps : u8 { kOpen, kBridged };

/// One host wait.
Neighbours find_neighbours(Arena& arena, const Voxels& voxels, Gaps gaps = Gaps::kOpen);

}  // namespace roomcut::ROOMCUT_TARGET
