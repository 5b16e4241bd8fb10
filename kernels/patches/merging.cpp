#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr float kConcaveContact = 0.4F;
// With so few voxels for each of its border, it is a strip along a crease, however long it is.
constexpr float kStripVoxels = 4.5F;
constexpr u32 kAbsorbingRounds = 8;

struct Fragments : BySize {
  float least_voxels;
  u32 least_patches;

  ROOMCUT_KERNEL float score(Shape heavy, Shape light, Border border) const {
    const auto voxels = static_cast<float>(light.weight);
    const bool strip = voxels < kStripVoxels * in_voxels(border.length) && light.surface == kNone;
    if (heavy.surface != light.surface ||
        (voxels >= least_voxels && light.patches >= least_patches && !strip))
      return 0;
    if (light.weight >= kLeastThingVoxels && only_rests(border)) return 0;
    return (in_voxels(border.length) + in_voxels(border.closed)) / voxels;
  }
};

}  // namespace

View<Border> weigh_contact(Arena& arena, const Adjacency& adjacency, View<Joint> joints) {
  return weigh_borders(arena, adjacency, [=] ROOMCUT_KERNEL(u32 e) {
    return joints[e] == Joint::kResting ? 0.F : joints[e] == Joint::kConcave ? kConcaveContact : 1.F;
  });
}

float voxels_in(const Voxels& voxels, float area_m2) {
  return area_m2 * squared(least(static_cast<float>(voxels.size_m / kRoomVoxelM), 1.F)) / voxels.area_m2(1);
}

void absorb_fragments(Device& device, const Scene& scene, const BySize& sizes, View<Border> contact,
                      float area_m2, float voxels, u32 patches, Span<u32> root) {
  Arena scratch(device);
  contract(scratch, scene.adjacency.link, contact, root, kAbsorbingRounds,
           Fragments{sizes, voxels_in(scene.voxels, area_m2) + voxels, patches});
}

}  // namespace roomcut::ROOMCUT_TARGET
