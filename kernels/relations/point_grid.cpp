#include "kernels/relations/point_grid.hpp"

#include <bit>

#include "kernels/core/ranges.hpp"
#include "roomcut/error.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Within this, no two blocks share a key.
constexpr double kFarthestM = 5e5;
constexpr u32 kCellBits = 9;
// With these, a block's slot, a node and a cell fit in one key.
constexpr u32 kMostNodes = 1U << 26;
constexpr std::size_t kMostBlocks = 1U << 28;
constexpr std::size_t kRoomGrowth = 8;
// Drawing lots keeps twice `kFullBin` points less than once in 1e40 bins.
constexpr u32 kBinRoom = 2 * PointGrid::kFullBin;
// A furnished room has under 300,000 pairs of clumps in neighbouring blocks.
constexpr u64 kFreePairs = 20'000'000;
constexpr u64 kPairsPerPoint = 4;

/// A point's steps from the grid's origin. Their low 16 bits are its place in its block.
struct Address {
  Triple<i64> steps;

  /// Counting from a far corner makes the conversion round down.
  ROOMCUT_HD explicit Address(Vec3d offset) {
    constexpr i64 kCorner = i64{1} << 37;
    const Vec3d far =
        offset * (1.0 * PointGrid::Spot::kSteps / PointGrid::kBlockM) + Vec3d{kCorner, kCorner, kCorner};
    steps = far.as<i64>() - Triple<i64>{kCorner, kCorner, kCorner};
  }
  ROOMCUT_HD Vec3i block() const {
    return Triple<i64>{steps.x >> 16, steps.y >> 16, steps.z >> 16}.as<i32>();
  }
  ROOMCUT_HD u32 cell() const {
    return static_cast<u32>((steps.z >> 13 & 7) << 6 | (steps.y >> 13 & 7) << 3 | (steps.x >> 13 & 7));
  }
};
static_assert(PointGrid::kCellsInBlock == 8 && PointGrid::Spot::kSteps == 1 << 16);

/// Each run starts its count elsewhere, so that what is left of a scan's rows does not line up.
struct Sieve {
  u32 phase, mask;

  ROOMCUT_HD Sieve(u32 run, u32 stride) : phase(scrambled(run)), mask(stride - 1) {}
  ROOMCUT_HD bool drops(u32 point) const { return ((point + phase) & mask) != 0; }
};

ROOMCUT_HD u32 lot_of(u32 point) { return scrambled(u64{point} + 1); }

/// The bins by their slots. A bin's key is its block's slot, its node, and its cell in the block.
struct Tally {
  KeyTable blocks, bins;
  Span<u32> points;
  u32 node_bits;

  ROOMCUT_HD u64 key_of(u32 block, u32 node, u32 cell) const {
    return (u64{block} << node_bits | node) << kCellBits | cell;
  }
  ROOMCUT_HD u32 block_of(u64 key) const { return static_cast<u32>(key >> kCellBits >> node_bits); }
  ROOMCUT_HD u32 node_of(u64 key) const { return low_of(key >> kCellBits) & ((1U << node_bits) - 1); }
};

/// Each node's lowest and highest object.
struct Owners {
  Span<u32> lowest, highest;
};

Tally tally_bins(Arena& arena, const NodePoints& input, u32 nodes, std::size_t room, Span<u32> slot_of_point,
                 const Owners& owners) {
  const KeyTable bins = KeyTable::with_room(arena, room);
  const Tally tally{KeyTable::with_room(arena, least(room / 8 + 4096, kMostBlocks)), bins,
                    arena.filled<u32>(bins.slots()), static_cast<u32>(std::bit_width(nodes))};
  const u32 objects = input.objects.segments.count();
  arena.device().sum_by(input.points.runs(), tally.points, [=] ROOMCUT_KERNEL(u32 run, Adder<u32> add) {
    u64 block_key = KeyTable::kEmpty;
    u32 block = kNone;
    input.points.for_each_stretch(run, [&](i32 id, const LabelledPoints::Stretch& for_each_point) {
      const u32 object = input.objects.segment_of(id);
      const Sieve sieve(run, input.stride[object]);
      i32 part = 0;
      u32 node = object;
      for_each_point([&](Vec3d position, u32 i) {
        if (!input.part.empty() && input.part[i] != part) {
          part = input.part[i];
          node = part == 0 ? object : objects + input.parts.segment_of(part);
          owners.lowest.atomic_min(node, object);
          owners.highest.atomic_max(node, object);
        }
        if (sieve.drops(i) || !within(position - input.origin, kFarthestM)) return;
        const Address address(position - input.origin);
        if (const u64 key = cell_key(address.block()); key != block_key) {
          block_key = key;
          block = tally.blocks.insert(key);
        }
        if (block == kNone) return;
        const u32 slot = tally.bins.insert(tally.key_of(block, node, address.cell()));
        slot_of_point.set(i, slot);
        if (slot != kNone) add(slot, 1);
      });
    });
  });
  return tally;
}

