#include "host/pipelines/frame_result.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

Xyz xyz_of(Vec3 a) { return {a.x, a.y, a.z}; }

FrameObject describe(const ObjectSummary& summary, Vec3 up) {
  const auto& extent = summary.extent;
  const auto middle = [&](u32 axis) { return (extent[axis].low + extent[axis].high) / 2; };
  const Vec3 other = cross(up, summary.side);
  const bool side_longer = extent[0].size() >= extent[1].size();
  const Vec3 longer = side_longer ? summary.side : other;
  const OrientedBox box{
      .centre = xyz_of(summary.side * middle(0) + other * middle(1) + up * middle(2)),
      .axes = {xyz_of(longer), xyz_of(cross(up, longer)), xyz_of(up)},
      .size = {extent[side_longer ? 0 : 1].size(), extent[side_longer ? 1 : 0].size(), extent[2].size()}};
  return {.id = static_cast<i32>(summary.id),
          .structure = static_cast<u8>(summary.structure),
          .pixels = summary.pixels,
          .centroid = xyz_of(summary.centroid),
          .box = box,
          .pixel_box = {static_cast<u32>(extent[3].low), static_cast<u32>(extent[4].low),
                        static_cast<u32>(extent[3].high), static_cast<u32>(extent[4].high)}};
}

void list_shapes(const FrameFindings& findings, RgbdResult& result) {
  // Room for the most that there can be, so that a later, busier frame allocates nothing.
  result.objects.reserve(findings.objects.size());
  result.planes.reserve(findings.objects.size());
  result.objects.clear();
  result.planes.clear();
  for (std::size_t i = 0; i < least<std::size_t>(findings.object_total, findings.objects.size()); ++i) {
    const ObjectSummary& summary = findings.objects[i];
    const FrameObject& object = result.objects.emplace_back(describe(summary, findings.stance.up));
    if (result.floor && result.floor->object == object.id) {
      result.planes.push_back(*result.floor);
    } else if (object.structure != kOther) {
      result.planes.push_back(
          {object.id, object.structure, xyz_of(summary.normal), -dot(summary.normal, summary.centroid)});
    }
  }
}

}  // namespace

u32 grid_side(const GridOptions& options) {
  return static_cast<u32>(round_to_int(static_cast<float>(options.range_m / options.cell_m)));
}

void complete_result(const FrameFindings& findings, const RgbdOptions& options, RgbdResult& result) {
  const Stance& stance = findings.stance;
  const CameraPlane floor = stance.floor_known != 0 ? stance.floor : CameraPlane{stance.up, 0};
  result.valid_pixels = findings.valid_pixels;
  result.up = xyz_of(stance.up);
  result.continues = stance.continues != 0;
  result.floor_seen = findings.floor_object != 0;
  result.floor.reset();
  if (stance.floor_known != 0)
    result.floor = {findings.floor_object, kFloor, xyz_of(floor.normal), floor.offset_m};
  list_shapes(findings, result);

  OccupancyGrid& grid = result.grid;
  grid.columns = grid.rows = options.grid ? grid_side(options.grid_options) : 0;
  grid.cell_m = options.grid_options.cell_m;
  grid.origin = xyz_of(floor.normal * -floor.offset_m);
  grid.right = xyz_of(ground_axes(floor.normal).right);
  grid.forward = xyz_of(ground_axes(floor.normal).forward);
}

}  // namespace roomcut::ROOMCUT_TARGET
