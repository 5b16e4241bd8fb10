#include "kernels/pixels/floor.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// How far a candidate may tilt. One at the expected height may be a ragged sliver.
constexpr float kMostTiltDeg = 18;
constexpr float kMostExpectedTiltDeg = 25;
/// A surface's own tilt counts as much as the up direction when its points spread this far.
constexpr float kTellingWidthM = 0.1F;
// The share of the image that an unexpected floor must fill, and of the samples that may lie under it.
constexpr float kLeastShare = 0.004F;
constexpr float kMostBeneath = 0.03F;
constexpr float kLeastNearShare = 0.05F;
constexpr float kMostBeneathNear = 0.002F;
/// Few tables show this much.
constexpr float kFloorSizedM2 = 3;
/// A surface this far below the camera is seldom furniture. A nearer one needs more to speak for it.
constexpr float kStandingHeightM = 1;
/// How far the floor may be from where it is expected. Without poses that grows while it is out of sight,
/// up to half a desk's height.
constexpr float kExpectedWithinM = 0.1F;
/// Downwards it is less for a low camera, or the foot of a step would pass for its floor.
constexpr float kLowerWithinM = 0.04F;
constexpr float kLowerWithinShare = 0.04F;
constexpr float kDriftAFrameM = 0.01F;
constexpr float kMostDriftM = 0.35F;
/// A far floor seems higher or lower by the error of the up direction, in radians.
constexpr float kGivenUpError = 0.02F;
constexpr float kFoundUpError = 0.05F;
/// The foot of a step pins the up direction down, if it fills this share of the image.
constexpr float kLeastFootShare = 0.02F;
constexpr float kPinnedUpError = 0.01F;
/// Of the candidates near the expected height, one that is this far off needs four times the size.
constexpr float kNearEnoughM = 0.02F;
/// A surface that ends in a drop of up to this is a step. Furniture is higher.
constexpr float kStepM = 0.25F;
/// The camera stands over a surface that fills this much of the image's lowest rows.
constexpr float kUnderfootShare = 0.75F;
constexpr u32 kLowRowsOneIn = 8;
/// After this long out of sight, a remembered floor yields to a higher one that is no table.
constexpr u32 kFramesTrusted = 60;

struct Expectation {
  bool any, given;
  bool at_edge;  ///< of a step down, which the camera has not taken
  float height_m, higher_slack_m, lower_slack_m;
  u32 frames_unseen;
};

ROOMCUT_KERNEL Expectation expect(const StanceHints& hints, const Recall& recall, const Past& past) {
  const auto lower_slack_m = [](float height_m) { return kLowerWithinM + kLowerWithinShare * height_m; };
  if (hints.has_height)
    return {true, true, false, hints.height_m, kExpectedWithinM, lower_slack_m(hints.height_m), 0};
  if ((recall.continues[0] == 0 && !hints.has_rise) || past.stance[0].floor_known == 0) return {};
  const Stance last = past.stance[0];
  const float height_m = last.height_m + hints.rise_m;
  const bool at_edge = last.edge_height_m > 0 && height_m > last.edge_height_m - lower_slack_m(height_m);
  const float drift_m =
      hints.has_rise || at_edge ? 0 : kDriftAFrameM * static_cast<float>(last.frames_unseen);
  return {true,
          false,
          at_edge,
          height_m,
          least(kExpectedWithinM + drift_m, kMostDriftM),
          least(lower_slack_m(height_m) + drift_m, kMostDriftM),
          last.frames_unseen};
}

/// The plane of a surface that is known to be about level: its own tilt counts as far as it is wide.
ROOMCUT_HD CameraPlane level_of(const Fit& fit, Vec3 up) {
  return CameraPlane::through(
      fit.centre, facing(thinnest_direction(fit.spread + all_but(up) * squared(kTellingWidthM)), up));
}

ROOMCUT_HD void measure(Stance& stance, const Fit& floor) {
  stance.floor = level_of(floor, stance.up);
  stance.height_m = -dot(floor.centre, stance.up);
  stance.frames_unseen = 0;
}

/// The share of the valid samples that lie clearly under a plane, and by more than `depth_m`.
ROOMCUT_KERNEL float share_beneath(Group& group, const Samples& samples, CameraPlane level,
                                   float depth_m = 0) {
  const float beneath = samples.count_if(group, [&](u32 i) {
    return level.height_of(samples.point(i)) < -greatest(clearly_behind_m(samples.z[i]), depth_m);
  });
  return beneath / (1 + samples.count_if(group, [&](u32 i) { return samples.z[i] > 0; }));
}

