// The regions off the floors, ceilings and walls as a graph, with how firmly each contact ties them.
#pragma once

#include "kernels/patches/color.hpp"
#include "kernels/patches/edges.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The sums over some voxels that tell a solid from a sheet.
struct Husk {
  using Word = u64;
  static constexpr float kFixedOne = 4096;

  Moments moments;
  Triple<u64> normal;  ///< outward; it wraps below zero
  u64 reach;           ///< each position along its normal; likewise

  ROOMCUT_KERNEL static Husk of(const Scene& scene, u32 patch) {
    const u32 voxels = scene.patches.voxels(patch);
    const Vec3 outward = scene.outward.of_patch[patch] * kFixedOne;
    return {scene.patches.moments[patch], round_to_int(outward).as<u64>() * voxels,
            static_cast<u64>(round_to_int(dot(outward, scene.patches.fit[patch].centre))) * voxels};
  }
  ROOMCUT_HD float share() const { return 1 / (kFixedOne * static_cast<float>(moments.count)); }
  ROOMCUT_HD Vec3 mean_normal() const { return normal.as<i64>().as<float>() * share(); }
  /// 1 for a ball, 0 for a sheet, and negative for a hollow. `fit` is that of its moments.
  ROOMCUT_HD float bulge(const Fit& fit) const {
    return (static_cast<float>(static_cast<i64>(reach)) * share() - dot(mean_normal(), fit.centre)) /
           sqrtf(fit.spread.trace());
  }
};

/// The sums over a region's voxels, or over a cluster's.
struct Lump {
  using Word = u64;

  Husk husk;
  ColorSum color;
  u64 on_floor, on_wall;  ///< borders, in pairs of voxels
};

/// Its nodes are numbered as the regions are. Those of floors, ceilings and walls are empty.
struct TieGraph {
  View<u32> node_of_patch;  ///< kNone for a patch that is in none
  View<Lump> lumps;
  View<Link> links;  ///< one for each edge of the adjacency that runs between two nodes
  View<Border> ties;
  GraphSize size;
};

TieGraph tie_regions(Arena& arena, const Scene& scene, bool use_color);

/// A smaller scan than this is likely to be one thing, such as a chair.
constexpr float kLoneThingM2 = 8.F;

}  // namespace roomcut::ROOMCUT_TARGET
