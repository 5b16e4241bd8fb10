#include "kernels/planes/spaces.hpp"

#include "kernels/core/bounds.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Smaller planes, such as seats and lids, are often not level.
constexpr float kLevelPlaneM2 = 0.5F;
// The first round finds the tilt; the second leaves out ramps and sloping ceilings.
constexpr float kMostTiltDeg = 20.F;
constexpr float kLevelDeg = 5.F;

// A deck is a level plane that faces up. It belongs to the largest deck that is less than a storey
// away in height, and is either connected and near, or under or over its centre and not in another room.
constexpr float kStoreyM = 1.9F;
constexpr float kNearM = 3.F;
// That may be a bed or a table, so a space starts at the lowest of its decks that has this much of
// the largest, and is no farther down than this. One from which things hang is the ceiling of the storey
// below, misjudged by rays that slipped through a sparse scan.
constexpr float kFloorShare = 0.25F;
constexpr float kTableM = 1.2F;
// With less upright surface than this, it is the top of a wardrobe.
constexpr float kLeastUprightM2 = 4.F;

// From a floor down to the ceiling under it.
constexpr float kThickestSlabM = 0.8F;

// A region goes to the space that costs least, in metres: the height over its base, and
constexpr float kAheadM = 0.1F;  // measured this far in front of the region,
constexpr float kSagM = 0.12F;   // more if it lies over this far under the base,
constexpr float kUnderM = 20.F;
constexpr float kAsideWeight = 2.F;  // by how far it is beside the floor,
constexpr float kOtherBodyM = 4.F;   // and if it is part of another room.

struct NormalSum {
  using Word = i64;
  Triple<i64> sum;
};

ROOMCUT_KERNEL bool is_level_plane(const Voxels& voxels, const Regions& regions, u32 r, Vec3 normal,
                                   Vec3 vertical, float degrees) {
  return regions.planarity[r].planar && voxels.area_m2(regions.voxels[r]) >= kLevelPlaneM2 &&
         dot(normal, vertical) > cos_deg(degrees);
}

/// `space_of` may be empty, for one space.
View<Vec3> find_verticals(Arena& arena, const Voxels& voxels, const Regions& regions, View<u32> space_of,
                          u32 spaces) {
  Device& device = arena.device();
  const auto vertical = arena.filled<Vec3>(spaces, {0, 0, 1});
  Arena scratch(device);
  for (const float degrees : {kMostTiltDeg, kLevelDeg}) {
    const auto totals = scratch.filled<NormalSum>(spaces);
    device.sum_by(regions.count, totals, [=] ROOMCUT_KERNEL(u32 r, Adder<NormalSum> add) {
      const u32 space = space_of.empty() ? 0 : space_of[r];
      const Vec3 normal = facing(regions.fit[r].normal, vertical[space]);
      if (is_level_plane(voxels, regions, r, normal, vertical[space], degrees))
        add(space, {round_to_int(normal * 65536).as<i64>() * regions.voxels[r]});
    });
    device.for_each(spaces, [=] ROOMCUT_KERNEL(u32 s) { vertical.set(s, unit(totals[s].sum.as<float>())); });
  }
  return vertical;
}

/// A deck, or all the decks of a space.
struct Deck {
  Interval x, y;
  float level_m;
  u32 voxels, region;

  ROOMCUT_HD float distance_to(Interval other_x, Interval other_y) const {
    return greatest(greatest(x.gap_to(other_x), y.gap_to(other_y)), 0.F);
  }
  ROOMCUT_HD float distance_to(Vec3 point) const {
    return distance_to({point.x, point.x}, {point.y, point.y});
  }
};

/// Decks whose number only the device knows. The list has room for more.
struct Decks {
  View<Deck> list;
  View<u32> count;

  Count live() const { return {count, list.count()}; }
};

