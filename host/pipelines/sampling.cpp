#include "host/pipelines/sampling.hpp"

#include "host/pipelines/import.hpp"
#include "kernels/voxels/normals.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A crease has about 0.1.
constexpr float kFlatCurvature = 0.03F;
constexpr u32 kLeastNeighbours = 3;

}  // namespace

double measure_spacing_m(Device& device, const CloudView& cloud, const Placement& placement) {
  Arena arena(device);
  return survey_points(device, place_points(import_points(arena, cloud), placement, {})).spacing_m *
         placement.shrinkage();
}

Buffer<Vec3d> sample_points(Device& device, const CloudView& cloud, u32 count) {
  Arena arena(device);
  const Points points = import_points(arena, cloud);
  const auto sample = arena.make<Vec3d>(count);
  device.for_each(count, [=] ROOMCUT_KERNEL(u32 run) {
    const auto start = [&](u64 r) { return static_cast<u32>(r * points.count / count); };
    sample.set(run, points.position(start(run) + scaled_to(scrambled(run), start(run + 1) - start(run))));
  });
  Buffer<Vec3d> on_host(count);
  fetch(device, sample, on_host.data());
  device.wait();
  return on_host;
}

std::vector<Surfel> find_surfels(Device& device, const CloudView& cloud, double size) {
  Arena arena(device);
  const Points points = import_points(arena, cloud);
  const Voxels voxels = voxelize(arena, points, {.area_m2 = points.count * size * size}, size);
  const Neighbours neighbours = find_neighbours(arena, voxels);
  const auto normals = estimate_normals(arena, voxels, neighbours);
  const auto surfels = arena.make<Surfel>(voxels.count);
  device.for_each(voxels.count, [=] ROOMCUT_KERNEL(u32 v) {
    surfels.set(v, {voxels.position[v], normals[v].curvature < kFlatCurvature ? normals[v].direction : Vec3{},
                    neighbours.ranges.size(v) < kLeastNeighbours});
  });
  return download(device, surfels);
}

}  // namespace roomcut::ROOMCUT_TARGET
