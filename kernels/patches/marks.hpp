// What each cell of the walls' elevation shows: an edge, a fold, or nothing.
#pragma once

#include "kernels/patches/elevation.hpp"

namespace roomcut::ROOMCUT_TARGET {

enum Cue : u8 { kRelief, kColor, kCues };

/// For each column, a mask of its rows for each kind of mark.
struct WallMarks {
  /// The sides are those of a fitting that the cell could be, and there are four for each cue.
  enum Kind : u8 { kSeen, kSeenAcross, kSeenUpward, kFolded, kLeft, kRight, kBottom, kTop };
  static constexpr u32 kKinds = kLeft + 4 * kCues;

  View<u64> masks;

  ROOMCUT_HD i32 columns() const { return static_cast<i32>(masks.size() / kKinds); }
  ROOMCUT_KERNEL u64 rows(i32 column, Kind kind, Cue cue = kRelief) const {
    return masks[static_cast<std::size_t>(column) * kKinds + kind + 4 * cue];
  }
  ROOMCUT_HD WallMarks of(const Facade& facade) const {
    return {masks.slice(std::size_t{facade.first_column} * kKinds,
                        static_cast<std::size_t>(facade.columns) * kKinds)};
  }
};

/// Marks the columns in use, with the edges of the first `cues` cues. A cell is seen across if those to its
/// left and right are seen, and upward if those under and over it are.
WallMarks mark_walls(Arena& arena, const Elevation& elevation, u32 cues);

}  // namespace roomcut::ROOMCUT_TARGET
