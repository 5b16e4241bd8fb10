// Runs the stages up to parts and objects.
#pragma once

#include "host/cut/alpha_expansion.hpp"
#include "kernels/patches/objects.hpp"
#include "kernels/patches/parts.hpp"
#include "kernels/planes/energy.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {

class Segmenting : public StageTest {
 protected:
  void make_scene(const Cloud& cloud, const SegmentOptions& options = {}) {
    make_shell(cloud, options);
    const Energy energy =
        build_energy(arena, scene.patches, scene.adjacency, scene.regions, scene.shell, options);
    const OpenProblem open = settle_patches(arena, energy, scene.adjacency);
    scene.surface = close_problem(device, open, expand_labels(open.nodes, open.edges));
  }
  Segments make_segments(const SegmentOptions& options = {}) {
    const auto joints = classify_edges(arena, scene, options);
    const auto part = cluster_parts(arena, scene, joints, options);
    if (options.refine) refine_parts(device, scene, joints, options, part);
    return group_objects(arena, scene, joints, part, options);
  }
};

/// Two blocks that stand apart in a room. The one as large as a table has a third on it.
struct Furniture {
  Cloud cloud{.spacing_m = 0.04};
  u32 floor = cloud.add_room({-0.7, -0.8, 0}, {2.9, 2, 2.2}) + kFloorFace;
  u32 table = cloud.add_block({0, 0, 0}, {1.2, 1.2, 0.5});
  u32 lump = cloud.add_block({0.4, 0.4, 0.5}, {0.84, 0.84, 0.94});
  u32 block = cloud.add_block({1.7, 0.4, 0}, {2.18, 0.88, 0.6});
};

}  // namespace roomcut::ROOMCUT_TARGET
