#pragma once

#include "kernels/patches/point_labels.hpp"
#include "kernels/slices/frame.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// What one object has in one square of one slice.
struct Cell {
  Vec3i place;  ///< the square, and the slice as z
  Vec3 mean;    ///< of its points, in the slicing frame
  Vec3 facing;  ///< the mean of xx, yy and xy of its normals, in the slicing frame
  u32 points;
  u32 object;   ///< as in the labels
  u32 cluster;  ///< the first of the parts that the graph's rules found here

  /// The mean squared cosine between its normals and the vertical.
  ROOMCUT_HD float levelness() const { return 1 - facing.x - facing.y; }
  /// The same for a level direction.
  ROOMCUT_HD float squared_cosine_to(float x, float y) const {
    return greatest(facing.x * x * x + facing.y * y * y + 2 * facing.z * x * y, 0.F);
  }
};

/// The slices of every object but the floors, ceilings and walls, projected onto a grid.
struct Cells {
  static constexpr u32 kPlaceBits = 39;
  static constexpr u32 kAxisMask = (1U << 13) - 1;
  static constexpr u32 kRowCells = 3;  ///< of a cell's neighbours

  u32 count = 0;
  SliceFrame frame{};
  View<Cell> cell;   ///< by object, then slice, then row
  View<Link> links;  ///< the cells of one object that share a face, an edge or a corner
  View<u32> degree;  ///< how many links each cell has

  View<u64> keys;  ///< each cell's, rising; then kRowCells that are above all
  KeyTable table;
  View<u32> in_slot;
  View<u32> slot_of_point;

  /// Places 8192 apart in one object share a cell.
  ROOMCUT_HD static u64 key_of(u32 object, Vec3i place) {
    const auto p = (place + Vec3i{4096, 4096, 4096}).as<u32>();
    return u64{object} << kPlaceBits | u64{p.z & kAxisMask} << 26 | (p.y & kAxisMask) << 13 |
           (p.x & kAxisMask);
  }
  /// The cell of the same object that lies `step` away, or kNone.
  ROOMCUT_KERNEL u32 beside(u32 c, Vec3i step) const {
    return at(table.find(key_of(cell[c].object, cell[c].place + step)));
  }
  /// kNone for a point of a floor, ceiling or wall, and for one with no label.
  ROOMCUT_KERNEL u32 of_point(u32 i) const { return at(slot_of_point[i]); }
  ROOMCUT_KERNEL u32 at(u32 slot) const { return slot == kNone ? kNone : in_slot[slot]; }
};

/// More cells than a scan is likely to have.
double expected_cells(const Voxels& voxels, float grain_m, float slice_spacings);

/// Two host waits; one more each time that the cells prove eight times more than expected.
Cells slice_objects(Arena& arena, const Points& points, const Voxels& voxels, View<Normal> normals,
                    const PointLabels& labels, View<SliceFrame> frame, double expected);

}  // namespace roomcut::ROOMCUT_TARGET