/// Where each bin's spots lie, by its slot.
struct Shelves {
  Ranges used, room;
};

Shelves lay_shelves(Arena& arena, View<u32> points) {
  return {lay_out(arena, points.count(), [=] ROOMCUT_KERNEL(u32 s) { return points[s] != 0; }),
          lay_out(arena, points.count(), [=] ROOMCUT_KERNEL(u32 s) { return least(points[s], kBinRoom); })};
}

/// Returns how many points each slot was offered. `target` holds each point's slot, and is used up.
View<u32> shelve_points(Arena& arena, const NodePoints& input, View<u32> points, const Ranges& room,
                        Span<u32> target, Span<PointGrid::Spot> spots) {
  const auto offered = arena.filled<u32>(points.size());
  // On a CPU an atomic waits for every store before it, so the scattered stores have a pass of their own.
  arena.device().for_each(target.count(), [=] ROOMCUT_KERNEL(u32 i) {
    const u32 slot = target[i];
    if (slot == kNone) return;
    const bool drawn = scaled_to(lot_of(i), points[slot]) < PointGrid::kFullBin;
    const u32 turn = drawn ? offered.atomic_add(slot, 1) : kBinRoom;
    target.set(i, turn < kBinRoom ? room.begin(slot) + turn : kNone);
  });
  const LabelledPoints labelled = input.points;
  const Vec3d origin = input.origin;
  arena.device().for_each(target.count(), [=] ROOMCUT_KERNEL(u32 i) {
    if (target[i] == kNone) return;
    const Address address(labelled.to_room.into(labelled.points.position(i)) - origin);
    spots.set(target[i], {address.steps.as<std::uint16_t>(), static_cast<std::uint16_t>(lot_of(i))});
  });
  return offered;
}

/// Fills in all of `grid` but its spots and `object_of`, and returns the number of pairs of clumps.
u64 gather_clumps(Arena& arena, const Tally& tally, const Shelves& shelves, View<u32> offered, u32 count,
                  PointGrid& grid) {
  Device& device = arena.device();
  Arena scratch(device);
  const auto keys = scratch.make<u64>(count);
  const auto slots = scratch.make<u32>(count);
  device.for_each(tally.bins.slots(), [=] ROOMCUT_KERNEL(u32 s) {
    if (shelves.used.size(s) == 0) return;
    keys.set(shelves.used.begin(s), tally.bins.keys[s]);
    slots.set(shelves.used.begin(s), s);
  });
  device.sort_pairs(keys, slots,
                    static_cast<u32>(std::bit_width(tally.blocks.slots())) + tally.node_bits + kCellBits);
  const Ranges heads = lay_out(scratch, count, [=] ROOMCUT_KERNEL(u32 b) {
    return b == 0 || keys[b] >> kCellBits != keys[b - 1] >> kCellBits;
  });

  const auto spots = grid.spots;
  const auto bins = arena.make<PointGrid::Bin>(count);
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 b) {
    const u32 begin = shelves.room.begin(slots[b]);
    PointGrid::Bin bin{{}, begin, begin + least(offered[slots[b]], kBinRoom), heads.end(b) - 1};
    Vec3i low{0xFFFF, 0xFFFF, 0xFFFF}, high{};
    for (u32 i = bin.begin; i < bin.end; ++i) {
      const Vec3i at = spots[i].steps.as<i32>();
      low = {least(low.x, at.x), least(low.y, at.y), least(low.z, at.z)};
      high = {greatest(high.x, at.x), greatest(high.y, at.y), greatest(high.z, at.z)};
    }
    bin.box = {low.as<float>() * PointGrid::Spot::kStepM, high.as<float>() * PointGrid::Spot::kStepM};
    bins.set(b, bin);
  });

  const auto clumps = arena.make<PointGrid::Clump>(count);
  const auto first_clump = arena.make<u32>(tally.blocks.slots());
  const auto end_clump = arena.make<u32>(tally.blocks.slots());
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 b) {
    if (heads.size(b) == 0) return;
    const u32 own = heads.begin(b);
    const u32 block = tally.block_of(keys[b]);
    PointGrid::Clump clump{{}, cell_of_key(tally.blocks.keys[block]), tally.node_of(keys[b]), b, b};
    for (; clump.end < count && bins[clump.end].clump == own; ++clump.end) clump.box.add(bins[clump.end].box);
    clumps.set(own, clump);
    if (b == 0 || tally.block_of(keys[b - 1]) != block) first_clump.set(block, own);
    if (clump.end == count || tally.block_of(keys[clump.end]) != block) end_clump.set(block, own + 1);
  });

  const auto pairs = scratch.filled<u64>(1);
  device.sum_by(tally.blocks.slots(), pairs, [=] ROOMCUT_KERNEL(u32 s, Adder<u64> add) {
    if (tally.blocks.keys[s] == KeyTable::kEmpty) return;
    const Vec3i block = cell_of_key(tally.blocks.keys[s]);
    for (i32 k = 0; k < 27; ++k) {
      const u32 other = tally.blocks.find(cell_key(block + Vec3i{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}));
      if (other != kNone)
        add(0, u64{end_clump[s] - first_clump[s]} * (end_clump[other] - first_clump[other]));
    }
  });
  u64 pair_count = 0;
  fetch(device, pairs, &pair_count);
  grid.clumps = clumps.slice(0, heads.download_total(device));
  grid.bins = bins;
  grid.blocks = tally.blocks;
  grid.first_clump = first_clump;
  grid.end_clump = end_clump;
  return pair_count;
}

