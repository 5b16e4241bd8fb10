#pragma once

#include "kernels/planes/shell.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The patches and all that is known of them once they are assigned to surfaces.
struct Scene {
  Voxels voxels;
  Patches patches;
  Adjacency adjacency;
  Regions regions;
  Outward outward;
  Spaces spaces;
  Shell shell;
  View<u32> surface;  ///< of each patch, or kNone
};

/// Whether two near-parallel patches, `offset` apart, are two layers, such as a board on a door.
ROOMCUT_HD inline bool is_step(Vec3 normal_a, Vec3 normal_b, Vec3 offset) {
  constexpr float kStepDeg = 30.F;
  constexpr float kStepM = 0.025F;
  return dot(normal_a, normal_b) > cos_deg(kStepDeg) &&
         fabsf(dot(offset, unit(normal_a + normal_b))) > kStepM;
}

/// How surely the region is a top that carries what lies `to_other` from it, 0 to 1. A top is larger than a
/// chair's seat, which carries the chair's own back.
ROOMCUT_KERNEL inline float carrying(const Scene& scene, u32 region, Vec3 to_other) {
  constexpr float kTopM2 = 0.4F;
  constexpr float kTopDeg = 18.F;
  const Vec3 normal = scene.outward.of_region[region];
  return normal.z > cos_deg(kTopDeg) && dot(to_other, normal) > 0
             ? ramp(scene.voxels.area_m2(scene.regions.voxels[region]), kTopM2 / 2, kTopM2)
             : 0;
}

/// How two patches meet.
enum class Joint : u8 {
  kApart,       ///< on different surfaces, or one on a surface and one not
  kSameColor,   ///< on one surface
  kOtherColor,  ///< likewise
  kCoplanar,    ///< off the surfaces, in one region
  kConvex,
  kConcave,
  kResting,  ///< one stands on the other, which is part of a top such as a table's
};

/// The joint of each edge. The published rules know neither kCoplanar nor kResting.
View<Joint> classify_edges(Arena& arena, const Scene& scene, const SegmentOptions& options);

constexpr u32 kBorderSteps = 16;
/// A border of the adjacency, closed by `share`, 0 to 1, in sixteenths of a voxel pair.
ROOMCUT_HD inline Border weighed(Border border, float share) {
  return {border.length * kBorderSteps, border.length * static_cast<u32>(round_to_int(share * kBorderSteps))};
}
/// Each border, closed by `share(edge)`.
template <class Share>
Span<Border> weigh_borders(Arena& arena, const Adjacency& adjacency, Share share) {
  const auto borders = arena.make<Border>(adjacency.count());
  arena.device().for_each(adjacency.count(), [=]
                          ROOMCUT_KERNEL(u32 e) { borders.set(e, weighed(adjacency.border[e], share(e))); });
  return borders;
}

}  // namespace roomcut::ROOMCUT_TARGET
