#include "host/pipelines/graph_method.hpp"

#include "host/cut/alpha_expansion.hpp"
#include "host/pipelines/first_stages.hpp"
#include "kernels/patches/parts.hpp"
#include "kernels/planes/energy.hpp"

namespace roomcut::ROOMCUT_TARGET {

GraphStages label_by_graph(Segmentation& job) {
  Arena& arena = job.arena;
  Device& device = arena.device();
  const SegmentOptions& settings = job.report.settings;

  auto [points, survey, neighbours, normals, scene] = run_first_stages(job);
  job.stage("orientation", 0.7);
  const Bodies bodies = find_bodies(arena, scene.voxels, scene.adjacency, scene.regions);
  scene.outward = orient_normals(arena, scene.voxels, scene.patches, scene.adjacency, scene.regions, bodies,
                                 gather_hints(arena, points, scene.voxels, scene.patches, scene.regions));
  job.stage("shell", 0.75);
  scene.spaces = find_spaces(arena, scene.voxels, scene.patches, scene.regions, bodies, scene.outward);
  const auto planes = describe_planes(arena, scene.voxels, neighbours, scene.patches, scene.regions,
                                      scene.outward, scene.spaces);
  scene.shell = find_room_shell(arena, scene.regions.count, scene.spaces.capacity, planes, settings);
  job.stage("energy", 0.8);
  const Energy energy =
      build_energy(arena, scene.patches, scene.adjacency, scene.regions, scene.shell, settings);
  const OpenProblem open = settle_patches(arena, energy, scene.adjacency);
  job.stage("cut", 0.82);
  scene.surface = close_problem(device, open, expand_labels(open.nodes, open.edges));
  job.stage("parts", 0.83);
  const auto joints = classify_edges(arena, scene, settings);
  const auto part = cluster_parts(arena, scene, joints, settings);
  if (settings.refine) refine_parts(device, scene, joints, settings, part);
  job.stage("objects", 0.87);
  const Segments segments = group_objects(arena, scene, joints, part, settings);
  Assembly assembly;
  if (settings.rules != Rules::kPaper && settings.refine) {
    job.stage("atoms", 0.88);
    Arena for_contacts(device);
    const LinkedAtoms atoms = find_atoms(arena, for_contacts, scene, neighbours, normals, segments,
                                         settings.use_color && !points.rgb.empty());
    job.stage("assembly", 0.9);
    assembly = assemble_parts(arena, atoms);
  }
  job.stage("labels", 0.95);
  fetch(device, label_points(arena, points, scene, neighbours, segments, assembly, job.labels), &job.counts);

  job.report.undecided_patches = open.nodes.size();
  job.report.planes = planes.size();
  return {points, survey, scene, normals, neighbours, segments, assembly.atoms.count};
}

}  // namespace roomcut::ROOMCUT_TARGET
