// A quarter of the cells, laid out for the many passes that ask what lies behind a plane.
#pragma once

#include "kernels/pixels/facets.hpp"
#include "kernels/pixels/tracking.hpp"

namespace roomcut::ROOMCUT_TARGET {

struct Samples {
  View<float> x, y, z;  ///< zero for an invalid cell, which so lies in front of every plane
  View<i32> column;
  View<u32> facet;
  View<u32> was;  ///< its structure in the last frame

  ROOMCUT_HD u32 count() const { return z.count(); }
  ROOMCUT_KERNEL Vec3 point(u32 i) const { return {x[i], y[i], z[i]}; }
  /// How many pass a test. Tests join their terms with `both`, so that the loop has no branch.
  template <class Test>
  ROOMCUT_KERNEL float count_if(Group& group, const Test& test) const {
    return static_cast<float>(group.sum(count(), [&](u32 i) { return test(i) ? 1 : 0; }));
  }
};

/// A point at this depth that is farther behind a plane is no part of it, even on a bent or tilted fit.
ROOMCUT_HD constexpr float clearly_behind_m(float z) { return 0.05F + 0.03F * z; }

inline Samples take_samples(Arena& arena, const PixelCells& cells, const Facets& facets,
                            const Recall& recall) {
  const u32 columns = (cells.grid.columns + 1) / 2;
  const u32 rows = (cells.grid.rows + 1) / 2;
  const u32 size = columns * rows;
  const auto x = arena.make<float>(size);
  const auto y = arena.make<float>(size);
  const auto z = arena.make<float>(size);
  const auto column = arena.make<i32>(size);
  const auto facet = arena.make<u32>(size);
  const auto was = arena.make<u32>(size);
  for_each_pixel(arena.device(), columns, rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 c = 2 * (at.row * cells.grid.columns + at.column);
    x.set(at.index, cells.point[c].x);
    y.set(at.index, cells.point[c].y);
    z.set(at.index, cells.point[c].z);
    column.set(at.index, static_cast<i32>(at.column));
    facet.set(at.index, facets.of_cell[c]);
    was.set(at.index, recall.traces[c].structure);
  });
  return {x, y, z, column, facet, was};
}

}  // namespace roomcut::ROOMCUT_TARGET
