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
  arena.device().for_each(traced.count(), [=] ROOMCUT_KERNEL(u32 c) {
    if (elevation.wall[c] == kNone || traced[c].score == 0) return;
    const Facade facade = elevation.facade[elevation.wall[c]];
    const Rectangle own = traced[c];
    for (i32 x = greatest(own.left - kMostColumns, 0); x < least(own.right, facade.columns); ++x) {
      const u32 other = facade.first_column + static_cast<u32>(x);
      if (pack(ordered(traced[other].score), other) > pack(ordered(own.score), c) &&
          overlap(own, traced[other]))
        return;
    }
    for (i32 x = own.left; x <= own.right; ++x) {
      for (i32 y = own.bottom; y <= own.top; ++y) {
        if (facade.cell_at(x, y) != kNone) owner.atomic_min(facade.cell_at(x, y), c);
      }
    }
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
