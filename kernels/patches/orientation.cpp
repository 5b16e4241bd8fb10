#include "kernels/patches/orientation.hpp"

#include "kernels/voxels/rays.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Across most rooms. A ray that escapes counts for nothing, since nothing was scanned from there.
constexpr float kRangeM = 4.F;
// A hall's faces look farther, by their width.
constexpr float kLongestRangeM = 24.F;
// But a scan this small is a lone thing, scanned from the open space around it: where the opposite
// ray ends this soon, that one ran through a seat or a leg.
constexpr float kLoneBodyM2 = 8.F;
constexpr float kRoomM2 = 25.F;
constexpr float kSolidM = 0.3F;
// Clear of the patch's own voxels.
constexpr float kStartVoxels = 1.8F;
// Pairs of rays. A large region needs few, since all of its patches share one answer.
constexpr float kRaysPerRegion = 4.F;
constexpr float kRaysPerVoxel = 0.005F;
// The normal of a region of a few voxels is little more than noise, and its neighbours decide.
constexpr float kLeastVoxels = 5.F;
// Scanners are held above the furniture, and rays from a top escape where there is no ceiling.
constexpr float kUpwardPrior = 0.4F;
// That does not hold for a broad plane with something on both sides: a ceiling under the next floor.
constexpr float kTopM2 = 1.F;
constexpr float kSlabM2 = 2.F;
// The weight of a voxel pair's vote against the rays, for each voxel of the region.
constexpr float kVoteWeight = 0.3F;
constexpr u32 kVoteRounds = 3;
// Where no ceilings were scanned, an upper floor's rays escape upward and end on the storey below, and only
// what stands on it tells. So votes that a level plane faces up are spread over this area at most.
constexpr float kVotingFloorM2 = 0.25F;
constexpr float kVotingFloorDeg = 25.F;
// A lead of this much is certainty.
constexpr float kSureLead = 0.5F;

// Hints are ignored up to this agreement around creases, and believed from this on. True normals
// have over 0.95, and those turned towards a point in the room 0.6 to 0.7.
constexpr float kDoubtfulHints = 0.72F;
constexpr float kSoundHints = 0.87F;
constexpr float kHintWeight = 3.F;
// Of a scan whose hints nothing contradicts, in pairs of voxels.
constexpr float kGoodFaith = 10.F;

constexpr float kVoteUnit = 256;

/// Of the roots of the rays' lengths: one long ray through a hole should not outweigh several short.
struct RaySums {
  using Word = i64;
  i64 lead;  ///< of the side that the region's normal points to
  i64 total;
  i64 pairs, closed;  ///< the second counts the pairs of which both rays ended
};

/// `ends_ray(voxel)` tells whether a hit counts.
template <class EndsRay>
ROOMCUT_KERNEL RaySums cast_pair(const Voxels& voxels, Vec3 centre, Vec3 normal, Vec3 aside, float range_m,
                                 const EndsRay& ends_ray) {
  const auto reach_m = [&](Vec3 side) {
    const Hit hit = cast_ray(voxels.bricks, centre * (1 / voxels.size_m) + side * kStartVoxels,
                             unit(side + aside), range_m / voxels.size_m);
    return hit.voxel != kNone && ends_ray(hit.voxel) ? voxels.size_m * hit.distance : -1;
  };
  const float front_m = reach_m(normal);
  const float back_m = reach_m(-normal);
  const bool solid = voxels.area_m2(voxels.count) < kLoneBodyM2 && greatest(front_m, back_m) < kSolidM;
  const auto worth = [&](float metres) {
    return round_to_int(kVoteUnit * sqrtf(metres >= 0 ? metres : solid ? kSolidM : 0));
  };
  const i32 front = worth(front_m);
  const i32 back = worth(back_m);
  return {front - back, front + back, 1, least(front_m, back_m) >= 0 ? 1 : 0};
}

