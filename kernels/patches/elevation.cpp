#include "kernels/patches/elevation.hpp"

#include "kernels/core/bounds.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// With a few voxels in each, few cells are empty and their noise averages out.
constexpr float kCellVoxels = 2.F;
constexpr float kLeastCellM = 0.07F;
// A lower or shorter wall has no room for anything on it.
constexpr i32 kLeastCells = 8;
constexpr u32 kSpareCells = 4096;

/// Each wall's axes, about a point of it, which `corner` holds for now.
Span<Facade> face_walls(Arena& arena, const Scene& scene, float cell_m) {
  const auto facade = arena.make<Facade>(scene.regions.count);
  Arena scratch(arena.device());
  const LargestRegions largest =
      find_largest(scratch, scene.regions, scene.shell, kWall, scene.shell.surface, scene.regions.count);
  arena.device().for_each(scene.regions.count, [=] ROOMCUT_KERNEL(u32 s) {
    const u32 r = largest[s];
    if (r == kNone) return facade.set(s, {});
    const Vec3 normal = scene.outward.of_region[r];
    const Vec3 along = unit(cross(scene.spaces.vertical[scene.spaces.of_region[r]], normal));
    facade.set(s, {scene.regions.fit[r].centre, normal, along * (1 / cell_m),
                   cross(normal, along) * (1 / cell_m), 0, 0, 0, 0});
  });
  return facade;
}

}  // namespace

Elevation draw_elevation(Arena& arena, const Scene& scene) {
  Device& device = arena.device();
  const u32 surfaces = scene.regions.count;
  const float cell_m = greatest(kLeastCellM, kCellVoxels * scene.voxels.size_m);
  const auto facade = face_walls(arena, scene, cell_m);
  const auto cells = arena.filled<WallCell>(scene.voxels.count / 2 + kSpareCells);
  const auto wall = arena.filled<u32>(cells.size() / kLeastCells, kNone);

  Arena scratch(device);
  const Bounds runs = Bounds::make(scratch, surfaces);
  const Bounds heights = Bounds::make(scratch, surfaces);
  device.for_each(scene.patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    const u32 s = scene.surface[p];
    if (scene.shell.structure_of(s) != kWall) return;
    const Vec3 place = facade[s].place_of(scene.patches.fit[p].centre);
    runs.include(s, place.x);
    heights.include(s, place.y);
  });
  // A patch reaches about a cell beyond its centre.
  const auto grid_of = [=] ROOMCUT_KERNEL(u32 s) {
    const i32 columns = floor_to_int(runs[s].size()) + 2;
    const i32 rows = least(floor_to_int(heights[s].size()) + 2, i32{kMostRows});
    const bool fits = least(columns, rows) >= kLeastCells && i64{columns} * rows <= i64{cells.count()};
    return fits ? Vec3i{columns, rows, columns * rows} : Vec3i{};
  };
  const Ranges columns = lay_out(arena, surfaces, [=] ROOMCUT_KERNEL(u32 s) { return grid_of(s).x; });
  const Ranges places = lay_out(scratch, surfaces, [=] ROOMCUT_KERNEL(u32 s) { return grid_of(s).z; });
  device.for_each_group(surfaces, [=] ROOMCUT_KERNEL(Group & group, u32 s) {
    if (columns.size(s) == 0 || u64{places.begin(s)} + places.size(s) > cells.count() ||
        columns.end(s) > wall.count())
      return;
    group.once([&] {
      const Facade old = facade[s];
      const Vec3 corner = old.corner + (old.along * (runs[s].low - 0.5F) + old.up * (heights[s].low - 0.5F)) *
                                           squared(cell_m);
      facade.set(s, {corner, old.normal, old.along, old.up, grid_of(s).x, grid_of(s).y, columns.begin(s),
                     places.begin(s)});
    });
    group.for_each(columns.size(s), [&](u32 c) { wall.set(columns.begin(s) + c, s); });
  });

  device.sum_by(scene.voxels.count, cells, [=] ROOMCUT_KERNEL(u32 v, Adder<WallCell> add) {
    const u32 s = scene.surface[scene.patches.of_voxel[v]];
    if (s == kNone || facade[s].columns == 0) return;
    const Vec3 place = facade[s].place_of(scene.voxels.position[v]);
    const u32 cell = facade[s].cell_at(floor_to_int(place.x), floor_to_int(place.y));
    const i32 relief = round_to_int(place.z * WallCell::kUnitsPerMetre);
    if (cell != kNone) add(cell, {1, static_cast<u32>(relief), scene.voxels.color[v].as<u32>()});
  });
  return {cell_m, facade, wall, cells, columns.total()};
}

}  // namespace roomcut::ROOMCUT_TARGET
