#include "kernels/planes/energy.hpp"

#include <utility>

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Costs are integers, so that the cut is exact. This is a cost of one.
constexpr float kCostUnit = 256;
// r^2 / (2 delta^2) at r = 2 delta.
constexpr float kNoPlaneCost = 2;
// A plane that costs a patch more than this, 9 delta away, is not offered.
constexpr float kHopelessCost = 40;
// How many edges away from its own regions a surface is offered.
constexpr u32 kHops = 2;
// Keeps a patch's costs, and the sum of its weights, within 32 bits.
constexpr u32 kMostWeight = 4096;

// The default rules weigh data by area and smoothness by border length, in voxels, and:
constexpr float kSmoothness = 0.4F;
// count a patch's own thickness, which keeps the foot of a wall or a leg out of the floor;
constexpr float kThicknessWeight = 0.6F;
// widen delta, up to twice, for a plane that is itself rough or warped;
constexpr float kDeltaPerD = 0.2F;
// narrow it for the floor, where things lie low;
constexpr float kFloorDelta = 0.8F;
// trust the plane detector, both for a surface's own patches and for those of another large region.
constexpr float kMemberCost = 0.5F;
constexpr float kForeignCost = 1.2F;
constexpr u32 kForeignVoxels = 60;
// A narrower one is only the rounding of a crease. In voxels squared: three rows have 0.77.
constexpr float kForeignBreadth = 0.8F;

// A patch along the corner of two surfaces fits neither, yet belongs to them: one that is within a
// voxel of both, where they meet at over 45 degrees, pays at most this for the nearer.
constexpr float kCornerCost = 1.F;
constexpr float kCornerDeg = 45.F;

constexpr u64 kNoOffer = ~u64{0};

/// A patch's cheapest regions, one for a surface at most, as costs above region numbers, in order.
struct Offers {
  Array<u64, kPottsChoices> ranked;

  ROOMCUT_HD bool has(u32 region) const {
    bool found = false;
    for (u32 k = 0; k < kPottsChoices; ++k) found |= low_of(ranked[k]) == region;
    return found;
  }
  ROOMCUT_KERNEL void add(u64 offer, View<u32> surface) {
    const u32 offered = surface[low_of(offer)];
    bool placed = false;
    for (u32 k = 0; k < kPottsChoices; ++k) {
      const u64 held = ranked[k];
      ranked[k] = placed ? held : least(held, offer);
      offer = greatest(held, offer);
      placed |= held != kNoOffer && surface[low_of(held)] == offered;
    }
  }
};

struct DataCost {
  Patches patches;
  Regions regions;
  Shell shell;
  float delta_m, voxel_m;
  bool published;

  ROOMCUT_KERNEL float operator()(u32 patch, u32 region) const {
    const Fit& fit = patches.fit[patch];
    const Planarity& robust = regions.planarity[region];
    if (published) return squared(dot(fit.centre - robust.centre, robust.normal)) / (2 * squared(delta_m));

    // The median normal is a sample's, and strays by centimetres across a hall.
    const Fit& plane = regions.fit[region];
    const float r2 = squared(plane.distance(fit.centre));

    const float delta = clamped(kDeltaPerD * robust.most_distance_m, delta_m, 2 * delta_m) *
                        (shell.structure[region] == kFloor ? kFloorDelta : 1);
    const float cost = (r2 + kThicknessWeight * fit.spread.along(plane.normal)) / (2 * squared(delta));
    const u32 own = regions.of_patch[patch];
    if (own == region) return least(cost, kMemberCost);
    const bool foreign = shell.surface[own] == kNone && regions.voxels[own] > kForeignVoxels &&
                         regions.fit[own].spread.breadth() > kForeignBreadth * squared(voxel_m);
    return foreign ? cost + kForeignCost : cost;
  }
};

/// What to take off the costs of a patch that lies in a corner, in cost units.
ROOMCUT_KERNEL i32 corner_rebate(const Offers& offers, const Regions& regions, Vec3 centre, float voxel_m) {
  if (offers.ranked[1] == kNoOffer) return 0;
  const Fit& first = regions.fit[low_of(offers.ranked[0])];
  const Fit& second = regions.fit[low_of(offers.ranked[1])];
  const bool corner = first.distance(centre) < voxel_m && second.distance(centre) < voxel_m &&
                      fabsf(dot(first.normal, second.normal)) < cos_deg(kCornerDeg);
  return corner ? greatest(
                      static_cast<i32>(high_of(offers.ranked[0])) - round_to_int(kCornerCost * kCostUnit), 0)
                : 0;
}

Span<Offers> spread_offers(Arena& arena, const Adjacency& adjacency, const DataCost& data_cost) {
  const u32 patches = data_cost.patches.count;
  auto offers = arena.filled<Offers>(patches, {{kNoOffer, kNoOffer, kNoOffer}});
  auto next = arena.make<Offers>(patches);
  for (u32 hop = 0; hop <= kHops; ++hop) {
    arena.device().for_each(patches, [=] ROOMCUT_KERNEL(u32 p) {
      Offers best = offers[p];
      const auto consider = [&](u32 region) {
        if (best.has(region)) return;
        const float cost = greatest(data_cost(p, region), 0.F);
        if (cost < kHopelessCost)
          best.add(pack(static_cast<u32>(round_to_int(cost * kCostUnit)), region), data_cost.shell.surface);
      };
      if (hop == 0) {
        const u32 own = data_cost.regions.of_patch[p];
        if (data_cost.shell.surface[own] != kNone) consider(own);
      } else {
        adjacency.around(p, [&](u32 other, u32) {
          const Offers& theirs = offers[other];
          for (u32 k = 0; k < kPottsChoices && theirs.ranked[k] != kNoOffer; ++k)
            consider(low_of(theirs.ranked[k]));
        });
      }
      next.set(p, best);
    });
    std::swap(offers, next);
  }
  return offers;
}

}  // namespace

Energy build_energy(Arena& arena, const Patches& patches, const Adjacency& adjacency, const Regions& regions,
                    const Shell& shell, const SegmentOptions& options) {
  Device& device = arena.device();
  const auto nodes = arena.make<PottsNode>(patches.count);
  const auto weights = arena.make<i32>(adjacency.count());
  Arena scratch(device);
  const bool published = options.rules == Rules::kPaper;
  const auto voxel_m = static_cast<float>(options.voxel_m);
  const auto offers =
      spread_offers(scratch, adjacency,
                    {patches, regions, shell, static_cast<float>(options.plane_noise_m), voxel_m, published});
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const auto weight = static_cast<i32>(published ? 1 : least(patches.voxels(p), kMostWeight));
    const i32 rebate = published ? 0 : corner_rebate(offers[p], regions, patches.fit[p].centre, voxel_m);
    PottsNode node{};
    for (u32 k = 0; k < kPottsChoices; ++k) {
      const u64 offer = offers[p].ranked[k];
      node.label[k] = offer == kNoOffer ? kNone : shell.surface[low_of(offer)];
      node.cost[k] =
          offer == kNoOffer
              ? 0
              : (static_cast<i32>(high_of(offer)) - rebate - round_to_int(kNoPlaneCost * kCostUnit)) * weight;
    }
    nodes.set(p, node);
  });
  device.for_each(adjacency.count(), [=] ROOMCUT_KERNEL(u32 e) {
    const float length = static_cast<float>(least(adjacency.border[e].length, kMostWeight)) / kPairsPerVoxel;
    weights.set(e, round_to_int(kCostUnit * (published ? 1 : kSmoothness * length)));
  });
  return {nodes, weights};
}

}  // namespace roomcut::ROOMCUT_TARGET
