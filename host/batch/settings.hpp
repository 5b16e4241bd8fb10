// The one list of SegmentOptions' fields, from which the options and the report are both made.
#pragma once

#include <string>
#include <vector>

#include "roomcut/options.hpp"
#include "roomcut/rgbd.hpp"

namespace roomcut::batch {

/// The names of an enumeration's values, in their order.
inline std::vector<std::string> value_names(Method /*type*/) { return {"graph", "slices"}; }
inline std::vector<std::string> value_names(Rules /*type*/) { return {"default", "paper"}; }
inline std::vector<std::string> value_names(PlaneUse /*type*/) { return {"none", "structural", "all"}; }
inline std::vector<std::string> value_names(Unit /*type*/) { return {kUnitNames.begin(), kUnitNames.end()}; }
inline std::vector<std::string> value_names(Axis /*type*/) { return {kAxisNames.begin(), kAxisNames.end()}; }
inline std::vector<std::string> value_names(DepthEncoding /*type*/) {
  return {"uint16", "float", "sun", "disparity"};
}

template <class Enum>
std::string value_name(Enum value) {
  return value_names(value)[static_cast<std::size_t>(value)];
}

/// Like `for_each_setting`, for the fields that `info` takes too.
template <class Visit>
void for_each_frame_setting(const Visit& visit) {
  visit("unit", &SegmentOptions::unit, "The coordinates' unit; auto measures it");
  visit("up", &SegmentOptions::up, "The axis that points up; auto measures it");
}

/// Calls `visit(name, member, help)` for each field.
template <class Visit>
void for_each_setting(const Visit& visit) {
  using Options = SegmentOptions;
  visit("method", &Options::method, "Find parts by clustering patches, or by linking the profiles of slices");
  for_each_frame_setting(visit);
  visit("min_range", &Options::min_range_m, "Leave out points within this many metres of their scanner");
  visit("max_range", &Options::max_range_m, "Leave out points farther from it; 0 sets no limit");
  visit("rules", &Options::rules, "Whose rules find the room's shell and join patches");
  visit("voxel_m", &Options::voxel_m, "The voxel size; 0 follows the scan's spacing");
  visit("patch_m", &Options::patch_m, "The distance between supervoxel seeds; 0 follows the voxel");
  visit("plane_noise_m", &Options::plane_noise_m, "A patch over twice this from a plane does not lie in it");
  visit("convexity_deg", &Options::convexity_deg, "A concave bend under this still counts as convex");
  visit("color_difference", &Options::color_difference, "The RGB distance that cuts a plane's patches apart");
  visit("planes", &Options::planes, "Which planes patches may be assigned to");
  visit("use_color", &Options::use_color, "Use the scan's colour");
  visit("refine", &Options::refine, "Merge small parts, and leave strays unlabelled");
  visit("min_patches", &Options::min_patches, "Refinement merges a part with fewer patches");
  visit("min_points", &Options::min_points, "Refinement drops an object with fewer points");
  visit("slice_spacings", &Options::slice_spacings, "Slices: their thickness, in point spacings");
  visit("profile_difference", &Options::profile_difference,
        "Slices: profiles that differ by more stay apart");
  visit("shape_weight", &Options::shape_weight,
        "Slices: the weight of shape, beside scale, in that difference");
  visit("reslice", &Options::reslice, "Slices: try other angles where a component forks");
}

/// The same for the grid of an RGB-D frame.
template <class Visit>
void for_each_grid_setting(const Visit& visit) {
  visit("grid_cell_m", &GridOptions::cell_m, "The side of the grid's cells");
  visit("grid_range_m", &GridOptions::range_m,
        "How far ahead the grid reaches, and twice how far to each side");
  visit("grid_step_m", &GridOptions::step_m, "What is lower than this is no obstacle");
  visit("grid_clearance_m", &GridOptions::clearance_m, "Nor is what is higher than this");
}

}  // namespace roomcut::batch
