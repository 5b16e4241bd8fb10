#include "kernels/relations/probes.hpp"

#include <algorithm>

#include "roomcut/labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using namespace relations;

// A median is then within about 3%, and a share within 0.04.
constexpr u32 kSpacingProbes = 1024;
constexpr u32 kHoldProbes = 160;
constexpr u32 kFarthestNeighbourMm = 150;
// Nearer points are copies of each other.
constexpr float kSamePlaceM = 1e-4F;
// Of the touching distance: the height of an object's base, and how far noise may lift what it rests on.
constexpr float kBaseShare = 0.6F;
constexpr float kRiseShare = 0.2F;
// Things that stand side by side begin within this of each other, and so do not bear each other.
constexpr double kLeastStepM = 0.015;

struct Search {
  float reach_m;
  float least_m = 0;
  float rise_m = HUGE_VALF;  ///< points that are higher over the probe do not count
  float z_weight = 1;        ///< less makes the search reach farther up and down

  ROOMCUT_HD float squared_length(Vec3 step) const {
    return squared(Vec3{step.x, step.y, step.z * z_weight});
  }
};

/// The squared distance, as `ordered`, above the object of the nearest point whose object is `wanted`. The
/// object is kNone if there is none.
template <class Wanted>
ROOMCUT_KERNEL u64 find_nearest(const PointGrid& grid, Vec3i block, Vec3 probe, const Search& search,
                                const Wanted& wanted) {
  const auto blocks_to = [&](float way) {
    return floor_to_int((probe + Vec3{way, way, least(way / search.z_weight, search.rise_m)}) *
                        (1 / PointGrid::kBlockM));
  };
  u64 best = pack(ordered(squared(search.reach_m)), kNone);
  grid.for_each_clump(block, blocks_to(-search.reach_m), blocks_to(search.reach_m), [&](u32 c, Vec3 shift) {
    const PointGrid::Clump clump = grid.clumps[c];
    const Vec3 place = probe + shift;
    const u32 object = grid.object_of[clump.node];
    const auto may_win = [&](const Cuboid& box) {
      return pack(ordered(search.squared_length(box.gap({place, place}))), object) < best;
    };
    if (!may_win(clump.box) || !wanted(object)) return;
    for (u32 b = clump.begin; b < clump.end; ++b) {
      const PointGrid::Bin bin = grid.bins[b];
      if (!may_win(bin.box) || bin.box.low.z - place.z > search.rise_m) continue;
      for (u32 i = bin.begin; i < bin.end; ++i) {
        const Vec3 step = grid.spots[i].place() - place;
        if (step.z <= search.rise_m && squared(step) >= squared(search.least_m))
          best = least(best, pack(ordered(search.squared_length(step)), object));
      }
    }
  });
  return best;
}

/// Of an object's base, and of all of it.
struct SpotCounts {
  using Word = u32;
  u32 base, body;
};

ROOMCUT_HD bool is_upright_or_overhead(u32 structure) { return structure == kWall || structure == kCeiling; }

/// A bin of an object that is no floor, ceiling or wall.
struct LooseBin {
  PointGrid::Bin bin;
  Vec3i block;
  u32 object;
  float base_top;  ///< in the block
};

struct Loose {
  PointGrid grid;
  View<shapes::Segment> objects;
  double origin_z;
  float touch_m;

  /// An empty bin in place of a floor's, a ceiling's or a wall's.
  ROOMCUT_KERNEL LooseBin operator[](u32 b) const {
    PointGrid::Bin bin = grid.bins[b];
    const PointGrid::Clump clump = grid.clumps[bin.clump];
    const u32 object = grid.object_of[clump.node];
    const u32 structure = objects[object].structure;
    if (structure == kFloor || is_upright_or_overhead(structure)) bin.end = bin.begin;
    const double low = objects[object].extent.low.z - origin_z - 1.0 * clump.block.z * PointGrid::kBlockM;
    return {bin, clump.block, object, static_cast<float>(low) + kBaseShare * touch_m};
  }
};

}  // namespace

