#include "kernels/pixels/enclosure.hpp"

#include "kernels/pixels/floor.hpp"
#include "roomcut/labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr float kMostWallTiltDeg = 15;
constexpr float kMostCeilingTiltDeg = 25;
constexpr float kLeastAreaM2 = 0.2F;
/// A ceiling is higher than this, and so is a tall wall. Without a floor, the camera is taken to be carried.
constexpr float kHeadroomM = 2;
constexpr float kCarriedHeightM = 1.3F;
/// A facet that reaches this top share of the image may go on upwards.
constexpr u32 kTopRowsOneIn = 12;
/// The share of the samples in its columns that may lie behind a ceiling or a tall wall; half for a low one.
constexpr float kMostBehind = 0.06F;
/// A facet stands free if this share of a band of samples on each side of it, or over it, lies behind it.
constexpr float kOpenShare = 0.75F;
constexpr i32 kBandColumns = 5;
/// A wall between two openings is seen to be higher or wider than this.
constexpr float kFurnitureM = 1.2F;
/// How far a piece of a wall may turn from it: corners and skirtings blur small facets.
constexpr float kMostPieceTurnDeg = 45;

/// What the samples say of a facet's plane.
struct Evidence {
  float behind;  ///< the share of the samples in its own columns that lie behind it
  float top_m;   ///< its highest point, above the camera
  bool leaves_by_top;
  bool open_beside, open_above;  ///< whether the room goes on behind it there
  float same_before;             ///< the share of it that had the same structure in the last frame
};

ROOMCUT_KERNEL Evidence weigh(Group& group, const Samples& samples, u32 f, CameraPlane plane, Vec3 up,
                              u32 structure) {
  constexpr i32 kLeast = -(1 << 30);
  const auto most = [&](const auto& value) {
    return group.max(samples.count(), kLeast, [&](u32 i) {
      const i32 own = samples.facet[i] == f ? -1 : 0;
      return (value(i) & own) | (kLeast & ~own);
    });
  };
  const i32 first = -most([&](u32 i) { return -samples.column[i]; });
  const i32 last = most([&](u32 i) { return samples.column[i]; });
  const i32 top_mm = most([&](u32 i) { return static_cast<i32>(dot(samples.point(i), up) * 1000); });
  const i32 first_sample = -most([](u32 i) { return -static_cast<i32>(i); });
  const auto in_columns = [&](u32 i) { return both(samples.column[i] >= first, samples.column[i] <= last); };
  const i32 last_sample = most([](u32 i) { return static_cast<i32>(i); });
  const auto share_behind = [&](const auto& within) {
    const float seen = samples.count_if(group, [&](u32 i) { return both(within(i), samples.z[i] > 0); });
    const float behind = samples.count_if(group, [&](u32 i) {
      return both(within(i), plane.height_of(samples.point(i)) < -clearly_behind_m(samples.z[i]));
    });
    return behind / (seen + 1);
  };
  const auto band_is_open = [&](i32 from) {
    return share_behind([&](u32 i) {
             const auto at = static_cast<i32>(i);
             return both(both(at >= first_sample, at <= last_sample),
                         both(samples.column[i] >= from, samples.column[i] < from + kBandColumns));
           }) > kOpenShare;
  };
  const float behind = share_behind(in_columns);
  // The further passes are spared for a facet that is no wall in any case.
  const bool may_pass = structure == kWall && behind < 2 * kMostBehind;
  const bool open_beside = may_pass && band_is_open(first - kBandColumns) && band_is_open(last + 1);
  const bool open_above =
      may_pass && behind > 0 && share_behind([&](u32 i) {
                                  return both(in_columns(i), static_cast<i32>(i) < first_sample);
                                }) > kOpenShare;
  const float own = samples.count_if(group, [&](u32 i) { return samples.facet[i] == f; });
  const float same = samples.count_if(
      group, [&](u32 i) { return both(samples.facet[i] == f, samples.was[i] == structure); });
  return {behind,
          static_cast<float>(top_mm) / 1000,
          static_cast<u32>(first_sample) < samples.count() / kTopRowsOneIn,
          open_beside,
          open_above,
          same / (own + 1)};
}

