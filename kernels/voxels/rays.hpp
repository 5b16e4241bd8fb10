#pragma once

#include "kernels/voxels/voxels.hpp"

namespace roomcut::ROOMCUT_TARGET {

struct Hit {
  float distance;  ///< negative if the ray met nothing
  u32 voxel;
};

/// The first occupied voxel that a ray meets within about `range`. Lengths are in voxels, and
/// `direction` is a unit vector. It starts within four voxels of the scan's box. It crosses an empty brick in
/// one step, and may slip past the corner of a voxel.
ROOMCUT_KERNEL inline Hit cast_ray(const Bricks& bricks, Vec3 from, Vec3 direction, float range) {
  constexpr float kStep = 0.6F;
  constexpr float kPastTheFace = 0.02F;
  Vec3i brick = Bricks::brick_of(floor_to_int(from));
  // In the first brick's frame, moved by whole bricks so that the ray stays at positive coordinates.
  const Vec3 start = from - (brick * 4).as<float>();
  const Vec3 shifted = start + Vec3{1, 1, 1} * (4 * floorf(range / 4 + 3));

  const auto pace = [](float component) { return 4 / greatest(fabsf(component), 1e-6F); };
  const auto sign = [](float component) { return component >= 0 ? 1 : -1; };
  const auto left = [](float place, float component) { return component >= 0 ? 1 - place / 4 : place / 4; };
  const Vec3 per_brick{pace(direction.x), pace(direction.y), pace(direction.z)};
  const Vec3i step{sign(direction.x), sign(direction.y), sign(direction.z)};
  Vec3 next_face{left(start.x, direction.x) * per_brick.x, left(start.y, direction.y) * per_brick.y,
                 left(start.z, direction.z) * per_brick.z};
  for (float entry = 0; entry < range;) {
    const float exit = least(least(next_face.x, next_face.y), next_face.z);
    const u32 slot = bricks.table.slot_of(brick);
    if (slot == kNone && bricks.table.others.slots() == 0) break;  // it has left the scan
    const u64 mask = slot == kNone ? 0 : bricks.mask_in_slot[slot];
    for (float at = entry + kPastTheFace; mask != 0 && at < exit;) {
      const u32 bit = Bricks::bit_of((shifted + direction * at).as<i32>());
      if ((mask >> bit & 1) != 0) return {at, bricks.voxel_at(slot, bit)};
      at += kStep;
    }
    const Vec3i crossed{next_face.x == exit, next_face.y == exit, next_face.z == exit};
    const Vec3 flags = crossed.as<float>();
    brick = brick + Vec3i{crossed.x * step.x, crossed.y * step.y, crossed.z * step.z};
    next_face = next_face + Vec3{flags.x * per_brick.x, flags.y * per_brick.y, flags.z * per_brick.z};
    entry = exit;
  }
  return {-1, kNone};
}

}  // namespace roomcut::ROOMCUT_TARGET