ROOMCUT_KERNEL bool is_underfoot(Group& group, const Samples& samples, CameraPlane level) {
  const u32 first = samples.count() - samples.count() / kLowRowsOneIn;
  const auto low = [&](u32 i) { return both(i >= first, samples.z[i] > 0); };
  const float on = samples.count_if(group, [&](u32 i) {
    return both(low(i), fabsf(level.height_of(samples.point(i))) < floor_slack_m(samples.z[i]));
  });
  return on > kUnderfootShare * samples.count_if(group, low);
}

/// The range of the nearest level surface of over `share` of the image that is a step under the floor, and by
/// more than `slack_m`. kFarthestM if there is none.
ROOMCUT_KERNEL float range_of_foot(Group& group, const Facets& facets, CameraPlane floor, float slack_m,
                                   float share) {
  constexpr auto kNoneMm = static_cast<i32>(kFarthestM * 1000);
  const i32 mm = -group.max(facets.large_total[0], -kNoneMm, [&](u32 i) {
    const Facet& facet = facets.facet[facets.large[i]];
    const Vec3 centre = facet.fit.centre;
    const float depth_m = -floor.height_of(centre);
    const bool foot = static_cast<float>(facet.cells) > share * static_cast<float>(facets.of_cell.count()) &&
                      dot(facet.fit.normal, floor.normal) > cos_deg(kMostTiltDeg) &&
                      depth_m > slack_m + kPinnedUpError * centre.z && depth_m < kStepM;
    return foot ? -static_cast<i32>(centre.z * 1000) : -kNoneMm;
  });
  return static_cast<float>(mm) / 1000;
}

ROOMCUT_KERNEL bool shows_step(Group& group, const Facets& facets, CameraPlane floor) {
  return range_of_foot(group, facets, floor, kNearEnoughM, 0) < kFarthestM;
}

/// How much a facet is like the floor; zero where it cannot be.
struct Merit {
  float low;    ///< for being low and large
  float known;  ///< for being where the floor is expected or, with no expectation, under the camera
};

ROOMCUT_KERNEL Merit merit_of(Group& group, const Facets& facets, const Samples& samples, const Facet& facet,
                              Vec3 up, const Expectation& expected, bool up_given) {
  if (dot(facet.fit.normal, up) < cos_deg(expected.any ? kMostExpectedTiltDeg : kMostTiltDeg)) return {};
  const CameraPlane level = level_of(facet.fit, up);
  if (level.offset_m < kNearestM) return {};
  // Furniture cuts a floor into pieces, and all of them count.
  const i32 cells = group.sum(facets.large_total[0], [&](u32 i) {
    const Facet& other = facets.facet[facets.large[i]];
    return &other == &facet || lies_on_floor(other, level) ? static_cast<i32>(other.cells) : 0;
  });
  const float share = static_cast<float>(cells) / static_cast<float>(facets.of_cell.count());
  const float beneath = share_beneath(group, samples, level);
  const float far_beneath = beneath > 0 ? share_beneath(group, samples, level, kStepM) : 0;
  const float height_m = -dot(facet.fit.centre, up);

  const bool standing = height_m > kStandingHeightM;
  const bool large = up_given || share >= (standing ? kLeastShare : kLeastNearShare);
  const float most_beneath = standing ? least(kMostBeneath, share) : least(kMostBeneathNear, share / 20);
  const bool convinces = large && beneath < most_beneath;
  // Height counts steeply, so that a strip of floor beats the table that fills the image.
  const float score = share * squared(squared(height_m));
  if (!expected.any) {
    const bool stood_over = large && far_beneath < most_beneath && is_underfoot(group, samples, level);
    return {convinces ? score : 0, stood_over ? static_cast<float>(facet.cells) : 0};
  }

  const float lower_m = height_m - expected.height_m;
  const float foot_m =
      range_of_foot(group, facets, {up, expected.height_m}, expected.lower_slack_m, kLeastFootShare);
  const float tilt = foot_m < kFarthestM ? kPinnedUpError : up_given ? kGivenUpError : kFoundUpError;
  const float slack_m = lower_m > 0 ? expected.lower_slack_m : expected.higher_slack_m;
  // The floor comes before the foot of a step. What seems level with it beyond that is the blur of a corner.
  if (facet.fit.centre.z < foot_m &&
      fabsf(lower_m) < least(slack_m + tilt * facet.fit.centre.z, kMostDriftM)) {
    if (!expected.given && far_beneath >= kMostBeneath) return {};
    // Its own size counts here, since a scrap whose plane tilts through two levels gathers the most.
    return {score, static_cast<float>(facet.cells) / squared(squared(lower_m) + squared(kNearEnoughM))};
  }
  const bool replaces =
      lower_m > (expected.at_edge ? kStepM : 0) ||
      (lower_m < 0 && (standing || facet.area_m2 > kFloorSizedM2) && expected.frames_unseen > kFramesTrusted);
  return {!expected.given && convinces && replaces ? score : 0, 0};
}