View<u32> settle_owners(Arena& arena, const Owners& owners, u32 objects) {
  const auto object_of = arena.make<u32>(owners.lowest.size());
  arena.device().for_each(object_of.count(), [=] ROOMCUT_KERNEL(u32 n) {
    object_of.set(n, n < objects ? n : owners.lowest[n] == owners.highest[n] ? owners.lowest[n] : kNone);
  });
  return object_of;
}

[[noreturn]] void refuse_crowd() {
  throw Error(
      "the labels crowd too many objects or parts together to relate each to its neighbours; merge the small "
      "ones, or check the unit");
}

}  // namespace

PointGrid bin_points(Arena& arena, const NodePoints& input, std::size_t likely_bins) {
  Device& device = arena.device();
  const u32 objects = input.objects.segments.count();
  const u32 nodes = objects + input.parts.segments.count();
  const u32 points = input.points.points.count;
  if (nodes >= kMostNodes) refuse_crowd();
  Arena scratch(device);
  const auto slot_of_point = scratch.filled<u32>(points, kNone);
  const Owners owners{scratch.filled<u32>(nodes, kNone), scratch.filled<u32>(nodes)};

  for (std::size_t room = likely_bins + 1;; room *= kRoomGrowth) {
    Arena attempt(device);
    const Tally tally = tally_bins(attempt, input, nodes, room, slot_of_point, owners);
    const Shelves shelves = lay_shelves(attempt, tally.points);
    Array<u32, 2> overflowed{};
    u32 bins = 0;
    fetch(device, tally.blocks.overflowed, &overflowed[0]);
    fetch(device, tally.bins.overflowed, &overflowed[1]);
    fetch(device, shelves.used.total(), &bins);
    const u32 spot_room = shelves.room.download_total(device);
    if (overflowed[0] != 0 || overflowed[1] != 0) {
      if (room / kRoomGrowth > points) refuse_crowd();
      continue;
    }
    arena.adopt(attempt);

    PointGrid grid{};
    const auto spots = arena.make<PointGrid::Spot>(spot_room);
    grid.spots = spots;
    grid.object_of = settle_owners(arena, owners, objects);
    const View<u32> offered = shelve_points(scratch, input, tally.points, shelves.room, slot_of_point, spots);
    if (gather_clumps(arena, tally, shelves, offered, bins, grid) > kFreePairs + kPairsPerPoint * points)
      refuse_crowd();
    return grid;
  }
}

}  // namespace roomcut::ROOMCUT_TARGET
