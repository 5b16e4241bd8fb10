// Each kind of thing is found alike: patches that stand out from their object are marked, and a connected
// blob of them is a thing if its size and its rim fit.
#include "kernels/patches/things.hpp"

#include "kernels/core/bounds.hpp"
#include "kernels/core/union_find.hpp"
#include "kernels/patches/color.hpp"
#include "kernels/patches/fittings.hpp"
#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Up to a monitor.
constexpr float kMostThingM2 = 0.6F;
// A top is level, and larger than a chair's seat.
constexpr float kLevelTopDeg = 10.F;
constexpr float kLeastTopM2 = 0.25F;
constexpr float kOverTopM = 0.02F;
// The share of a thing's rim that is on the top. The rest of a piece of furniture runs on down its side.
constexpr float kRimOnTop = 0.75F;
// What is longer or taller is a back or a screen, and then the rest is likely to be arms and shelves.
constexpr float kLongestOnTopM = 0.8F;
// A picture differs in colour, and is proud of its wall nearly all round. A stain or a shadow is not.
constexpr float kProudM = 0.0015F;
constexpr float kProudRim = 0.88F;
constexpr float kLeastPictureM2 = 0.15F;
constexpr float kMostPictureM2 = 1.5F;
constexpr float kLeastRimInRoots = 2.5F;  // of the area; a square has 4
// A door may be darker than its wall, with a sharp rim, which a shadow lacks. It is taller than panelling.
constexpr float kDarker = 0.08F;
constexpr float kSharpRim = 0.35F;
constexpr float kSharpShare = 0.5F;
constexpr float kLeastDoorM2 = 0.5F;
constexpr float kLeastDoorTallM = 1.4F;
constexpr float kWidestDoorM = 2.F;
constexpr float kDoorFill = 0.4F;  // of its box; a frame has less
// What fills shelves is a low row of another hue, which meets a board. The hue changes right there and the
// row is not in the board's plane, or it is only a cast of the light or a stain.
constexpr float kLeastShelvesM = 1.F;
constexpr float kOtherHue = 0.045F;
constexpr float kTallestRowM = 0.4F;
constexpr float kBoardDeg = 35.F;
constexpr float kRimOnBoards = 0.2F;

struct Paint {
  using Word = u64;
  ColorSum color;
  u64 voxels;
};

struct Tally {
  using Word = u32;
  u32 voxels;
  u32 rim, fitting;  ///< the border with the rest of the object, and as much of it as fits a thing
};

/// Connected marked patches of one object, by their first patch.
struct Blobs {
  View<u32> root;
  View<Tally> tallies;
  Bounds sides;  ///< for each, the x, y and z of its patches

  ROOMCUT_KERNEL Vec3 size(u32 blob) const {
    return {sides[3 * blob].size(), sides[3 * blob + 1].size(), sides[3 * blob + 2].size()};
  }
  ROOMCUT_KERNEL bool fits(u32 blob, float share) const {
    return static_cast<float>(tallies[blob].fitting) > share * static_cast<float>(tallies[blob].rim);
  }
};

/// Each patch's first of those that edges which `join(patch, other)` connect it with. Only the few patches
/// that are `marked` are asked.
template <class Marked, class Join>
View<u32> connect_patches(Arena& arena, const Adjacency& adjacency, u32 patches, Marked marked, Join join) {
  return connected_roots(arena, patches, patches, [=] ROOMCUT_KERNEL(u32 p, UnionFind sets) {
    if (!marked(p)) return;
    adjacency.around(p, [&](u32 other, u32) {
      if (other < p && join(p, other)) sets.join(p, other);
    });
  });
}

/// `fits(patch, other)` judges an edge from a blob to the rest of its object.
template <class Marked, class Fits>
Blobs find_blobs(Arena& arena, const Scene& scene, View<u32> object, Marked marked, Fits fits) {
  const auto root = connect_patches(
      arena, scene.adjacency, object.count(), marked,
      [=] ROOMCUT_KERNEL(u32 p, u32 other) { return object[other] == object[p] && marked(other); });
  const auto tallies = arena.filled<Tally>(object.size());
  const Bounds sides = Bounds::make(arena, 3 * object.size());
  arena.device().sum_by(object.count(), tallies, [=] ROOMCUT_KERNEL(u32 p, Adder<Tally> add) {
    if (!marked(p)) return;
    const Vec3 at = scene.patches.fit[p].centre;
    sides.include(3 * root[p], at.x);
    sides.include(3 * root[p] + 1, at.y);
    sides.include(3 * root[p] + 2, at.z);
    Tally own{scene.patches.voxels(p), 0, 0};
    scene.adjacency.around(p, [&](u32 other, u32 e) {
      if (object[other] != object[p] || marked(other)) return;
      own.rim += scene.adjacency.border[e].length;
      if (fits(p, other)) own.fitting += scene.adjacency.border[e].length;
    });
    add(root[p], own);
  });
  return {root, tallies, sides};
}

ROOMCUT_HD bool has_size_of_thing(const Voxels& voxels, u32 count) {
  return count >= kLeastThingVoxels && voxels.area_m2(count) < kMostThingM2;
}

