#include "kernels/patches/merging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr float kConcaveContact = 0.4F;

}  // namespace

Span<Border> weigh_contact(Arena& arena, const Adjacency& adjacency, View<Joint> joints) {
  return weigh_borders(arena, adjacency, [=] ROOMCUT_KERNEL(u32 e) {
    return joints[e] == Joint::kResting ? 0.F : joints[e] == Joint::kConcave ? kConcaveContact : 1.F;
  });
}

float voxels_in(const Voxels& voxels, float area_m2) {
  return area_m2 * squared(least(static_cast<float>(voxels.size_m / kRoomVoxelM), 1.F)) / voxels.area_m2(1);
}

}  // namespace roomcut::ROOMCUT_TARGET
