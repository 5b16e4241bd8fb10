// What the rules that merge patches into parts, and parts into objects, have in common.
#pragma once

#include "kernels/patches/edges.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A mug has about 20 voxels of 3.5 cm. With fewer, a thing cannot be told from noise.
constexpr u32 kLeastThingVoxels = 16;

struct Size {
  using Word = u32;
  u32 voxels, patches, points;
};

/// A contraction rule, but for its `score`. A cluster is on the surface that its root is on.
struct BySize {
  using Node = Size;
  struct Shape {
    u32 weight;  ///< voxels, unless `weigh_patches`
    u32 patches, points;
    u32 surface;
  };

  Patches patches;
  View<u32> surface;
  bool weigh_patches = false;

  ROOMCUT_KERNEL Size node(u32 patch) const { return {patches.voxels(patch), 1, patches.points[patch]}; }
  ROOMCUT_KERNEL Shape shape(const Size& size, u32 root) const {
    return {weigh_patches ? size.patches : size.voxels, size.patches, size.points, surface[root]};
  }
};

/// A cluster's size along its three axes, as the sides of an evenly filled box.
struct Extent {
  float long_m, wide_m, thick_m;

  ROOMCUT_HD static Extent of(const Fit& fit) {
    const float thin = greatest(fit.spread.along(fit.normal), 0.F);
    const float half = (fit.spread.trace() - thin) / 2;
    const float product = fit.spread.breadth() * fit.spread.trace() - 2 * thin * half;
    const float lead = sqrtf(greatest(squared(half) - product, 0.F));
    return {sqrtf(12 * (half + lead)), sqrtf(12 * greatest(half - lead, 0.F)), sqrtf(12 * thin)};
  }
  /// 0 up to one and a half times as long as wide, and 1 from three times.
  ROOMCUT_HD float slimness() const { return ramp(long_m / greatest(wide_m, 1e-3F), 1.5F, 3.F); }
};

ROOMCUT_HD inline float closed_share(Border border) {
  return static_cast<float>(border.closed) / static_cast<float>(border.length);
}
/// Whether a border ties so little that one side only rests on the other.
ROOMCUT_HD inline bool only_rests(Border border) { return closed_share(border) < 0.15F; }
/// A border's length or closed length, in voxels.
ROOMCUT_HD inline float in_voxels(u32 length) {
  return static_cast<float>(length) / (kBorderSteps * kPairsPerVoxel);
}

/// The first patch of each group, or kNone. `group_of(patch)` is under `groups`, or kNone.
template <class GroupOf>
View<u32> first_patches(Arena& arena, u32 patches, u32 groups, GroupOf group_of) {
  const auto first = arena.filled<u32>(groups, kNone);
  arena.device().for_each(patches, [=] ROOMCUT_KERNEL(u32 p) {
    if (const u32 group = group_of(p); group != kNone) first.atomic_min(group, p);
  });
  return first;
}

/// Moves each object into `taker_of(its root)`, unless that is kNone, and on from there. No chain may loop.
template <class TakerOf>
void hand_over(Device& device, Span<u32> object, TakerOf taker_of) {
  device.for_each(object.count(), [=] ROOMCUT_KERNEL(u32 p) {
    u32 root = object[p];
    while (taker_of(root) != kNone) root = taker_of(root);
    object.set(p, root);
  });
}

/// How firmly each edge ties two things together: fully if convex, less if concave, and not at all
/// where one only rests on the other.
Span<Border> weigh_contact(Arena& arena, const Adjacency& adjacency, View<Joint> joints);

/// The voxels that make up `area_m2` of a room. A small scan has finer voxels, and smaller things.
float voxels_in(const Voxels& voxels, float area_m2);

}  // namespace roomcut::ROOMCUT_TARGET
