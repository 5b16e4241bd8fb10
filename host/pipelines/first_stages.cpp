#include "host/pipelines/first_stages.hpp"

#include "host/pipelines/import.hpp"
#include "host/pipelines/resolution.hpp"

namespace roomcut::ROOMCUT_TARGET {

FirstStages run_first_stages(Segmentation& job, Until last) {
  Arena& arena = job.arena;
  SegmentOptions& settings = job.report.settings;
  FirstStages made;
  auto& [points, survey, neighbours, normals, scene] = made;

  job.stage("survey", 0);
  points = place_points(import_points(arena, job.cloud), job.placement, settings);
  survey = survey_points(arena.device(), points);
  job.report.spacing_m = survey.spacing_m * job.placement.shrinkage();
  job.stage("voxels", 0.05);
  scene.voxels = voxelize_to_suit(arena, points, survey, settings, job.storage);
  job.report.valid_points = scene.voxels.valid_points;
  job.report.voxels = scene.voxels.count;
  if (last == Until::kVoxels) return made;

  job.stage("neighbours", 0.25);
  neighbours =
      find_neighbours(arena, scene.voxels, settings.rules == Rules::kPaper ? Gaps::kOpen : Gaps::kBridged);
  job.stage("normals", 0.35);
  normals = estimate_normals(arena, scene.voxels, neighbours);
  if (last == Until::kNormals) return made;

  job.stage("patches", 0.4);
  const Supervoxels supervoxels =
      grow_supervoxels(arena, scene.voxels, neighbours, normals, static_cast<float>(settings.patch_m));
  scene.patches = measure_patches(arena, scene.voxels, normals, supervoxels);
  job.report.patches = scene.patches.count;
  job.stage("adjacency", 0.5);
  scene.adjacency = link_patches(arena, neighbours, scene.patches);
  if (last == Until::kAdjacency) return made;

  job.stage("planes", 0.55);
  scene.regions = detect_planes(arena, scene.voxels, normals, scene.patches, scene.adjacency);
  return made;
}

}  // namespace roomcut::ROOMCUT_TARGET
