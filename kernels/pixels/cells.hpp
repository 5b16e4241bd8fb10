// The coarse grid that a frame is cut on: about 160 x 120 cells, whatever the image's size.
#pragma once

#include "kernels/core/contraction.hpp"
#include "kernels/pixels/depth.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A Kinect's depth noise, with a floor for near surfaces.
ROOMCUT_HD constexpr float noise_m(float z) { return 0.002F + 0.0014F * z * z; }

/// It has under 65,536 cells.
struct CellGrid {
  u32 side;  ///< of a cell, in pixels; the last column and row may be narrower
  u32 columns, rows;
  float angle;  ///< that a cell spans, in radians

  static CellGrid over(u32 width, u32 height, float focal);

  ROOMCUT_HD u32 count() const { return columns * rows; }
  /// A larger step in depth between neighbouring cells is an occlusion, or a surface seen edge-on.
  ROOMCUT_HD float jump_m(float z) const { return (3 * angle + 0.004F * z) * z; }
};

/// Visits a cell and then those around it, the nearest first. At the grid's rim some are visited again.
template <class Visit>
ROOMCUT_KERNEL void around(CellGrid grid, Pixel at, const Visit& visit) {
  const auto c = static_cast<u32>(at.index);
  const u32 left = at.column > 0 ? 1 : 0;
  const u32 right = at.column + 1 < grid.columns ? 1 : 0;
  const u32 above = at.row > 0 ? c - grid.columns : c;
  const u32 below = at.row + 1 < grid.rows ? c + grid.columns : c;
  visit(c), visit(c - left), visit(c + right), visit(above), visit(below);
  visit(above - left), visit(above + right), visit(below - left), visit(below + right);
}

/// Some cells that follow each other in a row, and their pixels.
struct CellRun {
  u32 column, row, first_cell, cells;
  u32 side;
  u32 left, top, width, height;  ///< in pixels
};

/// Calls `kernel(group, run)` for runs that cover the grid and are at most `most_pixels` wide.
template <class Kernel>
void for_each_cell_run(Device& device, const DepthImage& image, CellGrid grid, u32 most_pixels,
                       Kernel kernel) {
  const u32 most_cells = most_pixels / grid.side;
  const u32 runs = (grid.columns + most_cells - 1) / most_cells;
  device.for_each_group(runs * grid.rows, [=] ROOMCUT_KERNEL(Group & group, u32 number) {
    const u32 column = number % runs * most_cells;
    const u32 row = number / runs;
    const u32 cells = least(most_cells, grid.columns - column);
    kernel(group, CellRun{column, row, row * grid.columns + column, cells, grid.side, column * grid.side,
                          row * grid.side, least(cells * grid.side, image.width - column * grid.side),
                          least(grid.side, image.height - row * grid.side)});
  });
}

struct PixelCells {
  // The bits of `flags`.
  static constexpr u32 kLinkedRight = 1;
  static constexpr u32 kLinkedDown = 2;

  CellGrid grid;
  View<Vec3> point;   ///< the mean of the surface that most of its pixels show; z = 0 if it has too few
  View<Vec3> normal;  ///< faces the camera
  View<u8> mixed;     ///< whether it spans a jump in depth
  View<u8> flags;

  ROOMCUT_KERNEL bool valid(u32 c) const { return point[c].z > 0; }
};

PixelCells make_cells(Arena& arena, const DepthImage& image);

/// Links between groups of cells, one for each side that two of their cells share.
template <class Side>
struct CellLinks {
  View<Link> links;
  View<Side> sides;
  View<u32> count;
};

/// `group` is kNone for a cell in none. `describe(a, b, linked)` gives the side that two cells share.
template <class Side, class Describe>
CellLinks<Side> link_groups(Arena& arena, const PixelCells& cells, View<u32> group, bool linked_only,
                            Describe describe) {
  const CellGrid grid = cells.grid;
  const auto sides = arena.make<u8>(grid.count());
  for_each_pixel(arena.device(), grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const u32 own = group[at.index];
    const u32 right = at.column + 1 < grid.columns ? group[at.index + 1] : own;
    const u32 down = at.row + 1 < grid.rows ? group[at.index + grid.columns] : own;
    const u32 differing = (right != own && right != kNone ? PixelCells::kLinkedRight : 0) |
                          (down != own && down != kNone ? PixelCells::kLinkedDown : 0);
    const u32 allowed = linked_only ? cells.flags[at.index] : kNone;
    sides.set(at.index, static_cast<u8>(own == kNone ? 0 : differing & allowed));
  });
  const Ranges places =
      lay_out(arena, grid.count(), [=] ROOMCUT_KERNEL(u32 c) { return (sides[c] + 1) / 2; });
  const auto links = arena.make<Link>(std::size_t{2} * grid.count());
  const auto described = arena.make<Side>(links.size());
  arena.device().for_each(grid.count(), [=] ROOMCUT_KERNEL(u32 c) {
    u32 place = places.begin(c);
    for (u32 side = PixelCells::kLinkedRight; side <= PixelCells::kLinkedDown; ++side) {
      if ((sides[c] & side) == 0) continue;
      const u32 other = side == PixelCells::kLinkedRight ? c + 1 : c + grid.columns;
      links.set(place, {least(group[c], group[other]), greatest(group[c], group[other])});
      described.set(place++, describe(c, other, (cells.flags[c] & side) != 0));
    }
  });
  return {links, described, places.total()};
}

}  // namespace roomcut::ROOMCUT_TARGET
