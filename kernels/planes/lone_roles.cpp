#include "kernels/planes/lone_roles.hpp"

#include "kernels/planes/roles.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// The floor: the largest level plane with next to nothing below it.
constexpr float kFloorM2 = 0.4F;
constexpr float kFloorScanBelow = 0.05F;
// One that is larger than a bed, has a ceiling over it and hides what is under it comes first, even
// if a stairwell or the ground outside lies lower.
constexpr float kIndoorFloorM2 = 4.F;
constexpr float kIndoorFloorSheltered = 0.7F;
constexpr float kIndoorFloorCovers = 0.1F;
// Rugs, thresholds and the doubled layers of a hand-held scan lie this near to it.
constexpr float kFloorStepM = 0.08F;

// Ceilings: facing down, above head height, and mostly with nothing over them.
constexpr float kCeilingTiltDeg = 30.F;
constexpr float kCeilingM2 = 0.1F;
constexpr float kCeilingHeightM = 2.F;
constexpr float kCeilingCovered = 0.4F;
constexpr float kLowCeilingM2 = 1.5F;  // a smaller plane, a step under the largest, is a lamp or a beam

// No furniture has an underside this broad, so the plane may be a cellar's ceiling or an attic's.
constexpr float kBroadCeilingM2 = 3.F;
constexpr float kBroadCeilingTiltDeg = 55.F;
constexpr float kBroadCeilingHeightM = 1.6F;

// Beside such a ceiling, a plane this small is a lamp or a vent unless it is flush.
constexpr float kLampM2 = 0.5F;
constexpr float kLampStepM = 0.03F;

// Walls are upright. Most lie on the scan's outline, with nothing rising behind them.
constexpr float kWallM2 = 0.25F;
constexpr float kWallWideM = 0.25F;  // wider than a post, or than the rounded corner of two walls
constexpr float kWallTallM = 0.8F;
constexpr float kWallLongM = 1.5F;  // a strip this long, above the furniture, may be less tall
constexpr float kStripTopM = 1.3F;
constexpr float kWallTopM = 1.F;            // above tables and counters
constexpr float kWallTopUnderRoofM = 1.4F;  // a scan that saw the ceiling saw the top of its walls too
constexpr float kWallEnclosed = 0.6F;
// The rest are higher than a door, and either reach the ceiling or have only ceiling behind them.
constexpr float kInnerWallM2 = 0.5F;
constexpr float kInnerWallTallM = 1.5F;
constexpr float kInnerWallTopM = 2.F;
constexpr float kInnerWallBacked = 0.5F;
constexpr float kInnerWallRoofed = 0.6F;
constexpr float kInnerWallGapM = 0.1F;
// A smaller piece will do if the scan ends right behind it, and it rises over the furniture or, in a scan
// that stopped short of the ceiling, stands on the floor.
constexpr float kBareM2 = 0.1F;
constexpr float kBareFootM = 0.3F;
// Or wherever it stands, if it rises over any wardrobe: a hand-held scan may show no ceiling to close the
// room.
constexpr float kHighTopM = 2.1F;
constexpr float kHighTallM = 0.6F;
constexpr float kHighM2 = 0.15F;
constexpr float kPieceOvertopped = 0.35F;

/// The planes that the others are measured against.
struct Datum {
  u32 floor, ceiling;  ///< the largest of each, or kNone
  float ground_m;      ///< the floor's level or, without one, the bottom of the lowest plane
  float roof_m;        ///< the ceiling's level or, without one, the top of the highest plane
  float roof_m2;       ///< the ceiling's area
};

ROOMCUT_HD bool is_bottom(const Plane& plane) {
  return is_level(plane) && plane.area_m2 > kFloorM2 && plane.scan_below < kFloorScanBelow;
}

ROOMCUT_HD bool is_indoor_floor(const Plane& plane) {
  return is_level(plane) && plane.area_m2 > kIndoorFloorM2 && plane.sheltered > kIndoorFloorSheltered &&
         plane.covers < kIndoorFloorCovers;
}

ROOMCUT_HD bool is_overhead(const Plane& plane, float ground_m) {
  const bool broad = plane.area_m2 > kBroadCeilingM2;
  return (plane.under_floor || -plane.upward > cos_deg(broad ? kBroadCeilingTiltDeg : kCeilingTiltDeg)) &&
         plane.area_m2 > kCeilingM2 &&
         plane.level_m > ground_m + (broad ? kBroadCeilingHeightM : kCeilingHeightM) &&
         plane.covered < kCeilingCovered;
}