Decks find_decks(Arena& arena, const Voxels& voxels, const Patches& patches, const Regions& regions,
                 const Outward& outward, View<Vec3> vertical) {
  Device& device = arena.device();
  const Ranges chosen = lay_out(arena, regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    return is_level_plane(voxels, regions, r, outward.of_region[r], vertical[0], kMostTiltDeg);
  });
  const auto most =
      static_cast<u32>(least<double>(voxels.area_m2(voxels.count) / kLevelPlaneM2, regions.count)) + 2;
  const auto decks = arena.make<Deck>(most);
  Arena scratch(device);
  const Bounds bounds = Bounds::make(scratch, 2 * decks.size());
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 r = regions.of_patch[p];
    if (chosen.size(r) == 0) return;
    bounds.include(2 * chosen.begin(r), patches.fit[p].centre.x);
    bounds.include(2 * chosen.begin(r) + 1, patches.fit[p].centre.y);
  });
  device.for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    if (chosen.size(r) == 0) return;
    const u32 d = chosen.begin(r);
    decks.set(
        d, {bounds[2 * d], bounds[2 * d + 1], dot(regions.fit[r].centre, vertical[0]), regions.voxels[r], r});
  });
  return {decks, chosen.total()};
}

/// Joins each deck to the one that it belongs to, and returns a deck for each group: the extent of all,
/// the size and region of the largest, and the level of the base.
Decks find_floors(Arena& arena, const Decks& decks, const Regions& regions, const Bodies& bodies) {
  Device& device = arena.device();
  const u32 most = decks.list.count();
  Arena scratch(device);
  const auto host = make_indices(scratch, most);
  device.for_each_group(decks.live(), [=] ROOMCUT_KERNEL(Group & group, u32 d) {
    const Deck& deck = decks.list[d];
    const u64 best = group.max(decks.count[0], u64{0}, [&](u32 o) {
      const Deck& other = decks.list[o];
      const bool near = bodies.of_region[deck.region] == bodies.of_region[other.region]
                            ? other.distance_to(deck.x, deck.y) < kNearM
                            : !bodies.in_different_rooms(deck.region, other.region) &&
                                  other.distance_to(regions.fit[deck.region].centre) == 0;
      return near && fabsf(other.level_m - deck.level_m) < kStoreyM ? pack(other.voxels, o) : 0;
    });
    group.once([&] { host.set(d, low_of(best)); });
  });

  // Hosts are ever larger, so following them ends at the largest.
  const auto largest_of = [=] ROOMCUT_KERNEL(u32 d) {
    while (host[d] != d) d = host[d];
    return d;
  };
  const Bounds bounds = Bounds::make(scratch, 3 * std::size_t{most});
  device.for_each(decks.live(), [=] ROOMCUT_KERNEL(u32 d) {
    const Deck& deck = decks.list[d];
    const u32 root = largest_of(d);
    const Deck& largest = decks.list[root];
    bounds.include(3 * root, deck.x);
    bounds.include(3 * root + 1, deck.y);
    if (d == root || (static_cast<float>(deck.voxels) > kFloorShare * static_cast<float>(largest.voxels) &&
                      deck.level_m > largest.level_m - kTableM && bodies.standing[deck.region] >= 0))
      bounds.include(3 * root + 2, deck.level_m);
  });
  const Ranges roots =
      lay_out(arena, most, [=] ROOMCUT_KERNEL(u32 d) { return d < decks.count[0] && host[d] == d; });
  const auto floors = arena.make<Deck>(most);
  device.for_each(decks.live(), [=] ROOMCUT_KERNEL(u32 d) {
    if (host[d] == d)
      floors.set(roots.begin(d), {bounds[3 * d], bounds[3 * d + 1], bounds[3 * d + 2].low,
                                  decks.list[d].voxels, decks.list[d].region});
  });
  return {floors, roots.total()};
}