ROOMCUT_KERNEL bool is_loose(const Segments& segments, u32 p) {
  return segments.object[p] != kNone && segments.structure[p] == kOther;
}

// Each of the next four names the things that it finds in `thing`, by their first patches.

void find_on_tops(Device& device, const Scene& scene, const Segments& segments, Span<u32> thing) {
  Arena scratch(device);
  const auto top = scratch.filled<u64>(thing.size());
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 region = scene.regions.of_patch[p];
    if (is_loose(segments, p) && scene.outward.of_region[region].z > cos_deg(kLevelTopDeg) &&
        scene.voxels.area_m2(scene.regions.voxels[region]) > kLeastTopM2)
      top.atomic_max(segments.object[p], pack(scene.regions.voxels[region], region));
  });
  const auto height = scratch.make<float>(thing.size());
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u64 own = is_loose(segments, p) ? top[segments.object[p]] : 0;
    if (own == 0 || scene.regions.of_patch[p] == low_of(own)) return height.set(p, 0);
    height.set(p, dot(scene.patches.fit[p].centre - scene.regions.fit[low_of(own)].centre,
                      scene.outward.of_region[low_of(own)]));
  });
  const Blobs blobs = find_blobs(
      scratch, scene, segments.object, [=] ROOMCUT_KERNEL(u32 p) { return height[p] > kOverTopM; },
      [=] ROOMCUT_KERNEL(u32 /*p*/, u32 other) { return height[other] > -kOverTopM; });

  const auto built_up = scratch.filled<u32>(thing.size());
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (blobs.tallies[p].voxels != 0 && length(blobs.size(p)) > kLongestOnTopM)
      built_up.atomic_or(segments.object[p], 1);
  });
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 blob = blobs.root[p];
    if (has_size_of_thing(scene.voxels, blobs.tallies[blob].voxels) && blobs.fits(blob, kRimOnTop) &&
        built_up[segments.object[p]] == 0)
      thing.set(p, blob);
  });
}

/// A wall's parts are its stretches of one colour, and its root is in the largest. Its returns are no
/// pictures.
void find_pictures(Device& device, const Scene& scene, const Segments& segments, Span<u32> thing) {
  Arena scratch(device);
  const Blobs blobs = find_blobs(
      scratch, scene, segments.object,
      [=] ROOMCUT_KERNEL(u32 p) {
        const u32 wall = segments.object[p];
        return segments.structure[p] == kWall && segments.part[p] != segments.part[wall] &&
               scene.surface[p] == scene.surface[wall];
      },
      [=] ROOMCUT_KERNEL(u32 p, u32 other) {
        const Vec3 normal = scene.outward.of_region[scene.surface[segments.object[p]]];
        return dot(scene.patches.fit[p].centre - scene.patches.fit[other].centre, normal) > kProudM;
      });
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 blob = blobs.root[p];
    const Tally tally = blobs.tallies[blob];
    const float area_m2 = scene.voxels.area_m2(tally.voxels);
    if (area_m2 > kLeastPictureM2 && area_m2 < kMostPictureM2 && blobs.fits(blob, kProudRim) &&
        static_cast<float>(tally.rim) >
            kLeastRimInRoots * kPairsPerVoxel * sqrtf(static_cast<float>(tally.voxels)))
      thing.set(p, blob);
  });
}

/// It needs no straight side, which a warped scan lacks, and overrules what was found within it.
void find_dark_doors(Device& device, const Scene& scene, const Segments& segments, Span<u32> thing) {
  Arena scratch(device);
  const auto color = scene.patches.color;
  const auto walls = scratch.filled<Paint>(thing.size());
  device.sum_by(thing.count(), walls, [=] ROOMCUT_KERNEL(u32 p, Adder<Paint> add) {
    const u32 voxels = scene.patches.voxels(p);
    if (segments.structure[p] == kWall) add(segments.object[p], {ColorSum::of(color[p], voxels), voxels});
  });
  const auto dark = scratch.make<u8>(thing.size());
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (segments.structure[p] != kWall) return dark.set(p, 0);
    const Paint wall = walls[segments.object[p]];
    const Vec3 mean = wall.color.mean(static_cast<u32>(wall.voxels));
    dark.set(p, squared(color[p]) < squared(mean) && contrast_of(mean, color[p]) > kDarker);
  });
  const Blobs blobs = find_blobs(
      scratch, scene, segments.object, [=] ROOMCUT_KERNEL(u32 p) { return dark[p] != 0; },
      [=] ROOMCUT_KERNEL(u32 p, u32 other) { return contrast_of(color[p], color[other]) > kSharpRim; });
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (dark[p] == 0) return;
    const u32 blob = blobs.root[p];
    const Vec3 size = blobs.size(blob);
    const float wide_m = length({size.x, size.y, 0});
    const float area_m2 = scene.voxels.area_m2(blobs.tallies[blob].voxels);
    if (size.z > kLeastDoorTallM && wide_m < kWidestDoorM &&
        area_m2 > greatest(kLeastDoorM2, kDoorFill * wide_m * size.z) && blobs.fits(blob, kSharpShare))
      thing.set(p, blob);
  });
}

