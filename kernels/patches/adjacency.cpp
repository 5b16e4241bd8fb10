#include "kernels/patches/adjacency.hpp"

#include <bit>

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr std::size_t kEdgesPerPatch = 6;
// With a bridge back, a voxel's width of border.
constexpr u32 kPairsPerBridge = 2;

constexpr u32 kMostTouching = 26;
// A list that is padded to a multiple of this is searched by whole vectors.
constexpr u32 kPadding = 16;

/// Calls `visit(b, times)` once for each value over `a` among the first `count` of the group's scratch.
template <class Visit>
ROOMCUT_KERNEL void tally_higher(Group& group, u32 count, i32 a, const Visit& visit) {
  const auto met = group.scratch();
  group.for_each(kPadding, [&](u32 k) { met.set(count + k, 0); });
  const u32 padded = (count + kPadding - 1) / kPadding * kPadding;
  for (i32 b = group.max(padded, a, [&](u32 k) { return met[k]; }); b != a;
       b = group.max(padded, a, [&](u32 k) { return met[k] < b ? met[k] : 0; })) {
    const i32 times = group.sum(padded, [&](u32 k) { return met[k] == b ? 1 : 0; });
    group.once([&] { visit(static_cast<u32>(b), static_cast<u32>(times)); });
  }
}

/// Enters each pair of patches that touch in `table`, and counts their pairs of voxels in `pairs`.
void count_pairs(Device& device, const Neighbours& neighbours, const Patches& patches, u32 shift,
                 KeyTable table, Span<u32> pairs) {
  const auto slot_of = [=] ROOMCUT_KERNEL(u32 a, u32 b) {
    return table.insert(u64{a} << shift | b, Vicinity::of(a, patches.count, table.slots()));
  };
  device.for_each_group(patches.count, [=] ROOMCUT_KERNEL(Group & group, u32 a) {
    const auto met = group.scratch();
    for (u32 i = patches.members.ranges.begin(a), end = patches.members.ranges.end(a); i < end;) {
      u32 count = 0;
      for (; i < end && count + kMostTouching + kPadding <= Group::kScratchWords; ++i) {
        const u32 v = patches.members.members[i];
        const auto around = neighbours.voxel.slice(neighbours.ranges.begin(v), neighbours.touching[v]);
        const auto noted = met.slice(count, around.size());
        group.for_each(around.count(),
                       [&](u32 k) { noted.set(k, static_cast<i32>(patches.of_voxel[around[k]])); });
        count += around.count();
      }
      tally_higher(group, count, static_cast<i32>(a), [&](u32 b, u32 times) {
        const u32 slot = slot_of(a, b);
        if (slot != kNone) pairs.set(slot, pairs[slot] + times);
      });
    }
  });
  device.for_each(patches.of_voxel.count(), [=] ROOMCUT_KERNEL(u32 v) {
    for (u32 i = neighbours.ranges.begin(v) + neighbours.touching[v]; i < neighbours.ranges.end(v); ++i) {
      const u32 a = patches.of_voxel[v], b = patches.of_voxel[neighbours.voxel[i]];
      const u32 slot = a != b ? slot_of(least(a, b), greatest(a, b)) : kNone;
      if (slot != kNone) pairs.atomic_sum(slot, u32{kPairsPerBridge});
    }
  });
}

}  // namespace

Adjacency link_patches(Arena& arena, const Neighbours& neighbours, const Patches& patches) {
  Device& device = arena.device();
  const auto shift = static_cast<u32>(std::bit_width(patches.count));
  for (std::size_t room = kEdgesPerPatch * patches.count;; room *= 8) {
    Arena scratch(device);
    const KeyTable table = KeyTable::with_room(scratch, room);
    const auto pairs = scratch.filled<u32>(table.slots());
    count_pairs(device, neighbours, patches, shift, table, pairs);
    const Ranges used = lay_out(scratch, table.slots(), [=] ROOMCUT_KERNEL(u32 s) { return pairs[s] != 0; });
    u32 overflowed = 0;
    fetch(device, table.overflowed, &overflowed);
    const u32 count = used.download_total(device);
    if (overflowed != 0) continue;

    const auto keys = scratch.make<u64>(count);
    const auto lengths = scratch.make<u32>(count);
    device.for_each(table.slots(), [=] ROOMCUT_KERNEL(u32 s) {
      if (pairs[s] == 0) return;
      keys.set(used.begin(s), table.keys[s]);
      lengths.set(used.begin(s), pairs[s]);
    });
    device.sort_pairs(keys, lengths, 2 * shift);
    const auto link = arena.make<Link>(count);
    const auto border = arena.make<Border>(count);
    device.for_each(count, [=] ROOMCUT_KERNEL(u32 e) {
      link.set(e, {static_cast<u32>(keys[e] >> shift), static_cast<u32>(keys[e] % (u64{1} << shift))});
      border.set(e, {lengths[e], lengths[e]});
    });
    return {link, border, group_by(arena, 2 * count, patches.count, [=] ROOMCUT_KERNEL(u32 end) {
              return end % 2 == 0 ? link[end / 2].a : link[end / 2].b;
            })};
  }
}

}  // namespace roomcut::ROOMCUT_TARGET