float measure_nearest_m(Device& device, const PointGrid& grid) {
  Arena scratch(device);
  const auto histogram = scratch.filled<u32>(kFarthestNeighbourMm + 1);
  device.sum_by(grid.bins.count(), histogram, [=] ROOMCUT_KERNEL(u32 b, Adder<u32> add) {
    const PointGrid::Bin bin = grid.bins[b];
    for (u32 i = bin.begin; i < bin.end; ++i) {
      if (!grid.spots[i].is_drawn(kSpacingProbes, grid.spots.count())) continue;
      const Vec3 probe = grid.spots[i].place();
      Search search{kFarthestNeighbourMm * 0.001F, kSamePlaceM};
      for (u32 j = bin.begin; j < bin.end; ++j) {
        const float distance = length(grid.spots[j].place() - probe);
        if (distance > kSamePlaceM) search.reach_m = least(search.reach_m, distance);
      }
      const u64 found =
          find_nearest(grid, grid.clumps[bin.clump].block, probe, search, [](u32) { return true; });
      add(static_cast<u32>(round_to_int(1000 * sqrtf(from_ordered(high_of(found))))), 1);
    }
  });
  const std::vector<u32> counts = download(device, histogram);
  u32 total = 0;
  for (const u32 count : counts) total += count;
  u32 median = 0;
  for (u32 below = counts[0]; 2 * below < total;) below += counts[++median];
  return 0.001F * median;
}

std::vector<relations::Hold> measure_holds(Device& device, const PointGrid& grid,
                                           View<shapes::Segment> objects, double origin_z, float touch_m,
                                           std::size_t pairs) {
  Arena scratch(device);
  const Loose loose{grid, objects, origin_z, touch_m};
  const auto sizes = scratch.filled<SpotCounts>(objects.size());
  device.sum_by(grid.bins.count(), sizes, [=] ROOMCUT_KERNEL(u32 b, Adder<SpotCounts> add) {
    const LooseBin own = loose[b];
    u32 base = 0;
    if (own.bin.box.low.z <= own.base_top) {
      for (u32 i = own.bin.begin; i < own.bin.end; ++i) base += grid.spots[i].place().z <= own.base_top;
    }
    add(own.object, {base, own.bin.end - own.bin.begin});
  });

  const KeyTable held_by = KeyTable::with_room(scratch, pairs);
  // Each slot's votes, and then each object's probes of its base and of its body.
  const u32 first_probes = held_by.slots();
  const auto counts = scratch.filled<u32>(first_probes + 2 * objects.size());

  device.sum_by(grid.bins.count(), counts, [=] ROOMCUT_KERNEL(u32 b, Adder<u32> add) {
    const LooseBin own = loose[b];
    const double lowest = objects[own.object].extent.low.z;
    const auto vote = [&](u64 found, Holding how) {
      if (low_of(found) == kNone) return;
      add(held_by.insert(pack(own.object, low_of(found) * kHoldings + how)), 1);
    };
    const auto may_bear = [&](u32 object) {
      const shapes::Segment& other = objects[object];
      return other.structure == kFloor ||
             (!is_upright_or_overhead(other.structure) && other.extent.low.z < lowest - kLeastStepM);
    };
    const auto may_hang = [&](u32 object) { return is_upright_or_overhead(objects[object].structure); };
    const bool in_base = own.bin.box.low.z <= own.base_top;
    const float rise_m = kRiseShare * touch_m;
    const SpotCounts size = sizes[own.object];
    for (u32 i = own.bin.begin; i < own.bin.end; ++i) {
      const PointGrid::Spot spot = grid.spots[i];
      if (in_base && spot.place().z <= own.base_top && spot.is_drawn(kHoldProbes, size.base)) {
        add(first_probes + 2 * own.object, 1);
        const u64 under = find_nearest(grid, own.block, spot.place(), {2 * touch_m, 0, rise_m}, may_bear);
        vote(under, kRestsOn);
        vote(low_of(under) != kNone ? under
                                    : find_nearest(grid, own.block, spot.place(),
                                                   {touch_m, 0, rise_m, touch_m / kNearM}, may_bear),
             kIsOver);
      }
      if (spot.is_drawn(kHoldProbes, size.body)) {
        add(first_probes + 2 * own.object + 1, 1);
        vote(find_nearest(grid, own.block, spot.place(), {2 * touch_m}, may_hang), kLiesAgainst);
      }
    }
  });

  std::vector<u32> count_of(counts.size());
  fetch(device, counts, count_of.data());
  const std::vector<u64> keys = download(device, held_by.keys);
  std::vector<relations::Hold> holds;
  for (std::size_t s = 0; s < keys.size(); ++s) {
    if (count_of[s] == 0) continue;
    const auto how = static_cast<Holding>(low_of(keys[s]) % kHoldings);
    const u32 probes = count_of[first_probes + 2 * high_of(keys[s]) + (how == kLiesAgainst ? 1 : 0)];
    holds.push_back({low_of(keys[s]) / kHoldings, high_of(keys[s]), how, 1.0 * count_of[s] / probes});
  }
  std::sort(holds.begin(), holds.end(), [](const relations::Hold& a, const relations::Hold& b) {
    return pack(a.held, a.holder * kHoldings + a.how) < pack(b.held, b.holder * kHoldings + b.how);
  });
  return holds;
}

}  // namespace roomcut::ROOMCUT_TARGET
