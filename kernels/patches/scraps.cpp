#include "kernels/patches/scraps.hpp"

#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A scrap is no larger than a chair's base, and all but free of other objects: four voxels of border at most.
constexpr float kScrapM2 = 0.15F;
constexpr float kMostBorderVoxels = 4.F;
// The gap between patches' centres that a shadow leaves. It is twice as long upward, since a scanner at eye
// height does not see the top of a leg.
constexpr float kGapM = 0.24F;
constexpr float kUpwardStretch = 2.F;
constexpr i32 kCellsInGap = 2;
// A leg, a panel or a pedestal stands on the floor, with this share of it under a level top, which meets the
// floor along less than this itself. The top's plane may be 1 m over its foot.
constexpr float kPropM2 = 2.4F;
constexpr float kUnderTop = 0.4F;
constexpr float kTopDeg = 45.F;
constexpr float kHeldM = 0.5F;
constexpr i32 kCellsToTop = 8;

constexpr u64 kNoOffer = ~u64{0};  // its lower half is kNone

struct Contacts {
  using Word = u32;
  u32 voxels;
  Array<u32, 4> border;  ///< in pairs of voxels, by the Structure on the other side
};

/// Of each object off the surfaces, at its root.
View<Contacts> count_contacts(Arena& arena, const Scene& scene, View<u32> surface, View<u32> object) {
  const auto contacts = arena.filled<Contacts>(object.size());
  arena.device().sum_by(object.count(), contacts, [=] ROOMCUT_KERNEL(u32 p, Adder<Contacts> add) {
    if (surface[object[p]] != kNone) return;
    Contacts own{scene.patches.voxels(p), {}};
    scene.adjacency.around(p, [&](u32 other, u32 e) {
      if (object[other] != object[p])
        own.border[scene.shell.structure_of(surface[object[other]])] += scene.adjacency.border[e].length;
    });
    add(object[p], own);
  });
  return contacts;
}

/// The objects off the surfaces in a coarse grid. Each cell keeps one patch, of the largest object in it.
struct Grid {
  View<Fit> fit;
  View<u32> object;
  View<Contacts> contacts;
  KeyTable cells;
  Span<u64> largest;

  ROOMCUT_KERNEL Vec3 place_of(u32 patch) const { return fit[patch].centre * (kCellsInGap / kGapM); }
  ROOMCUT_KERNEL u64 key_of(u32 patch, Vec3i offset) const {
    return cell_key(floor_to_int(place_of(patch)) + offset);
  }
  /// The patch in a cell near `patch`, if its object is the larger; else kNone.
  ROOMCUT_KERNEL u32 larger_at(u32 patch, Vec3i offset) const {
    const u32 slot = cells.find(key_of(patch, offset));
    return slot != kNone && high_of(largest[slot]) > contacts[object[patch]].voxels ? low_of(largest[slot])
                                                                                    : kNone;
  }
};

Grid make_grid(Arena& arena, const Scene& scene, View<u32> surface, View<u32> object) {
  const KeyTable cells = KeyTable::with_room(arena, object.size());
  const Grid grid{scene.patches.fit, object, count_contacts(arena, scene, surface, object), cells,
                  arena.filled<u64>(cells.slots())};
  arena.device().for_each(object.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 voxels = grid.contacts[object[p]].voxels;
    if (voxels != 0) grid.largest.atomic_max(cells.insert(grid.key_of(p, {})), pack(voxels, p));
  });
  return grid;
}

/// 0, 1, -1, 2, -2 and so on.
ROOMCUT_HD i32 outward_step(i32 i) { return i % 2 == 0 ? -i / 2 : (i + 1) / 2; }

