#include "kernels/patches/remnants.hpp"

#include "kernels/patches/color.hpp"
#include "kernels/patches/husk.hpp"
#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A remnant is no larger than a fragment, and its colour does not change sharply where it meets the rest.
constexpr float kRemnantM2 = 0.2F;
constexpr float kOwnColor = 0.4F;
// A thing that stands on a face, or against it, has its centre in front of that face. What has not is the far
// side of an edge, a recess, or a second layer of the scan.
constexpr float kSunkM = 0.01F;
// A sheet that is seen from one side and does not bulge is no solid. On a wall it is a reveal or a warped
// stretch, unless it hangs flat as a picture does.
constexpr float kOneSided = 0.65F;
constexpr float kSheetBulge = 0.1F;
constexpr float kHungDeg = 25.F;

struct Remnant {
  Vec3 centre, normal;
  bool small, sheet;
};

/// The sums along a remnant's border, in pairs of voxels. They wrap below zero.
struct Fringe {
  using Word = u32;
  static constexpr float kFixedOne = 1024;

  u32 length;
  u32 ahead;   ///< metres by which the remnant's centre is in front of the other side
  u32 facing;  ///< the cosine between the two
  u32 contrast;

  ROOMCUT_HD float mean(u32 sum) const {
    return static_cast<float>(static_cast<i32>(sum)) / (kFixedOne * static_cast<float>(greatest(length, 1U)));
  }
  /// Its length, unless the colour parts the two sides.
  ROOMCUT_HD u32 hold() const { return mean(contrast) < kOwnColor ? length : 0; }
};

/// An object's fringes are at twice its root, with larger objects, and next, with walls.
ROOMCUT_HD u32 fringe_of(u32 root, bool on_wall) { return 2 * root + u32{on_wall}; }

View<Remnant> describe_remnants(Arena& arena, const Voxels& voxels, View<Husk> husks) {
  const auto remnants = arena.make<Remnant>(husks.size());
  const float most_voxels = voxels_in(voxels, kRemnantM2);
  arena.device().for_each(husks.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const auto count = static_cast<float>(husks[p].moments.count);
    if (count == 0 || count > most_voxels) return remnants.set(p, {});
    const Fit fit = husks[p].moments.fit();
    const Vec3 normal = husks[p].mean_normal();
    const bool sheet = length(normal) > kOneSided && husks[p].bulge(fit) < kSheetBulge;
    remnants.set(p, {fit.centre, unit(normal), true, sheet});
  });
  return remnants;
}

/// For each object's root, that of the object which takes it, or kNone.
View<u32> find_takers(Arena& arena, const Scene& scene, View<u32> surface, bool use_color, View<u32> object) {
  Device& device = arena.device();
  const auto taker = arena.filled<u32>(object.size(), kNone);
  Arena scratch(device);
  const auto husks = scratch.filled<Husk>(object.size());
  device.sum_by(object.count(), husks, [=] ROOMCUT_KERNEL(u32 p, Adder<Husk> add) {
    if (surface[object[p]] == kNone) add(object[p], Husk::of(scene, p));
  });
  const auto remnants = describe_remnants(scratch, scene.voxels, husks);

  const auto fringes = scratch.filled<Fringe>(2 * object.size());
  const auto touched = scratch.filled<u64>(fringes.size());
  device.sum_by(object.count(), fringes, [=] ROOMCUT_KERNEL(u32 p, Adder<Fringe> add) {
    const u32 own = object[p];
    if (!remnants[own].small) return;
    scene.adjacency.around(p, [&](u32 other, u32 e) {
      const bool wall = scene.shell.structure_of(surface[object[other]]) == kWall;
      if (!wall && husks[object[other]].moments.count <= husks[own].moments.count) return;
      const u32 pairs = scene.adjacency.border[e].length;
      const auto along = [&](float value) {
        return pairs * static_cast<u32>(round_to_int(value * Fringe::kFixedOne));
      };
      const Vec3 normal = scene.outward.of_patch[other];
      add(fringe_of(own, wall),
          {pairs, along(dot(remnants[own].centre - scene.patches.fit[other].centre, normal)),
           along(dot(remnants[own].normal, normal)),
           use_color ? along(contrast_of(scene.patches.color[p], scene.patches.color[other])) : 0});
      touched.atomic_max(fringe_of(own, wall), pack(pairs, object[other]));
    });
  });
  device.for_each(object.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (!remnants[p].small) return;
    const Fringe thing = fringes[fringe_of(p, false)];
    const Fringe wall = fringes[fringe_of(p, true)];
    const bool of_wall =
        wall.mean(wall.ahead) < 0 || (remnants[p].sheet && wall.mean(wall.facing) < cos_deg(kHungDeg));
    const u32 to_thing = thing.mean(thing.ahead) < kSunkM ? thing.hold() : 0;
    const u32 to_wall = of_wall ? wall.hold() : 0;
    if (to_thing + to_wall != 0) taker.set(p, low_of(touched[fringe_of(p, to_wall > to_thing)]));
  });
  return taker;
}

}  // namespace

void absorb_remnants(Device& device, const Scene& scene, View<u32> surface, bool use_color,
                     Span<u32> object) {
  Arena scratch(device);
  const auto taker = find_takers(scratch, scene, surface, use_color, object);
  // Each step leads to a larger object or to a wall, so a chain ends.
  hand_over(device, object, [=] ROOMCUT_KERNEL(u32 root) { return taker[root]; });
}

}  // namespace roomcut::ROOMCUT_TARGET
