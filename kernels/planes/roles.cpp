// The rules that compare planes: which continue a floor, stand before a wall, or are pieces of one surface.
#include "kernels/planes/roles.hpp"

#include "kernels/core/union_find.hpp"
#include "kernels/planes/lone_roles.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// The pieces of a floor lie within:
constexpr float kFloorRiseM = 0.04F;  // between pieces of a floor that slopes or drifts
constexpr float kFloorGapM = 1.5F;    // hidden under furniture between such pieces
constexpr float kFloorPieceM2 = 0.1F;
constexpr float kFloorPieceCovers = 0.4F;
constexpr u32 kFloorRounds = 3;

// A plane with a taller wall this far behind most of its length is the front of some furniture.
constexpr float kFrontNearM = 0.12F;
constexpr float kFrontFarM = 0.8F;
constexpr float kFrontLowerM = 0.1F;
constexpr float kFrontOverlap = 0.4F;
constexpr float kFrontArea = 0.3F;  // of the front's, at least; a strip over a beam has less

// Pieces of one wall, which a door, a window or furniture keeps apart. A plane that is no wall by
// itself must lie closer than one that is.
constexpr float kParallelDeg = 15.F;
constexpr float kSameWallM = 0.08F;
constexpr float kSameWallGapM = 1.5F;
constexpr float kWallPieceM = 0.04F;
constexpr float kWallPieceGapM = 1.F;
constexpr float kRecessM = 0.1F;  // for a piece behind the wall, where no furniture can be
// A piece that is set back this far, with wall all round it, is a window or a mirror.
constexpr float kInsetM = 0.02F;
constexpr float kInsetM2 = 0.3F;
constexpr float kInsetTallM = 0.5F;
constexpr float kUnderInsetM = 0.3F;
constexpr float kOverInsetM = 0.1F;
constexpr float kInsetOverlap = 0.8F;
// Pieces belong to two rooms if a cross wall of this length comes this near to the line between them.
constexpr float kCrossWallM = 0.6F;
constexpr float kCrossWallNearM = 0.3F;

ROOMCUT_HD bool continues_floor(const Plane& plane, const Plane& floor) {
  return plane.height_m.gap_to(floor.height_m) < kFloorRiseM &&
         length(plane.centre - floor.centre) < kFloorGapM + sqrtf(plane.area_m2) + sqrtf(floor.area_m2);
}

/// How far apart two parallel upright planes are along their length; negative where they overlap.
ROOMCUT_HD float gap_along(const Plane& plane, const Plane& other) {
  const Vec3 axis = across(plane.normal);
  const float middle = dot(other.centre - plane.centre, axis);
  const float sign = dot(across(other.normal), axis);
  const float a = middle + sign * other.run_m.low;
  const float b = middle + sign * other.run_m.high;
  return plane.run_m.gap_to({least(a, b), greatest(a, b)});
}

ROOMCUT_HD bool stands_before(const Plane& plane, const Plane& wall) {
  const float ahead = dot(plane.centre - wall.centre, wall.normal);
  return dot(plane.normal, wall.normal) > cos_deg(kParallelDeg) && ahead > kFrontNearM &&
         ahead < kFrontFarM && wall.height_m.high > plane.height_m.high + kFrontLowerM &&
         wall.area_m2 > kFrontArea * plane.area_m2 &&
         -gap_along(plane, wall) > kFrontOverlap * plane.run_m.size();
}

ROOMCUT_HD bool lies_in(const Plane& plane, const Plane& wall, float offset_m, float gap_m) {
  return fabsf(dot(plane.normal, wall.normal)) > cos_deg(kParallelDeg) &&
         fabsf(dot(plane.centre - wall.centre, wall.normal)) < offset_m && gap_along(plane, wall) < gap_m;
}

ROOMCUT_HD bool is_set_into(const Plane& plane, const Plane& wall) {
  return lies_in(plane, wall, kRecessM, 0) && dot(wall.centre - plane.centre, wall.normal) > kInsetM &&
         plane.area_m2 > kInsetM2 && plane.height_m.size() > kInsetTallM &&
         plane.height_m.low > wall.height_m.low + kUnderInsetM &&
         plane.height_m.high < wall.height_m.high - kOverInsetM &&
         -gap_along(plane, wall) > kInsetOverlap * plane.run_m.size();
}

/// Whether `wall` runs across the room between two pieces of one plane.
ROOMCUT_HD bool stands_between(const Plane& wall, const Plane& plane, const Plane& other) {
  const float first = dot(plane.centre - wall.centre, wall.normal);
  const float second = dot(other.centre - wall.centre, wall.normal);
  if (wall.run_m.size() < kCrossWallM || fabsf(dot(wall.normal, plane.normal)) > 0.5F || first * second >= 0)
    return false;
  const Vec3 crossing = plane.centre + (other.centre - plane.centre) * (first / (first - second));
  const float at = dot(crossing + plane.normal * kCrossWallNearM - wall.centre, across(wall.normal));
  return wall.run_m.gap_to({at, at}) < kCrossWallNearM;
}

/// The planes that have a role. They are few, so the rules that compare planes search only these.
struct Cast {
  View<Plane> planes;
  Groups by_space;
  View<u8> role;  ///< of every plane
  Ranges chosen;  ///< from the members of `by_space`
  View<u32> members;

