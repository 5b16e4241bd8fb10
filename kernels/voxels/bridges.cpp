#include "kernels/voxels/bridges.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Inside a whole surface a voxel has 8 neighbours or more, and on its edge 5.
constexpr u32 kStarved = 4;
// Among dense surfaces, starved voxels are legs, cables and noise, which must stay apart.
constexpr float kStarvedShare = 0.5F;
// In voxels. Blocks are 16 voxels wide, so the 27 around a voxel hold all within reach.
constexpr float kReach = 16.F;
constexpr float kShortReach = 3.5F;
constexpr float kOffPlane = 0.5F;
constexpr float kNextRow = 1.5F;
// Directions within this of each other are along one row.
constexpr float kRowDeg = 40.F;

struct Crowd {
  using Word = u32;
  u32 voxels, starved;
};

/// Blocks of 4 x 4 x 4 bricks, each with a mask of the bricks that hold points.
struct Blocks {
  KeyTable table;
  View<u64> mask;
  View<Crowd> crowd;
  View<u32> of_brick;
};

Blocks find_blocks(Arena& arena, const Voxels& voxels, View<u8> touching) {
  const Bricks bricks = voxels.bricks;
  const KeyTable table = KeyTable::with_room(arena, bricks.slot.size());
  const auto mask = arena.filled<u64>(table.slots());
  const auto crowd = arena.filled<Crowd>(table.slots());
  const auto of_brick = arena.make<u32>(bricks.slot.size());
  arena.device().sum_by(bricks.slot.count(), crowd, [=] ROOMCUT_KERNEL(u32 b, Adder<Crowd> add) {
    const u32 slot = bricks.slot[b];
    const Vec3i brick = bricks.table.brick_in(slot);
    const u32 block = table.insert(cell_key(Bricks::brick_of(brick)));
    of_brick.set(b, block);
    mask.atomic_or(block, u64{1} << Bricks::bit_of(brick));
    Crowd found{count_bits(bricks.mask_in_slot[slot]), 0};
    for (u32 k = 0; k < found.voxels; ++k)
      found.starved += touching[bricks.first_in_slot[slot] + k] <= kStarved ? 1 : 0;
    add(block, found);
  });
  return {table, mask, crowd, of_brick};
}

/// The nearest voxel within reach whose offset from voxel `v`, in voxels, `suits`; or kNone.
template <class Suits>
ROOMCUT_KERNEL u32 nearest(const Voxels& voxels, const Blocks& blocks, u32 v, const Suits& suits) {
  const Bricks& bricks = voxels.bricks;
  const Vec3 here = voxels.position[v] * (1 / voxels.size_m);
  const Vec3i own = Bricks::brick_of(Bricks::brick_of(floor_to_int(here)));
  u64 best = pack(ordered(squared(kReach)), kNone);
  const auto within_reach = [&](Vec3i cell, float side) {
    const Vec3 off = (cell.as<float>() + Vec3{0.5F, 0.5F, 0.5F}) * side - here;
    const auto gap = [&](float along) { return greatest(fabsf(along) - side / 2, 0.F); };
    return ordered(squared(Vec3{gap(off.x), gap(off.y), gap(off.z)})) <= high_of(best);
  };
  // The voxel's own block comes first, and puts most others out of reach.
  for (u32 around = 0; around < 27; ++around) {
    const auto step = (Triple<u32>{around % 3, around / 3 % 3, around / 9}).as<i32>();
    const Vec3i block = own + Vec3i{(step.x + 1) % 3 - 1, (step.y + 1) % 3 - 1, (step.z + 1) % 3 - 1};
    const u32 found = within_reach(block, 16) ? blocks.table.find(cell_key(block)) : kNone;
    for (u64 left = found != kNone ? blocks.mask[found] : 0; left != 0; left &= left - 1) {
      const Vec3i brick = block * 4 + Bricks::place_of(count_bits(below_lowest_bit(left)));
      if (!within_reach(brick, 4)) continue;
      const u32 slot = bricks.table.slot_of(brick);
      for (u32 other = bricks.first_in_slot[slot], end = other + count_bits(bricks.mask_in_slot[slot]);
           other < end; ++other) {
        const Vec3 offset = voxels.position[other] * (1 / voxels.size_m) - here;
        const u64 candidate = pack(ordered(squared(offset)), other);
        if (candidate < best && other != v && suits(offset)) best = candidate;
      }
    }
  }
  return low_of(best);
}

}  // namespace

Bridges bridge_gaps(Arena& arena, const Voxels& voxels, View<u8> touching) {
  const auto count = arena.make<u8>(voxels.count);
  const auto ends = arena.make<Array<u32, Bridges::kMost>>(voxels.count);
  Arena scratch(arena.device());
  const Blocks blocks = find_blocks(scratch, voxels, touching);
  arena.device().for_each(voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    count.set(v, 0);
    if (touching[v] > kStarved) return;
    const Crowd crowd = blocks.crowd[blocks.of_brick[voxels.brick[v] >> 6]];
    if (static_cast<float>(crowd.starved) < kStarvedShare * static_cast<float>(crowd.voxels)) return;

    const auto offset_to = [&](u32 other) {
      return other != kNone ? (voxels.position[other] - voxels.position[v]) * (1 / voxels.size_m) : Vec3{};
    };
    const auto toward = [&](Vec3 side) {
      return nearest(voxels, blocks, v,
                     [&](Vec3 offset) { return dot(offset, side) > cos_deg(kRowDeg) * length(offset); });
    };
    // Two voxels may share a point's worth of surface, which would give the row no direction.
    const u32 ahead = nearest(voxels, blocks, v, [](Vec3 offset) { return squared(offset) > 1; });
    if (ahead == kNone) return;
    const Vec3 row = unit(offset_to(ahead));
    const u32 beside = nearest(voxels, blocks, v, [&](Vec3 offset) {
      return fabsf(dot(offset, row)) < sin_deg(kRowDeg) * length(offset) &&
             squared(offset) > squared(kNextRow);
    });
    const Vec3 normal = unit(cross(row, offset_to(beside)));
    const Array<u32, Bridges::kMost> found{ahead, toward(-row), beside,
                                           beside != kNone ? toward(cross(row, normal)) : kNone};
    const auto in_plane = [&](u32 other) { return fabsf(dot(offset_to(other), normal)) < kOffPlane; };
    const bool flat = found[3] != kNone && in_plane(found[3]) && in_plane(found[1]);

    Array<u32, Bridges::kMost> kept{};
    u8 size = 0;
    const auto consider = [&](u32 other) {
      if (other == kNone) return;
      const Vec3i apart = floor_to_int(voxels.position[other] * (1 / voxels.size_m)) -
                          floor_to_int(voxels.position[v] * (1 / voxels.size_m));
      if (dot(apart, apart) <= 3 || !(flat || length(offset_to(other)) < kShortReach)) return;
      kept = {other, kept[0], kept[1], kept[2]};
      ++size;
    };
    ROOMCUT_UNROLL_ON_GPU
    for (u32 k = Bridges::kMost; k > 0; --k) consider(found[k - 1]);
    count.set(v, size);
    if (size != 0) ends.set(v, kept);
  });
  return {count, ends};
}

}  // namespace roomcut::ROOMCUT_TARGET