/// For each region, how strongly the rays say that its normal already points outward; about -1 to 1.
Span<float> weigh_rays(Arena& arena, const Voxels& voxels, const Patches& patches, const Regions& regions,
                       const Bodies& bodies) {
  Device& device = arena.device();
  const auto lead = arena.make<float>(regions.count);
  Arena scratch(device);
  const auto sums = scratch.filled<RaySums>(regions.count);
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 region = regions.of_patch[p];
    if (regions.voxels[region] < kLeastVoxels) return;
    const float per_voxel =
        least(kRaysPerRegion / static_cast<float>(regions.voxels[region]), 1.F) + kRaysPerVoxel;
    const i32 pairs = floor_to_int(per_voxel * static_cast<float>(patches.voxels(p)) +
                                   static_cast<float>(scrambled(p) % 256) / 256);
    const Vec3 normal = facing(patches.fit[p].normal, regions.fit[region].normal);
    const float range_m = clamped(sqrtf(voxels.area_m2(regions.voxels[region])), kRangeM, kLongestRangeM);
    // A ray that meets the back of another room has left this one.
    const auto ends_ray = [&](u32 voxel) {
      return !bodies.in_different_rooms(region, regions.of_patch[patches.of_voxel[voxel]]);
    };
    for (i32 pair = 1; pair <= pairs; ++pair) {
      // One pair in four runs along the normal, and the rest on a cone of 45 degrees about it.
      const u32 random = scrambled(pack(p, static_cast<u32>(pair)));
      const Vec3 any = Triple<u32>{random % 1024, random / 1024 % 1024, random >> 22}.as<float>() -
                       Vec3{511.5F, 511.5F, 511.5F};
      const Vec3 aside = pair % 4 == 2 ? Vec3{} : unit(cross(any, normal));
      sums.atomic_sum(region, cast_pair(voxels, patches.fit[p].centre, normal, aside, range_m, ends_ray));
    }
  });
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    const float slab =
        ramp(voxels.area_m2(regions.voxels[r]), kTopM2, kSlabM2) *
        ramp(static_cast<float>(sums[r].closed), 0, 0.5F * static_cast<float>(sums[r].pairs + 1));
    lead.set(r, static_cast<float>(sums[r].lead) / (static_cast<float>(sums[r].total) + kVoteUnit) +
                    kUpwardPrior * (1 - slab) * regions.fit[r].normal.z);
  });
  return lead;
}

/// For each edge between regions, how far their normals point to the same side of the surface, times
/// its length. One normal is mirrored across the edge first, which makes this hold around a crease.
View<float> weigh_agreement(Arena& arena, const Patches& patches, const Adjacency& adjacency,
                            const Regions& regions) {
  const auto agreement = arena.make<float>(adjacency.count());
  arena.device().for_each(adjacency.count(), [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = adjacency.link[e];
    if (regions.of_patch[link.a] == regions.of_patch[link.b]) return agreement.set(e, 0);
    const auto normal = [&](u32 p) {
      return facing(patches.fit[p].normal, regions.fit[regions.of_patch[p]].normal);
    };
    const Vec3 a = normal(link.a);
    const Vec3 b = normal(link.b);
    const Vec3 along = unit(patches.fit[link.a].centre - patches.fit[link.b].centre);
    agreement.set(
        e, (dot(a, b) - 2 * dot(a, along) * dot(b, along)) * static_cast<float>(adjacency.border[e].length));
  });
  return agreement;
}

struct Accord {
  using Word = i64;
  i64 normals, stations, creases;  ///< the agreement of each kind of hint around creases, and its greatest
  i64 with_rays;                   ///< of the normals, by area
};

