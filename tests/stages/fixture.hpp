// Runs the stages that come before the one under test.
#pragma once

#include "host/frame/choice.hpp"
#include "host/pipelines/import.hpp"
#include "kernels/patches/edges.hpp"
#include "tests/devices/fixture.hpp"
#include "tests/stages/scenes.hpp"

namespace roomcut::ROOMCUT_TARGET {

using namespace scenes;

class StageTest : public DeviceTest {
 protected:
  /// With the input's own axes and unit, and a core that leaves out far strays.
  Points placed(const CloudView& cloud) {
    const auto cpu = on_cpu::make_backend(1);
    Placement placement = place_scan(*cpu, *cpu, cloud, {.unit = Unit::kMetre, .up = Axis::kZ});
    placement.axes = Placement{}.axes;
    return place_points(import_points(arena, cloud), placement, {});
  }
  void make_voxels(const CloudView& cloud, double size_m) {
    points = placed(cloud);
    scene.voxels = voxelize(arena, points, survey_points(device, points), size_m);
    neighbours = find_neighbours(arena, scene.voxels);
    normals = estimate_normals(arena, scene.voxels, neighbours);
  }
  void make_patches(const Cloud& cloud) {
    make_voxels(cloud.view(), kVoxelPerSpacing * cloud.spacing_m);
    const auto supervoxels =
        grow_supervoxels(arena, scene.voxels, neighbours, normals, kPatchVoxels * scene.voxels.size_m);
    scene.patches = measure_patches(arena, scene.voxels, normals, supervoxels);
    scene.adjacency = link_patches(arena, neighbours, scene.patches);
  }
  void make_regions(const Cloud& cloud) {
    make_patches(cloud);
    scene.regions = detect_planes(arena, scene.voxels, normals, scene.patches, scene.adjacency);
    bodies = find_bodies(arena, scene.voxels, scene.adjacency, scene.regions);
    scene.outward = orient_normals(arena, scene.voxels, scene.patches, scene.adjacency, scene.regions, bodies,
                                   gather_hints(arena, points, scene.voxels, scene.patches, scene.regions));
  }
  void make_shell(const Cloud& cloud, const SegmentOptions& options = {}) {
    make_regions(cloud);
    judge_shell(options);
  }
  void judge_shell(const SegmentOptions& options = {}) {
    scene.spaces = spaces =
        find_spaces(arena, scene.voxels, scene.patches, scene.regions, bodies, scene.outward);
    planes =
        describe_planes(arena, scene.voxels, neighbours, scene.patches, scene.regions, scene.outward, spaces);
    scene.shell = find_room_shell(arena, scene.regions.count, spaces.capacity, planes, options);
  }

  /// Each point's value, given each patch's.
  std::vector<u32> by_point(const std::vector<u32>& of_patch) {
    return compose(compose(of_patch, get(scene.patches.of_voxel)), get(scene.voxels.of_point));
  }
  Majority region_on(const Cloud& cloud, u32 face) {
    return majority_on(cloud, face, by_point(get(scene.regions.of_patch)));
  }
  /// Each voxel with each of its neighbours, as they are listed.
  Pairs neighbour_pairs() {
    const auto starts = get(neighbours.ranges.starts);
    const auto listed = get(neighbours.voxel);
    Pairs pairs;
    for (u32 v = 0; v < scene.voxels.count; ++v) {
      for (u32 i = starts[v]; i < starts[v + 1]; ++i) pairs.emplace_back(v, listed[i]);
    }
    return pairs;
  }

  static constexpr double kVoxelPerSpacing = 1.25;
  static constexpr float kPatchVoxels = 3;

  Points points;
  Neighbours neighbours;
  View<Normal> normals;
  Bodies bodies;
  Spaces spaces;
  View<Plane> planes;
  Scene scene;
};

}  // namespace roomcut::ROOMCUT_TARGET