/// Of the best facet by each merit, the known one, unless the other is over a step below it. Zero for none.
ROOMCUT_KERNEL u64 choose(const Facets& facets, u64 low, u64 known, Vec3 up) {
  if (low == 0 || known == 0) return low | known;
  const Vec3 apart = facets.facet[low_of(known)].fit.centre - facets.facet[low_of(low)].fit.centre;
  return dot(apart, up) > kStepM ? low : known;
}

/// Fits the floor's plane to all the facets that lie on it, up to the foot of a step: the blurred corners
/// beyond that would tilt it.
void refit(Arena& arena, const Facets& facets, View<float> foot_m, Span<Stance> stance) {
  Device& device = arena.device();
  const auto sum = arena.filled<Moments>(1);
  device.sum_by(facets.count(), sum, [=] ROOMCUT_KERNEL(u32 f, Adder<Moments> add) {
    if (stance[0].floor_known != 0 && facets.facet[f].fit.centre.z < foot_m[0] &&
        lies_on_floor(facets.facet[f], stance[0].floor))
      add(0, facets.moments[f]);
  });
  device.for_each(1, [=] ROOMCUT_KERNEL(u32) {
    Stance now = stance[0];
    if (sum[0].count * Facets::kMostLarge < facets.of_cell.count()) return;
    measure(now, sum[0].fit());
    stance.set(0, now);
  });
}

}  // namespace

View<Stance> find_floor(Arena& arena, const Facets& facets, const Samples& samples, View<Vec3> up,
                        const StanceHints& hints, const Recall& recall, const Past& past) {
  Device& device = arena.device();
  const auto stance = arena.make<Stance>(1);
  Arena scratch(device);
  const auto best = scratch.filled<u64>(2);
  const auto foot_m = scratch.make<float>(1);
  device.for_each_group(facets.large_count(), [=] ROOMCUT_KERNEL(Group & group, u32 i) {
    const u32 f = facets.large[i];
    const Merit merit =
        merit_of(group, facets, samples, facets.facet[f], up[0], expect(hints, recall, past), hints.has_up);
    group.once([&] {
      if (merit.low > 0) best.atomic_max(0, pack(ordered(merit.low), f));
      if (merit.known > 0) best.atomic_max(1, pack(ordered(merit.known), f));
    });
  });
  device.for_each_group(1, [=] ROOMCUT_KERNEL(Group & group, u32) {
    const Expectation expected = expect(hints, recall, past);
    Stance now{up[0], {up[0], expected.height_m}, expected.height_m,
               1,     expected.frames_unseen + 1, recall.continues[0],
               0};
    const u64 chosen = choose(facets, best[0], best[1], now.up);
    if (chosen != 0) {
      measure(now, facets.facet[low_of(chosen)].fit);
      if (shows_step(group, facets, now.floor)) now.edge_height_m = now.height_m;
    } else if (expected.at_edge && (recall.frames_obscured[0] != 0 || shows_step(group, facets, now.floor))) {
      now.edge_height_m = past.stance[0].edge_height_m;
    } else if (!expected.given) {
      // What was taken for the floor is none once there is much to see under it.
      const CameraPlane lowest{now.up, expected.height_m + expected.higher_slack_m};
      now.floor_known = expected.any && share_beneath(group, samples, lowest) < kMostBeneath ? 1 : 0;
    }
    const float range_m = range_of_foot(group, facets, now.floor, kLowerWithinM, kLeastFootShare);
    group.once([&] {
      stance.set(0, now);
      foot_m.set(0, range_m);
    });
  });
  refit(scratch, facets, foot_m, stance);
  refit(scratch, facets, foot_m, stance);
  return stance;
}

}  // namespace roomcut::ROOMCUT_TARGET