void follow_hints(Device& device, const Voxels& voxels, const Adjacency& adjacency, const Regions& regions,
                  View<float> agreement, View<Hints> hints, Span<float> lead) {
  Arena scratch(device);
  const auto accord = scratch.filled<Accord>(1);
  device.sum_by(adjacency.count(), accord, [=] ROOMCUT_KERNEL(u32 e, Adder<Accord> add) {
    const u32 a = regions.of_patch[adjacency.link[e].a];
    const u32 b = regions.of_patch[adjacency.link[e].b];
    if (a == b || !regions.planarity[a].planar || !regions.planarity[b].planar) return;
    const auto fixed = [&](float value) { return round_to_int(kVoteUnit * value); };
    add(0, {fixed(agreement[e] * hints[a].normals * hints[b].normals),
            fixed(agreement[e] * hints[a].stations * hints[b].stations), fixed(fabsf(agreement[e])), 0});
  });
  device.sum_by(regions.count, accord, [=] ROOMCUT_KERNEL(u32 r, Adder<Accord> add) {
    add(0, {0, 0, 0, i64{round_to_int(kVoteUnit * lead[r] * hints[r].normals)} * regions.voxels[r]});
  });
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    const auto trust = [&](i64 agreed) {
      const float faith = kGoodFaith * kVoteUnit;
      return ramp((static_cast<float>(agreed) + faith) / (static_cast<float>(accord[0].creases) + faith),
                  kDoubtfulHints, kSoundHints);
    };
    // Meshes of rooms are often inside out.
    const bool inverted =
        voxels.area_m2(voxels.count) > kRoomM2 &&
        static_cast<float>(accord[0].with_rays) < -kSureLead * kVoteUnit * static_cast<float>(voxels.count);
    lead.set(r,
             lead[r] + kHintWeight * (trust(accord[0].normals) * (inverted ? -1.F : 1.F) * hints[r].normals +
                                      trust(accord[0].stations) * hints[r].stations));
  });
}

}  // namespace

Outward orient_normals(Arena& arena, const Voxels& voxels, const Patches& patches, const Adjacency& adjacency,
                       const Regions& regions, const Bodies& bodies, View<Hints> hints) {
  Device& device = arena.device();
  const auto of_region = arena.make<Vec3>(regions.count);
  const auto of_patch = arena.make<Vec3>(patches.count);
  Arena scratch(device);
  const auto lead = weigh_rays(scratch, voxels, patches, regions, bodies);
  const auto agreement = weigh_agreement(scratch, patches, adjacency, regions);
  if (!hints.empty()) follow_hints(device, voxels, adjacency, regions, agreement, hints, lead);

  const auto belief = scratch.make<float>(regions.count);
  const auto votes = scratch.filled<i64>(regions.count);
  for (u32 round = 0; round <= kVoteRounds; ++round) {
    if (round > 0) {
      device.sum_by(adjacency.count(), votes, [=] ROOMCUT_KERNEL(u32 e, Adder<i64> add) {
        if (agreement[e] == 0) return;
        const u32 a = regions.of_patch[adjacency.link[e].a];
        const u32 b = regions.of_patch[adjacency.link[e].b];
        add(a, round_to_int(kVoteUnit * agreement[e] * belief[b]));
        add(b, round_to_int(kVoteUnit * agreement[e] * belief[a]));
      });
    }
    device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
      const float upward = votes[r] < 0 ? -regions.fit[r].normal.z : regions.fit[r].normal.z;
      const float most_voxels =
          upward > cos_deg(kVotingFloorDeg) ? kVotingFloorM2 / voxels.area_m2(1) : HUGE_VALF;
      const float vote = static_cast<float>(votes[r]) /
                         (kVoteUnit * least(static_cast<float>(regions.voxels[r]), most_voxels));
      belief.set(r, clamped((lead[r] + kVoteWeight * vote) / kSureLead, -1.F, 1.F));
      votes.set(r, 0);
    });
  }

  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    of_region.set(r, regions.fit[r].normal * (belief[r] < 0 ? -1.F : 1.F));
  });
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    of_patch.set(p, facing(patches.fit[p].normal, of_region[regions.of_patch[p]]));
  });
  return {of_region, of_patch};
}

}  // namespace roomcut::ROOMCUT_TARGET
