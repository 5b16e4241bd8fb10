// What is known of two clusters of atoms that might be one part. Nothing here changes when a scan is turned
// about the vertical. Any change calls for new weights; docs/parts.md says how they are trained.
#pragma once

#include "kernels/parts/atoms.hpp"

namespace roomcut::ROOMCUT_TARGET {

constexpr u32 kFormClues = 6;
constexpr u32 kOwnClues = kFormClues + 11;
constexpr u32 kPairClues = 33;
constexpr u32 kClues = 2 * kOwnClues + kFormClues + kPairClues;
using Clues = Array<float, kClues>;

/// Lengths are in voxels.
struct Cluster {
  u32 weight;  ///< its voxels
  Vec3i near;  ///< its centre, in the units of Moments
  Vec3 centre, thinnest;
  Spread spread, facing;
  Vec3 outward, tone;
  float log_whole, roughness;
  Array<float, kOwnClues> clues;
};

ROOMCUT_HD inline float dot(const Spread& a, const Spread& b) {
  return a.xx * b.xx + a.yy * b.yy + a.zz * b.zz + 2 * (a.xy * b.xy + a.xz * b.xz + a.yz * b.yz);
}

/// About the logarithms of the variances along its own axes, then along the vertical and two level ones.
ROOMCUT_HD inline Array<float, kFormClues> form_of(const Spread& spread) {
  constexpr float kLeast = 0.02F;
  const Spread s = spread + Spread{kLeast, kLeast, kLeast, 0, 0, 0};
  const auto log_of = [](float x) { return rough_log2(greatest(x, 1e-6F)); };
  const float plan = s.xx * s.yy - s.xy * s.xy;
  const float line = log_of(s.trace());
  const float sheet = log_of(plan + (s.xx + s.yy) * s.zz - s.xz * s.xz - s.yz * s.yz);
  const float solid = log_of(plan * s.zz + 2 * s.xy * s.xz * s.yz - s.xx * s.yz * s.yz - s.yy * s.xz * s.xz);
  const float level = log_of(s.xx + s.yy);
  return {{line, sheet - line, solid - sheet, log_of(s.zz), level, log_of(plan) - level}};
}

/// Like the logarithm far from 0, with the sign kept.
ROOMCUT_HD inline float tamed(float x) { return copysignf(rough_log2(1 + fabsf(x)), x); }

ROOMCUT_HD inline Cluster cluster_of(const Bulk& bulk, Whole whole, float voxel_m) {
  const Fit fit = bulk.moments.fit();
  const auto voxels = static_cast<float>(bulk.moments.count);
  const float per_m = 1 / voxel_m, per_step = 1 / (voxels * kSumSteps);
  const auto mean = [=](i64 sum) { return static_cast<float>(sum) * per_step; };
  const Vec3i near = round_to_int(fit.centre * Moments::kUnitsPerMetre);
  const Spread spread = fit.spread * squared(per_m);
  const Spread facing{mean(bulk.facing[0]), mean(bulk.facing[1]), mean(bulk.facing[2]),
                      mean(bulk.facing[3]), mean(bulk.facing[4]), mean(bulk.facing[5])};
  const Vec3 outward = bulk.outward.as<float>() * per_step, tone = bulk.tone.as<float>() * per_step;
  const float bulge = mean(static_cast<i64>(bulk.flux - dot(bulk.outward.as<u64>(), near.as<u64>()))) *
                      (per_m / Moments::kUnitsPerMetre);
  const float hues = mean(bulk.hue_squares) / kSumSteps - squared(tone.x) - squared(tone.y);
  const float lights = mean(bulk.light_squares) / kSumSteps - squared(tone.z);
  const auto form = form_of(spread);
  return {static_cast<u32>(bulk.moments.count),
          near,
          fit.centre * per_m,
          fit.normal,
          spread,
          facing,
          outward,
          tone,
          rough_log2(static_cast<float>(whole.voxels)),
          whole.roughness,
          {{form[0], form[1], form[2], form[3], form[4], form[5], rough_log2(voxels), facing.zz,
            dot(facing, facing), squared(outward), outward.z, tamed(4 * bulge), mean(bulk.curvature),
            rough_log2(greatest(hues + lights / 4, 0.F) + 0.001F),
            tamed(static_cast<float>(bulk.outsiders) * 4 / voxels),
            tamed((fit.centre.z - whole.low_m) * per_m), tamed((whole.high_m - fit.centre.z) * per_m)}}};
}

ROOMCUT_HD inline Clues clues_of(const Cluster& heavy, const Cluster& light, const Seam& seam, float voxel_m,
                                 bool colored) {
  const float share = static_cast<float>(light.weight) / static_cast<float>(heavy.weight + light.weight);
  const Vec3 offset = light.centre - heavy.centre, tones = light.tone - heavy.tone;
  const auto joint = form_of(heavy.spread * (1 - share) + light.spread * share +
                             Spread::outer(offset) * (share * (1 - share)));
  const float per_pair = 1 / static_cast<float>(seam.pairs);
  const auto mean = [=](i32 sum) { return static_cast<float>(sum) * (per_pair / kSumSteps); };
  const Vec3 from_light = (seam.place() - light.near.as<u32>() * seam.pairs).as<i32>().as<float>() *
                          (per_pair / (Moments::kUnitsPerMetre * voxel_m));
  const Vec3 from_heavy = from_light + offset;
  const auto log_of = [](float square) { return rough_log2(greatest(square, 0.F) + 0.02F); };
  const Vec3 way = unit(offset);
  const float heavy_size = 1 / heavy.spread.trace(), light_size = 1 / light.spread.trace();
  const Array<float, kPairClues> pair{{
      rough_log2(voxel_m),
      colored ? 1.F : 0.F,
      heavy.log_whole,
      heavy.roughness,
      rough_log2(static_cast<float>(seam.pairs)),
      static_cast<float>(seam.in_one_piece) * per_pair,
      static_cast<float>(seam.in_one_region) * per_pair,
      mean(seam.convexity),
      mean(seam.bend),
      mean(seam.step),
      mean(seam.gap),
      tamed(8 * mean(seam.hue_step)),
      tamed(8 * mean(seam.light_step)),
      rough_log2(squared(tones.x) + squared(tones.y) + 0.001F),
      tamed(8 * fabsf(tones.z)),
      log_of(squared(offset)),
      tamed(offset.z),
      log_of(squared(from_heavy)),
      log_of(squared(from_light)),
      tamed(from_heavy.z),
      tamed(from_light.z),
      log_of(squared(dot(offset, heavy.thinnest))),
      log_of(squared(dot(offset, light.thinnest))),
      log_of(light.spread.along(heavy.thinnest)),
      log_of(heavy.spread.along(light.thinnest)),
      log_of(heavy.spread.along(way)),
      log_of(light.spread.along(way)),
      dot(heavy.spread, light.spread) * heavy_size * light_size,
      dot(heavy.facing, light.facing),
      dot(heavy.outward, light.outward),
      tamed(2 * dot(heavy.outward, offset)),
      tamed(2 * dot(light.outward, offset)),
      dot(heavy.facing, light.spread) * light_size,
  }};
  Clues clues;
  for (u32 k = 0; k < kOwnClues; ++k) {
    clues[k] = heavy.clues[k];
    clues[kOwnClues + k] = light.clues[k];
  }
  for (u32 k = 0; k < kFormClues; ++k) clues[2 * kOwnClues + k] = tamed(8 * (joint[k] - heavy.clues[k]));
  for (u32 k = 0; k < kPairClues; ++k) clues[2 * kOwnClues + kFormClues + k] = pair[k];
  return clues;
}

}  // namespace roomcut::ROOMCUT_TARGET
