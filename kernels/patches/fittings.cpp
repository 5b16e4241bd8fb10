#include "kernels/patches/fittings.hpp"

#include "kernels/patches/merging.hpp"
#include "kernels/patches/outlines.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// Sharing a side is no overlap.
ROOMCUT_HD bool overlap(const Rectangle& a, const Rectangle& b) {
  return least(a.right, b.right) - greatest(a.left, b.left) > 1 &&
         least(a.top, b.top) - greatest(a.bottom, b.bottom) > 1;
}

/// For each cell, the column of the rectangle that it is in, of those that no better one overlaps, or kNone.
View<u32> choose_rectangles(Arena& arena, const Elevation& elevation, View<Rectangle> traced) {
  const auto owner = arena.filled<u32>(elevation.cells.size(), kNone);
  arena.device().for_each_group(elevation.columns(), [=] ROOMCUT_KERNEL(Group & group, u32 c) {
    if (elevation.wall[c] == kNone || traced[c].score == 0) return;
    const Facade facade = elevation.facade[elevation.wall[c]];
    const Rectangle own = traced[c];
    const i32 first = greatest(own.left - kMostColumns, 0);
    const i32 better = group.sum(least(own.right, facade.columns) - first, [&](u32 k) {
      const u32 other = facade.first_column + first + k;
      return i32{pack(ordered(traced[other].score), other) > pack(ordered(own.score), c) &&
                 overlap(own, traced[other])};
    });
    if (better != 0) return;
    const i32 rows = own.top - own.bottom + 1;
    group.for_each((own.right - own.left + 1) * rows, [&](i32 k) {
      const u32 cell = facade.cell_at(own.left + k / rows, own.bottom + k % rows);
      if (cell != kNone) owner.atomic_min(cell, c);
    });
  });
  return owner;
}

}  // namespace

View<u32> find_fittings(Arena& arena, const Scene& scene, bool use_color) {
  Device& device = arena.device();
  const auto fitting = arena.filled<u32>(scene.patches.count, kNone);
  Arena scratch(device);
  const Elevation elevation = draw_elevation(scratch, scene);
  const auto traced = trace_outlines(scratch, elevation, use_color);
  const auto owner = choose_rectangles(scratch, elevation, traced);
  device.for_each(fitting.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (scene.surface[p] == kNone) return;
    const Facade& facade = elevation.facade[scene.surface[p]];
    const Vec3 place = facade.place_of(scene.patches.fit[p].centre);
    const u32 cell = facade.cell_at(floor_to_int(place.x), floor_to_int(place.y));
    if (cell == kNone || owner[cell] == kNone) return;
    const Rectangle& rectangle = traced[owner[cell]];
    if (rectangle.run.gap_to({place.x, place.x}) > 0 || rectangle.height.gap_to({place.y, place.y}) > 0)
      return;
    fitting.set(p, owner[cell]);
  });
  const auto first = first_patches(scratch, fitting.count(), traced.count(),
                                   [=] ROOMCUT_KERNEL(u32 p) { return fitting[p]; });
  device.for_each(fitting.count(), [=] ROOMCUT_KERNEL(u32 p) {
    if (fitting[p] != kNone) fitting.set(p, first[fitting[p]]);
  });
  return fitting;
}

}  // namespace roomcut::ROOMCUT_TARGET