/// Of the planes that `member(0)` to `member(count - 1)` name.
template <class Member>
ROOMCUT_KERNEL Datum find_datum(Group& group, View<Plane> planes, u32 count, const Member& member) {
  const auto largest = [&](const auto& holds) {
    return largest_of(group, planes, count,
                      [&](u32 m) { return holds(planes[member(m)]) ? member(m) : kNone; });
  };
  u32 floor = largest([](const Plane& plane) { return is_indoor_floor(plane); });
  if (floor == kNone) floor = largest([](const Plane& plane) { return is_bottom(plane); });
  if (floor == kNone) floor = largest([](const Plane& plane) { return plane.is_deck; });
  const float bottom =
      -from_ordered(group.max(count, 0U, [&](u32 m) { return ordered(-planes[member(m)].height_m.low); }));
  const float ground_m = floor != kNone ? planes[floor].level_m : bottom;
  const u32 ceiling = largest([&](const Plane& plane) { return is_overhead(plane, ground_m); });
  const float top =
      from_ordered(group.max(count, 0U, [&](u32 m) { return ordered(planes[member(m)].height_m.high); }));
  if (ceiling == kNone) return {floor, ceiling, ground_m, top, 0};
  return {floor, ceiling, ground_m, planes[ceiling].level_m, planes[ceiling].area_m2};
}

ROOMCUT_HD bool is_piece_of_wall(const Plane& plane, float top_m, bool roofed) {
  const float tall_m = plane.height_m.size();
  const bool bare =
      plane.backed < kBareBacked && ((top_m > kWallTopUnderRoofM && plane.area_m2 > kBareM2) ||
                                     (!roofed && top_m - tall_m < kBareFootM && plane.area_m2 > kWallM2));
  const bool high = top_m > kHighTopM && tall_m > kHighTallM && plane.area_m2 > kHighM2;
  return (bare || high) && plane.overtopped < kPieceOvertopped;
}

ROOMCUT_KERNEL bool is_wall(const Plane& plane, Datum datum) {
  if (fabsf(plane.upward) > sin_deg(kWallTiltDeg)) return false;
  const float top = plane.height_m.high - datum.ground_m;
  // Without a floor the scan may be a lone thing, whose every face is bare.
  if (datum.floor != kNone && is_piece_of_wall(plane, top, datum.ceiling != kNone)) return true;
  if (plane.area_m2 < kWallM2 || plane.run_m.size() < kWallWideM) return false;
  const float tall = plane.height_m.size();
  const bool outline = plane.enclosed < kWallEnclosed && plane.overtopped < kWallOvertopped &&
                       top > (datum.ceiling != kNone ? kWallTopUnderRoofM : kWallTopM) &&
                       (tall > kWallTallM || (plane.run_m.size() > kWallLongM && top > kStripTopM));
  const bool closes_room =
      (datum.ceiling != kNone && (plane.backed < kInnerWallBacked || plane.roofed > kInnerWallRoofed)) ||
      plane.height_m.high > datum.roof_m - kInnerWallGapM;
  return outline ||
         (closes_room && plane.area_m2 > kInnerWallM2 && tall > kInnerWallTallM && top > kInnerWallTopM);
}

/// Whether an overhead plane is a lamp, a vent or a beam.
ROOMCUT_HD bool is_fitting(const Plane& plane, Datum datum) {
  const float rise = plane.level_m - datum.roof_m;
  if (plane.area_m2 < kLampM2 && datum.roof_m2 > kBroadCeilingM2)
    return fabsf(rise) > kLampStepM || !is_level(plane);
  return plane.area_m2 < kLowCeilingM2 && rise < -kCeilingStepM;
}

ROOMCUT_KERNEL u8 role_by_itself(const Plane& plane, Datum datum) {
  if (datum.floor != kNone && is_level(plane) && fabsf(plane.level_m - datum.ground_m) < kFloorStepM)
    return kFloor;
  // Rays slip through a sparse stretch of ceiling, which may then face either way.
  if (datum.ceiling != kNone && is_level(plane) && plane.area_m2 > kLampM2 &&
      fabsf(plane.level_m - datum.roof_m) < kFloorStepM)
    return kCeiling;
  if (is_overhead(plane, datum.ground_m)) return is_fitting(plane, datum) ? kOther : kCeiling;
  return is_wall(plane, datum) ? kWall : kOther;
}

}  // namespace

View<u8> judge_each_alone(Arena& arena, View<Plane> planes, const Groups& by_space, u32 spaces) {
  Device& device = arena.device();
  const u32 count = planes.count();
  const auto role = arena.make<u8>(count);
  Arena scratch(device);
  const auto datum = scratch.make<Datum>(spaces);
  device.for_each_group(spaces, [=] ROOMCUT_KERNEL(Group & group, u32 space) {
    if (by_space.ranges.size(space) == 0) return;
    const Datum found = find_datum(group, planes, by_space.ranges.size(space),
                                   [&](u32 m) { return by_space.member(space, m); });
    group.once([&] { datum.set(space, found); });
  });
  device.for_each(
      count, [=] ROOMCUT_KERNEL(u32 i) { role.set(i, role_by_itself(planes[i], datum[planes[i].space])); });
  return role;
}

}  // namespace roomcut::ROOMCUT_TARGET