/// Gives each region to one of the floors, or to 0 if there is none.
void assign_regions(Device& device, const Decks& floors, const Regions& regions, const Bodies& bodies,
                    const Outward& outward, View<Vec3> vertical, Span<u32> space_of) {
  Arena scratch(device);
  const auto floors_of_body =
      scratch.filled<u64>(regions.count);  // their number over the sum of their indices
  device.for_each(floors.live(), [=] ROOMCUT_KERNEL(u32 f) {
    floors_of_body.atomic_sum(bodies.of_region[floors.list[f].region], pack(1, f));
  });
  device.for_each_group(regions.count, [=] ROOMCUT_KERNEL(Group & group, u32 r) {
    const u64 own = floors_of_body[bodies.of_region[r]];
    u32 space = low_of(own);
    if (high_of(own) != 1) {
      const Vec3 ahead = regions.fit[r].centre + outward.of_region[r] * kAheadM;
      const float height = dot(ahead, vertical[0]);
      space = low_of(group.max(floors.count[0], u64{0}, [&](u32 f) {
        const Deck& floor = floors.list[f];
        const float rise = height - floor.level_m;
        const float cost = fabsf(rise) + (rise < -kSagM ? kUnderM : 0) +
                           kAsideWeight * floor.distance_to(ahead) +
                           (bodies.in_different_rooms(r, floor.region) ? kOtherBodyM : 0);
        return pack(ordered(-cost), f);
      }));
    }
    group.once([&] { space_of.set(r, space); });
  });
}

Decks keep_walled_floors(Arena& arena, const Decks& floors, const Voxels& voxels, const Regions& regions,
                         View<u32> space_of) {
  Device& device = arena.device();
  const u32 most = floors.list.count();
  Arena scratch(device);
  const auto upright = scratch.filled<u32>(most);
  device.sum_by(regions.count, upright, [=] ROOMCUT_KERNEL(u32 r, Adder<u32> add) {
    if (is_upright(regions.fit[r].normal)) add(space_of[r], regions.voxels[r]);
  });
  const Ranges kept = lay_out(arena, most, [=] ROOMCUT_KERNEL(u32 f) {
    return f < floors.count[0] && voxels.area_m2(upright[f]) > kLeastUprightM2;
  });
  const auto list = arena.make<Deck>(most);
  device.for_each(most, [=] ROOMCUT_KERNEL(u32 f) {
    if (kept.size(f) != 0) list.set(kept.begin(f), floors.list[f]);
  });
  return {list, kept.total()};
}

View<u8> find_slabs(Arena& arena, const Decks& floors, const Voxels& voxels, const Regions& regions,
                    View<Vec3> vertical) {
  const auto under_floor = arena.make<u8>(regions.count);
  arena.device().for_each_group(regions.count, [=] ROOMCUT_KERNEL(Group & group, u32 r) {
    const Fit& fit = regions.fit[r];
    const bool level =
        is_level_plane(voxels, regions, r, facing(fit.normal, vertical[0]), vertical[0], kMostTiltDeg);
    const i32 floors_over = group.sum(level ? floors.count[0] : 0, [&](u32 f) {
      const float drop = floors.list[f].level_m - dot(fit.centre, vertical[0]);
      return i32{drop > kSagM && drop < kThickestSlabM && floors.list[f].distance_to(fit.centre) < kNearM};
    });
    group.once([&] { under_floor.set(r, u8{floors_over != 0}); });
  });
  return under_floor;
}

}  // namespace

Spaces find_spaces(Arena& arena, const Voxels& voxels, const Patches& patches, const Regions& regions,
                   const Bodies& bodies, const Outward& outward) {
  Device& device = arena.device();
  const auto space_of = arena.make<u32>(regions.count);
  const auto count = arena.make<u32>(1);
  Arena scratch(device);
  const auto vertical = find_verticals(scratch, voxels, regions, {}, 1);
  Decks floors =
      find_floors(scratch, find_decks(scratch, voxels, patches, regions, outward, vertical), regions, bodies);
  assign_regions(device, floors, regions, bodies, outward, vertical, space_of);
  floors = keep_walled_floors(scratch, floors, voxels, regions, space_of);
  assign_regions(device, floors, regions, bodies, outward, vertical, space_of);
  const u32 capacity = floors.list.count();
  const auto deck = arena.make<u32>(capacity);
  device.for_each(capacity, [=] ROOMCUT_KERNEL(u32 s) {
    if (s == 0) count.set(0, greatest(floors.count[0], 1U));
    deck.set(s, floors.count[0] > 1 && s < floors.count[0] ? floors.list[s].region : kNone);
  });
  return {space_of,
          count,
          capacity,
          deck,
          find_verticals(arena, voxels, regions, space_of, capacity),
          find_slabs(arena, floors, voxels, regions, vertical)};
}

}  // namespace roomcut::ROOMCUT_TARGET