/// The least offer of those within the gap of the patch, or `best` if that is less. Near cells come first, so
/// in a crowd most of the rest need no look.
ROOMCUT_KERNEL u64 nearest_larger(const Grid& grid, u32 patch, u64 best) {
  // Slightly short, so that rounding never hides a cell.
  constexpr float kCellM = 0.99F * kGapM / kCellsInGap;
  const Vec3 inside = grid.place_of(patch) - floor_to_int(grid.place_of(patch)).as<float>();
  const auto gap_to_cell = [](i32 step, float from) {
    const auto low = static_cast<float>(step);
    return greatest(kCellM * greatest(low - from, from - low - 1) - 0.001F, 0.F);
  };
  float reach2 = squared(best == kNoOffer ? kGapM : from_ordered(high_of(best)));
  for (i32 k = 0; k <= 2 * static_cast<i32>(kUpwardStretch * kCellsInGap); ++k) {
    const i32 z = outward_step(k);
    const float z2 = squared(gap_to_cell(z, inside.z) / (z > 0 ? kUpwardStretch : 1));
    for (i32 j = 0; j <= 2 * kCellsInGap && z2 <= reach2; ++j) {
      const float yz2 = z2 + squared(gap_to_cell(outward_step(j), inside.y));
      for (i32 i = 0; i <= 2 * kCellsInGap && yz2 <= reach2; ++i) {
        if (yz2 + squared(gap_to_cell(outward_step(i), inside.x)) > reach2) continue;
        const u32 other = grid.larger_at(patch, {outward_step(i), outward_step(j), z});
        if (other == kNone) continue;
        Vec3 gap = grid.fit[other].centre - grid.fit[patch].centre;
        if (gap.z > 0) gap.z /= kUpwardStretch;
        if (length(gap) >= kGapM) continue;
        best = least(best, pack(ordered(length(gap)), grid.object[other]));
        reach2 = least(reach2, squared(gap));
      }
    }
  }
  return best;
}

// Each of the next two lowers an object's `offer`, which is a gap above the larger object across it.

void offer_to_scraps(Device& device, const Voxels& voxels, const Grid& grid, Span<u64> offer) {
  const float most_voxels = voxels_in(voxels, kScrapM2);
  device.for_each(offer.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const Contacts own = grid.contacts[grid.object[p]];
    if (own.voxels == 0 || static_cast<float>(own.voxels) > most_voxels || own.border[kCeiling] != 0 ||
        static_cast<float>(own.border[kOther]) > kMostBorderVoxels * kPairsPerVoxel)
      return;
    offer.atomic_min(grid.object[p], nearest_larger(grid, p, offer.atomic_load(grid.object[p])));
  });
}

void offer_to_props(Device& device, const Voxels& voxels, const Patches& patches, const Grid& grid,
                    Span<u64> offer) {
  Arena scratch(device);
  const auto covered = scratch.filled<u32>(offer.size());
  const auto top = scratch.filled<u64>(offer.size(), kNoOffer);
  const float most_voxels = kPropM2 / voxels.area_m2(1);
  const float held = kHeldM / voxels.size_m * kPairsPerVoxel;
  device.for_each(offer.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 own = grid.object[p];
    if (grid.contacts[own].border[kFloor] == 0 || static_cast<float>(grid.contacts[own].voxels) > most_voxels)
      return;
    for (i32 z = 0; z <= kCellsToTop; ++z) {
      const u32 other = grid.larger_at(p, {0, 0, z});
      if (other == kNone) continue;
      const float gap = grid.fit[other].centre.z - grid.fit[p].centre.z;
      if (gap < 0 || fabsf(grid.fit[other].normal.z) < cos_deg(kTopDeg)) continue;
      if (static_cast<float>(grid.contacts[grid.object[other]].border[kFloor]) > held) return;
      covered.atomic_sum(own, patches.voxels(p));
      return top.atomic_min(own, pack(ordered(gap), grid.object[other]));
    }
  });
  device.for_each(offer.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (static_cast<float>(covered[p]) > kUnderTop * static_cast<float>(grid.contacts[p].voxels) &&
        from_ordered(high_of(top[p])) < kGapM)
      offer.atomic_min(p, top[p]);
  });
}

}  // namespace

void adopt_scraps(Device& device, const Scene& scene, View<u32> surface, Span<u32> object) {
  Arena scratch(device);
  const Grid grid = make_grid(scratch, scene, surface, object);
  const auto offer = scratch.filled<u64>(object.size(), kNoOffer);
  offer_to_scraps(device, scene.voxels, grid, offer);
  offer_to_props(device, scene.voxels, scene.patches, grid, offer);
  // Each step leads to a larger object, so a chain ends.
  hand_over(device, object, [=] ROOMCUT_KERNEL(u32 root) { return low_of(offer[root]); });
}

}  // namespace roomcut::ROOMCUT_TARGET
