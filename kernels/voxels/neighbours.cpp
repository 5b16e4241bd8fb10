#include "kernels/voxels/neighbours.hpp"

#include "kernels/voxels/bridges.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr u32 kAround = 27;

struct BrickRef {
  u64 mask;
  u32 first;
};

/// Along one axis, which of a brick's bits lie within one voxel of `place`: in the voxel's own brick,
/// and in the one brick beside it that may hold any.
struct Window {
  u64 own, beside;
  i32 step;
};

/// `layer` has the bits of the places 0 along the axis, and `pitch` bits lie between places.
ROOMCUT_HD Window window(i32 place, u64 layer, u32 pitch, i32 brick_pitch) {
  const u64 at = layer << (pitch * static_cast<u32>(place));
  const u64 last = layer << (3 * pitch);
  return {at | (at & ~last) << pitch | (at & ~layer) >> pitch,
          (at & layer) << (3 * pitch) | (at & last) >> (3 * pitch), place < 2 ? -brick_pitch : brick_pitch};
}

/// The 27 places around each brick, as numbers into `refs`: the brick's own plus one, or 0 for none.
struct Surroundings {
  View<u32> around;
  View<BrickRef> refs;

  ROOMCUT_KERNEL const BrickRef& at(u32 brick, u32 place) const {
    return refs[around[std::size_t{brick} * kAround + place]];
  }
};

/// A voxel's neighbours lie in up to eight bricks, but no two at the same bit. This is the mask of their
/// bits.
ROOMCUT_KERNEL u64 bits_around(const Surroundings& near, u32 brick_and_bit) {
  const u32 bit = brick_and_bit & 63;
  const Vec3i place = Bricks::place_of(bit);
  const Window x = window(place.x, Bricks::kLayerX, 1, 1);
  const Window y = window(place.y, Bricks::kLayerY, 4, 3);
  const Window z = window(place.z, Bricks::kLayerZ, 16, 9);
  const auto row = [&](i32 step) {
    const auto middle = kAround / 2 + static_cast<u32>(step);
    return (near.at(brick_and_bit >> 6, middle).mask & x.own) |
           (near.at(brick_and_bit >> 6, middle + static_cast<u32>(x.step)).mask & x.beside);
  };
  const auto layer = [&](i32 step) { return (row(step) & y.own) | (row(step + y.step) & y.beside); };
  return ((layer(0) & z.own) | (layer(z.step) & z.beside)) & ~(u64{1} << bit);
}

/// For a voxel's bit times 64 plus its neighbour's, which of the 27 places holds that neighbour.
View<u8> tabulate_places(Arena& arena) {
  const auto places = arena.make<u8>(std::size_t{64} * 64);
  arena.device().for_each(places.count(), [=] ROOMCUT_KERNEL(u32 i) {
    const Vec3i apart = Bricks::place_of(i / 64) - Bricks::place_of(i % 64);
    places.set(i, static_cast<u8>(dot(Vec3i{apart.x / 3 + 1, apart.y / 3 + 1, apart.z / 3 + 1}, {1, 3, 9})));
  });
  return places;
}

Surroundings find_surroundings(Arena& arena, const Voxels& voxels) {
  Device& device = arena.device();
  const Bricks bricks = voxels.bricks;
  const auto refs = arena.make<BrickRef>(bricks.slot.size() + 1);
  Arena scratch(device);
  const auto ref_in_slot = scratch.filled<u32>(bricks.table.slots());
  device.for_each(refs.count(), [=] ROOMCUT_KERNEL(u32 i) {
    if (i == 0) return refs.set(0, {0, 0});
    const u32 slot = bricks.slot[i - 1];
    refs.set(i, {bricks.mask_in_slot[slot], bricks.first_in_slot[slot]});
    ref_in_slot.set(slot, i);
  });
  const auto around = arena.make<u32>(bricks.slot.size() * kAround);
  device.for_each_group(bricks.slot.count(), [=] ROOMCUT_KERNEL(Group & group, u32 brick) {
    const Vec3i corner = bricks.table.brick_in(bricks.slot[brick]) - Vec3i{1, 1, 1};
    group.for_each(kAround, [&](u32 place) {
      const u32 slot =
          bricks.table.slot_of(corner + Triple<u32>{place % 3, place / 3 % 3, place / 9}.as<i32>());
      around.set(std::size_t{brick} * kAround + place, slot == kNone ? 0 : ref_in_slot[slot]);
    });
  });
  return {around, refs};
}

}  // namespace

Neighbours find_neighbours(Arena& arena, const Voxels& voxels, Gaps gaps) {
  Device& device = arena.device();
  Arena scratch(device);
  const Surroundings near = find_surroundings(scratch, voxels);

  const auto touching = arena.make<u8>(voxels.count);
  const auto bits = scratch.make<u64>(voxels.count);
  device.for_each(voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    bits.set(v, bits_around(near, voxels.brick[v]));
    touching.set(v, static_cast<u8>(count_bits(bits[v])));
  });
  const Bridges bridges = gaps == Gaps::kBridged ? bridge_gaps(scratch, voxels, touching) : Bridges{};
  const Ranges ranges = lay_out(arena, voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    return touching[v] + (bridges.count.empty() ? 0 : bridges.count[v]);
  });
  const auto listed = arena.make<u32>(ranges.download_total(device));
  const auto places = tabulate_places(scratch);
  device.for_each(voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    const auto place_of = places.slice(std::size_t{voxels.brick[v] & 63} * 64, 64);
    const auto around = near.around.slice(std::size_t{voxels.brick[v] >> 6} * kAround, kAround);
    std::size_t next = ranges.begin(v);
    for (u64 left = bits[v]; left != 0; left &= left - 1) {
      const u64 below = below_lowest_bit(left);
      const BrickRef& brick = near.refs[around[place_of[count_bits(below)]]];
      listed.set(next++, brick.first + count_bits(brick.mask & below));
    }
    for (u32 k = 0; next < ranges.end(v); ++k) listed.set(next++, bridges.ends[v][k]);
  });
  return {ranges, listed, touching};
}

}  // namespace roomcut::ROOMCUT_TARGET
