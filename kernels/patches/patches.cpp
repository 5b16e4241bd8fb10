#include "kernels/patches/patches.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A voxel counts as a disc with this variance, in voxels squared: about that of a square of its size.
constexpr float kDiscVariance = 0.1F;

struct PatchSums {
  using Word = u64;
  Moments moments;
  u64 points;
  Triple<u64> color;
};

}  // namespace

Patches measure_patches(Arena& arena, const Voxels& voxels, View<Normal> normals,
                        const Supervoxels& supervoxels) {
  Device& device = arena.device();
  const u32 count = supervoxels.count;
  Arena scratch(device);
  const auto sums = scratch.filled<PatchSums>(count);
  const float disc_m2 = kDiscVariance * squared(voxels.size_m);
  device.sum_by(voxels.count, sums, [=] ROOMCUT_KERNEL(u32 v, Adder<PatchSums> add) {
    add(supervoxels.of_voxel[v], {Moments::of_disc(voxels.position[v], normals[v].direction, disc_m2),
                                  voxels.points[v], voxels.color[v].as<u64>()});
  });
  const auto moments = arena.make<Moments>(count);
  const auto fit = arena.make<Fit>(count);
  const auto color = arena.make<Vec3>(count);
  const auto points = arena.make<u32>(count);
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 p) {
    const PatchSums& sum = sums[p];
    moments.set(p, sum.moments);
    fit.set(p, sum.moments.fit());
    color.set(p, sum.color.as<float>() * (1 / static_cast<float>(sum.moments.count)));
    points.set(p, static_cast<u32>(sum.points));
  });
  const Groups members =
      group_by(arena, voxels.count, count, [=] ROOMCUT_KERNEL(u32 v) { return supervoxels.of_voxel[v]; });
  return {count, supervoxels.of_voxel, members, moments, fit, color, points};
}

}  // namespace roomcut::ROOMCUT_TARGET