/// An object's own colour is that of its largest region.
void find_on_shelves(Device& device, const Scene& scene, const Segments& segments, Span<u32> thing) {
  Arena scratch(device);
  const auto largest = scratch.filled<u64>(thing.size());
  const Bounds heights = Bounds::make(scratch, thing.size());
  const auto colors = scratch.filled<ColorSum>(scene.regions.count);
  device.sum_by(thing.count(), colors, [=] ROOMCUT_KERNEL(u32 p, Adder<ColorSum> add) {
    const u32 region = scene.regions.of_patch[p];
    add(region, ColorSum::of(scene.patches.color[p], scene.patches.voxels(p)));
    if (!is_loose(segments, p) || thing[p] != kNone) return;
    largest.atomic_max(segments.object[p], pack(scene.regions.voxels[region], region));
    heights.include(segments.object[p], scene.patches.fit[p].centre.z);
  });
  const auto foreign = scratch.make<u8>(thing.size());
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (!is_loose(segments, p) || thing[p] != kNone) return foreign.set(p, 0);
    const u32 object = segments.object[p];
    const Vec3 own = colors[low_of(largest[object])].mean(high_of(largest[object]));
    foreign.set(p, heights[object].size() > kLeastShelvesM &&
                       length(hue_of(own) - hue_of(scene.patches.color[p])) > kOtherHue);
  });
  const Blobs blobs = find_blobs(
      scratch, scene, segments.object, [=] ROOMCUT_KERNEL(u32 p) { return foreign[p] != 0; },
      [=] ROOMCUT_KERNEL(u32 p, u32 other) {
        return fabsf(scene.patches.fit[other].normal.z) > cos_deg(kBoardDeg) &&
               scene.regions.of_patch[p] != scene.regions.of_patch[other] &&
               length(hue_of(scene.patches.color[p]) - hue_of(scene.patches.color[other])) > kOtherHue;
      });
  device.for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 blob = blobs.root[p];
    const u32 voxels = blobs.tallies[blob].voxels;
    if (voxels >= 2 * kLeastThingVoxels && has_size_of_thing(scene.voxels, voxels) &&
        blobs.fits(blob, kRimOnBoards) && blobs.size(blob).z < kTallestRowM &&
        blobs.sides[3 * blob + 2].high < heights[segments.object[p]].high)
      thing.set(p, blob);
  });
}

/// Each segment's root once the things have left it: the same one, or else its first patch that stays.
View<u32> roots_without(Arena& arena, View<u32> segment, View<u32> thing) {
  const auto roots = arena.filled<u32>(thing.size(), kNone);
  arena.device().for_each(thing.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 root = segment[p];
    if (root != kNone && thing[p] == kNone) roots.atomic_min(root, thing[root] == kNone ? root : p);
  });
  return roots;
}

}  // namespace

Segments free_things(Arena& arena, const Scene& scene, const Segments& segments, bool use_color) {
  Device& device = arena.device();
  const u32 patches = segments.part.count();
  const auto part = arena.make<u32>(patches);
  const auto object = arena.make<u32>(patches);
  const auto structure = arena.make<u8>(patches);
  Arena scratch(device);
  const auto thing = scratch.filled<u32>(patches, kNone);
  find_on_tops(device, scene, segments, thing);
  if (use_color) {
    find_pictures(device, scene, segments, thing);
    find_on_shelves(device, scene, segments, thing);
  }
  const auto fitting = find_fittings(scratch, scene, use_color);
  device.for_each(patches, [=] ROOMCUT_KERNEL(u32 p) {
    if (fitting[p] != kNone && segments.object[p] != kNone) thing.set(p, fitting[p]);
  });
  if (use_color) find_dark_doors(device, scene, segments, thing);

  // A later thing may have taken the patch that named an earlier one.
  const auto first = first_patches(scratch, patches, patches, [=] ROOMCUT_KERNEL(u32 p) { return thing[p]; });
  const auto piece = connect_patches(
      scratch, scene.adjacency, patches, [=] ROOMCUT_KERNEL(u32 p) { return thing[p] != kNone; },
      [=] ROOMCUT_KERNEL(u32 p, u32 other) {
        return thing[other] == thing[p] && segments.part[other] == segments.part[p];
      });
  const View<u32> part_root = roots_without(scratch, segments.part, thing);
  const View<u32> object_root = roots_without(scratch, segments.object, thing);
  device.for_each(patches, [=] ROOMCUT_KERNEL(u32 p) {
    const bool freed = thing[p] != kNone;
    const bool stray = segments.part[p] == kNone;
    part.set(p, freed ? piece[p] : stray ? kNone : part_root[segments.part[p]]);
    object.set(p, freed ? first[thing[p]] : stray ? kNone : object_root[segments.object[p]]);
    structure.set(p, freed ? u8{kOther} : segments.structure[p]);
  });
  return {part, object, structure};
}

}  // namespace roomcut::ROOMCUT_TARGET