ROOMCUT_KERNEL u8 judge(Group& group, const Samples& samples, u32 f, const Facet& facet,
                        const Stance& stance) {
  const float rise = dot(facet.fit.normal, stance.up);
  const bool upright = fabsf(rise) < sin_deg(kMostWallTiltDeg);
  if ((!upright && rise > -cos_deg(kMostCeilingTiltDeg)) || facet.area_m2 < kLeastAreaM2 / 2) return kOther;
  const u8 structure = upright ? kWall : kCeiling;
  const CameraPlane plane = CameraPlane::through(facet.fit.centre, facet.fit.normal);
  const Evidence evidence = weigh(group, samples, f, plane, stance.up, structure);
  // What was a wall a frame ago needs half the evidence to stay one, or it would flicker.
  const float ease = evidence.same_before > 0.5F ? 2 : 1;
  if (facet.area_m2 * ease < kLeastAreaM2) return kOther;
  const bool has_floor = stance.floor_known != 0;
  const float top_m = evidence.top_m + (has_floor ? stance.height_m : kCarriedHeightM);
  if (!upright) return top_m > kHeadroomM && evidence.behind < kMostBehind * ease ? kCeiling : kOther;
  if (top_m < kFurnitureM &&
      (evidence.open_above || (evidence.open_beside && facet.area_m2 < kFurnitureM * top_m)))
    return kOther;
  const bool tall = evidence.leaves_by_top || top_m > kHeadroomM;
  return evidence.behind < (tall ? kMostBehind : kMostBehind / 2) * ease ? kWall : kOther;
}

ROOMCUT_HD bool lies_in(const Facet& facet, const Facet& wall) {
  const Fit& fit = facet.fit;
  const float slack_m = 0.02F + 0.01F * fit.centre.z;
  return dot(fit.normal, wall.fit.normal) > cos_deg(kMostPieceTurnDeg) &&
         fit.squared_distance_from(wall.fit.centre, wall.fit.normal) < squared(slack_m);
}

}  // namespace

Enclosure find_enclosure(Arena& arena, const Facets& facets, const Samples& samples, View<Stance> stance) {
  Device& device = arena.device();
  const auto structure = arena.make<u8>(facets.facet.size());
  const auto leader = arena.make<u32>(facets.facet.size());
  Arena scratch(device);
  const auto verdict = scratch.make<u8>(Facets::kMostLarge);
  device.for_each_group(facets.large_count(), [=] ROOMCUT_KERNEL(Group & group, u32 i) {
    const u32 f = facets.large[i];
    const u8 found = judge(group, samples, f, facets.facet[f], stance[0]);
    group.once([&] { verdict.set(i, found); });
  });

  // Each facet joins the largest wall or ceiling in whose plane it lies, across whatever hides the rest.
  const auto host = scratch.make<u32>(facets.facet.size());
  const auto first_floor = scratch.filled<u32>(1, kNone);
  device.for_each_group(facets.count(), [=] ROOMCUT_KERNEL(Group & group, u32 f) {
    const Facet facet = facets.facet[f];
    const u64 best = group.max(facets.large_total[0], u64{0}, [&](u32 i) {
      if (verdict[i] == kOther) return u64{0};
      const Facet& wall = facets.facet[facets.large[i]];
      return facets.large[i] == f || lies_in(facet, wall) ? pack(wall.cells, i) : 0;
    });
    const bool floor = stance[0].floor_known != 0 && lies_on_floor(facet, stance[0].floor);
    group.once([&] {
      if (floor) first_floor.atomic_min(0, f);
      structure.set(f, floor ? u8{kFloor} : best != 0 ? verdict[low_of(best)] : u8{kOther});
      host.set(f, floor || best == 0 ? f : facets.large[low_of(best)]);
    });
  });
  device.for_each(facets.count(), [=] ROOMCUT_KERNEL(u32 f) {
    // After the first step each host is a larger wall than the last, so the chain ends.
    u32 top = f;
    while (host[top] != top && structure[host[top]] == structure[f]) top = host[top];
    leader.set(f, structure[f] == kFloor ? first_floor[0] : top);
  });
  return {structure, leader};
}

}  // namespace roomcut::ROOMCUT_TARGET
