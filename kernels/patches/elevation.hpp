// Each wall seen from the front, as an architect draws it: a grid of its relief and colour.
#pragma once

#include "kernels/patches/edges.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A column's rows fit in one mask. That is 4.5 m or more, and a taller wall loses its top.
constexpr i32 kMostRows = 64;

/// A wall's grid. Columns are numbered across all walls, and rows from each wall's foot.
struct Facade {
  Vec3 corner;
  Vec3 normal, along, up;  ///< the last two turn metres into cells
  i32 columns, rows;       ///< 0 for what is no wall, or found no room
  u32 first_column, first_cell;

  /// Columns from the wall's first, rows, and metres towards the room.
  ROOMCUT_HD Vec3 place_of(Vec3 point) const {
    return {dot(point - corner, along), dot(point - corner, up), dot(point - corner, normal)};
  }
  ROOMCUT_HD u32 cell_at(i32 x, i32 y) const {
    const bool inside = x >= 0 && x < columns && y >= 0 && y < rows;
    return inside ? first_cell + static_cast<u32>(x * rows + y) : kNone;
  }
};

/// The sums over the wall's voxels in a cell.
struct WallCell {
  using Word = u32;
  static constexpr float kUnitsPerMetre = 8192;

  u32 voxels;
  u32 relief;  ///< towards the room; it wraps below zero
  Triple<u32> channels;

  ROOMCUT_HD float relief_m() const {
    return static_cast<float>(static_cast<i32>(relief)) / (kUnitsPerMetre * static_cast<float>(voxels));
  }
  ROOMCUT_HD Vec3 color() const { return channels.as<float>() * (1 / static_cast<float>(voxels)); }
};

struct Elevation {
  float cell_m;
  View<Facade> facade;  ///< of each surface
  View<u32> wall;       ///< of each column: its surface, or kNone for one that is not in use
  View<WallCell> cells;
  View<u32> wanted_columns;  ///< one number; no column from it on is in use

  Count columns() const { return {wanted_columns, wall.count()}; }
};

/// Costs no host wait. The cells are at most half as many as the voxels, which is several times what a room
/// needs.
Elevation draw_elevation(Arena& arena, const Scene& scene);

}  // namespace roomcut::ROOMCUT_TARGET