  /// The largest plane of that space and role for which `holds(plane)`, or kNone, on every lane.
  template <class Holds>
  ROOMCUT_KERNEL u32 largest(Group& group, u32 space, u8 wanted, const Holds& holds) const {
    const u32 first = chosen.begin(by_space.ranges.begin(space));
    return largest_of(group, planes, chosen.begin(by_space.ranges.end(space)) - first, [&](u32 m) {
      const u32 j = members[first + m];
      return role[j] == wanted && holds(planes[j]) ? j : kNone;
    });
  }

  /// Whether two planes that are walls by themselves are one. One lane's work.
  ROOMCUT_KERNEL bool is_one_wall(const Plane& plane, const Plane& other) const {
    if (!lies_in(plane, other, kSameWallM, kSameWallGapM)) return false;
    if (gap_along(plane, other) <= 0) return true;
    const u32 end = chosen.begin(by_space.ranges.end(plane.space));
    for (u32 m = chosen.begin(by_space.ranges.begin(plane.space)); m < end; ++m) {
      if (role[members[m]] == kWall && stands_between(planes[members[m]], plane, other)) return false;
    }
    return true;
  }
};

Cast gather_cast(Arena& arena, View<Plane> planes, const Groups& by_space, View<u8> role) {
  const Ranges chosen = lay_out(arena, planes.count(),
                                [=] ROOMCUT_KERNEL(u32 m) { return role[by_space.members[m]] != kOther; });
  const auto members = arena.make<u32>(planes.size());
  arena.device().for_each(planes.count(), [=] ROOMCUT_KERNEL(u32 m) {
    if (chosen.size(m) != 0) members.set(chosen.begin(m), by_space.members[m]);
  });
  return {planes, by_space, role, chosen, members};
}

/// The roles after floors have spread by one piece and, if asked, furniture fronts and panes have been struck
/// out.
Cast revise(Arena& arena, const Cast& cast, bool strike_fronts) {
  const auto revised = arena.make<u8>(cast.planes.size());
  arena.device().for_each_group(revised.count(), [=] ROOMCUT_KERNEL(Group & group, u32 i) {
    const Plane& plane = cast.planes[i];
    u8 now = cast.role[i];
    if (now == kOther && is_level(plane) && plane.area_m2 > kFloorPieceM2 &&
        plane.covers < kFloorPieceCovers) {
      if (cast.largest(group, plane.space, kFloor,
                       [&](const Plane& floor) { return continues_floor(plane, floor); }) != kNone)
        now = kFloor;
    } else if (now == kWall && strike_fronts) {
      if (cast.largest(group, plane.space, kWall, [&](const Plane& wall) {
            return stands_before(plane, wall) || is_set_into(plane, wall);
          }) != kNone)
        now = kOther;
    }
    group.once([&] { revised.set(i, now); });
  });
  return gather_cast(arena, cast.planes, cast.by_space, revised);
}

/// The largest floor, ceiling or wall plane that plane `i` belongs with, which may be itself, or kNone.
ROOMCUT_KERNEL u32 host_of(Group& group, const Cast& cast, u32 i) {
  const Plane& plane = cast.planes[i];
  const u8 own = cast.role[i];
  if (own == kOther) {
    if (fabsf(plane.upward) > sin_deg(kWallTiltDeg + kParallelDeg)) return kNone;
    return cast.largest(group, plane.space, kWall, [&](const Plane& wall) {
      if (is_set_into(plane, wall)) return false;
      const bool recessed = plane.backed < kBareBacked && dot(plane.normal, wall.normal) > 0 &&
                            dot(plane.centre - wall.centre, wall.normal) < 0;
      return recessed
                 ? lies_in(plane, wall, kRecessM, kWallPieceGapM)
                 : plane.overtopped <= kWallOvertopped && lies_in(plane, wall, kWallPieceM, kWallPieceGapM);
    });
  }
  return cast.largest(group, plane.space, own, [&](const Plane& other) {
    if (own == kFloor || &other == &plane) return true;
    return own == kCeiling ? fabsf(plane.level_m - other.level_m) < kCeilingStepM
                           : cast.is_one_wall(plane, other);
  });
}

}  // namespace

Roles judge_planes(Arena& arena, View<Plane> planes, u32 spaces) {
  Device& device = arena.device();
  Arena scratch(device);
  const u32 count = planes.count();
  const Groups by_space =
      group_by(scratch, count, spaces, [=] ROOMCUT_KERNEL(u32 i) { return planes[i].space; });
  Cast cast = gather_cast(scratch, planes, by_space, judge_each_alone(scratch, planes, by_space, spaces));
  for (u32 round = 0; round < kFloorRounds; ++round) cast = revise(scratch, cast, round == 0);

  const auto structure = arena.make<u8>(count);
  const auto host = scratch.make<u32>(count);
  device.for_each_group(count, [=] ROOMCUT_KERNEL(Group & group, u32 i) {
    const u32 found = host_of(group, cast, i);
    group.once([&] {
      host.set(i, found == kNone ? i : found);
      structure.set(i, found == kNone ? u8{kOther} : cast.role[found]);
    });
  });
  return {structure, connected_roots(arena, count, count,
                                     [=] ROOMCUT_KERNEL(u32 i, UnionFind sets) { sets.join(i, host[i]); })};
}

}  // namespace roomcut::ROOMCUT_TARGET
