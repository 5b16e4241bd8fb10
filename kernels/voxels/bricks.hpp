#pragma once

#include "kernels/core/key_table.hpp"
#include "kernels/core/vec3.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Gives bricks their slots. Each brick of a box has the slot of its place there, which spares a room all
/// hashing. The slots of the others follow.
struct BrickTable {
  Vec3i low;
  Triple<u32> size;  ///< zero for no box
  KeyTable others;   ///< it may have no slots once all bricks are known to be in the box

  ROOMCUT_HD u32 boxed() const { return size.x * size.y * size.z; }
  ROOMCUT_HD u32 slots() const { return boxed() + others.slots(); }

  /// kNone outside the box.
  ROOMCUT_HD u32 slot_in_box(Vec3i brick) const {
    const auto at = brick.as<u32>() - low.as<u32>();
    const u32 inside = u32{at.x < size.x} & u32{at.y < size.y} & u32{at.z < size.z};
    return ((at.z * size.y + at.y) * size.x + at.x) | (inside - 1);
  }
  /// Of a slot that `others` gave.
  ROOMCUT_HD u32 after_box(u32 slot) const { return slot == kNone ? kNone : boxed() + slot; }

  /// The brick's slot, which may hold nothing, or kNone.
  ROOMCUT_KERNEL u32 slot_of(Vec3i brick) const {
    const u32 slot = slot_in_box(brick);
    return slot != kNone || others.slots() == 0 ? slot : after_box(others.find(cell_key(brick)));
  }
  ROOMCUT_KERNEL Vec3i brick_in(u32 slot) const {
    if (slot >= boxed()) return cell_of_key(others.keys[slot - boxed()]);
    return low + Triple<u32>{slot % size.x, slot / size.x % size.y, slot / size.x / size.y}.as<i32>();
  }
};

/// The sparse grid: bricks of 4 x 4 x 4 voxels, each with a mask of the voxels that
/// hold points. Voxels are numbered by brick, in the order of `cell_key`, then by bit.
struct Bricks {
  /// The bits of the voxels at 0 along each axis.
  static constexpr u64 kLayerX = 0x1111111111111111;
  static constexpr u64 kLayerY = 0x000F000F000F000F;
  static constexpr u64 kLayerZ = 0x000000000000FFFF;

  BrickTable table;
  View<u64> mask_in_slot;
  View<u32> first_in_slot;  ///< the number of the brick's first voxel
  View<u32> slot;           ///< of each brick, in order

  ROOMCUT_HD static Vec3i brick_of(Vec3i voxel) { return {voxel.x >> 2, voxel.y >> 2, voxel.z >> 2}; }
  ROOMCUT_HD static u32 bit_of(Vec3i voxel) {
    return static_cast<u32>((voxel.x & 3) | (voxel.y & 3) << 2 | (voxel.z & 3) << 4);
  }
  ROOMCUT_HD static Vec3i place_of(u32 bit) { return Triple<u32>{bit & 3, bit >> 2 & 3, bit >> 4}.as<i32>(); }

  /// The slot of a brick that holds points, or kNone.
  ROOMCUT_KERNEL u32 find(Vec3i brick) const {
    const u32 found = table.slot_of(brick);
    return found != kNone && mask_in_slot[found] != 0 ? found : kNone;
  }
  /// The number of an occupied voxel.
  ROOMCUT_KERNEL u32 voxel_at(u32 in_slot, u32 bit) const {
    return first_in_slot[in_slot] + count_bits(mask_in_slot[in_slot] & ((u64{1} << bit) - 1));
  }
};

}  // namespace roomcut::ROOMCUT_TARGET
