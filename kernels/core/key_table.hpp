#pragma once

#include "kernels/core/device.hpp"
#include "kernels/core/math.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Slots for the keys that belong to one of some nodes. The first few follow the order of the nodes, so cores
/// that work on different nodes seldom want the same cache line.
struct Vicinity {
  static constexpr u32 kProbes = 3;

  u32 first, slots;

  ROOMCUT_HD static Vicinity of(u32 node, u32 nodes, u32 slots) {
    const float share = static_cast<float>(node) / static_cast<float>(nodes);
    return {least(static_cast<u32>(0.9999F * share * static_cast<float>(slots)), slots - 1), slots};
  }
  /// Each probe reaches eight times as far as the last, and from kProbes on, anywhere.
  ROOMCUT_HD u32 slot(u64 key, u32 probe) const {
    const u32 reach = probe < kProbes ? least(64U << 3 * probe, slots) : slots;
    return least(first, slots - reach) + scaled_to(scrambled(key + probe * 0x9E3779B97F4A7C15ULL), reach);
  }
};

/// A hash set of 64-bit keys that gives each key a slot, for spans of values kept beside it. Which
/// slot depends on the order of arrival, so a slot's number must never decide anything.
struct KeyTable {
  static constexpr u64 kEmpty = ~u64{0};
  /// A table at most 2/3 full needs a run this long less than once in 1e15 keys.
  static constexpr u32 kMaxProbes = 512;
  static constexpr u32 kProbeStep = 9;
  static constexpr u32 kProbesBeforeDoubt = 16;

  Span<u64> keys;
  Span<u32> overflowed;  ///< one flag, set once a key has found no slot

  /// A table that is sure to hold `room` keys.
  static KeyTable with_room(Arena& arena, std::size_t room) {
    // No multiple of 3, so that probes reach every slot.
    const auto slots = least<std::size_t>(room + room / 2 + 16, kNone - 2 * kProbeStep) / 3 * 3 + 1;
    return {arena.filled<u64>(slots, kEmpty), arena.filled<u32>(1)};
  }

  ROOMCUT_HD u32 slots() const { return keys.count(); }

  /// The key's slot, or kNone if the table has overflowed.
  ROOMCUT_KERNEL u32 insert(u64 key) const {
    u32 slot = first_slot(key);
    for (u32 probe = 0; probe < kMaxProbes; ++probe, slot = after(slot)) {
      if (claim(slot, key)) return slot;
      if (probe == kProbesBeforeDoubt && overflowed.atomic_load(0) != 0) break;
    }
    overflowed.atomic_or(0, 1);
    return kNone;
  }

  /// The same, for a table whose keys always come with their vicinity, and that `find` is not asked about.
  ROOMCUT_KERNEL u32 insert(u64 key, Vicinity near) const {
    for (u32 probe = 0; probe < Vicinity::kProbes; ++probe) {
      if (const u32 slot = near.slot(key, probe); claim(slot, key)) return slot;
    }
    return insert(key);
  }

  /// The key's slot, or kNone. For launches after those that insert.
  ROOMCUT_KERNEL u32 find(u64 key) const {
    u32 slot = first_slot(key);
    for (u32 probe = 0; probe < kMaxProbes && keys[slot] != kEmpty; ++probe, slot = after(slot)) {
      if (keys[slot] == key) return slot;
    }
    return kNone;
  }

  /// Whether the slot now holds the key.
  ROOMCUT_KERNEL bool claim(u32 slot, u64 key) const {
    u64 seen = keys.atomic_load(slot);
    if (seen == kEmpty) seen = keys.atomic_cas(slot, kEmpty, key);
    return seen == key || seen == kEmpty;
  }

  /// The keys of a cube of 2 x 2 x 2 cells get eight slots in a row, which spares a large table most cache
  /// misses. A probe steps out of that row.
  ROOMCUT_HD u32 first_slot(u64 key) const {
    const u64 corner = key & (1 | u64{1} << 21 | u64{1} << 42);
    return wrapped(scaled_to(scrambled(key ^ corner), slots()) +
                   static_cast<u32>((corner | corner >> 20 | corner >> 40) & 7));
  }
  ROOMCUT_HD u32 after(u32 slot) const { return wrapped(slot + kProbeStep); }
  ROOMCUT_HD u32 wrapped(u32 slot) const { return slot < slots() ? slot : slot - slots(); }
};

}  // namespace roomcut::ROOMCUT_TARGET
