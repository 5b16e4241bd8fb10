#pragma once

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

}  // namespace roomcut::ROOMCUT_TARGET
