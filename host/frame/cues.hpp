// What tells a room that stands upright, in the right unit, from one that does not.
#pragma once

#include "host/frame/profiles.hpp"

namespace roomcut {

/// Most run from 0 to 1.
enum Cue : u8 {
  kBareGround,  ///< the floor covers little of the scan
  kBeneath,     ///< something lies just under the floor
  kDeep,        ///< much lies well under it
  kCloseBy,     ///< another plane is near it, as doors, boards and pillars are to a wall
  kSmall,       ///< the scan has less surface than a room
  kTowering,    ///< it is higher than a church
  kOpen,        ///< there is no ceiling
  kOpenLow,     ///< and the scan ends below the chest
  kOpenHigh,    ///< or beyond the reach of a scanner in the hand
  kCeilingCover,
  kCeilingLead,  ///< the ceiling is less hidden than the floor; from -1
  kLowCeiling,
  kHighCeiling,  ///< over 3 m
  kHallCeiling,  ///< over 5 m
  kHanging,      ///< content lies just under the ceiling
  kTable,        ///< a level surface is at a table's height
  kTables,       ///< likewise, in a room so full that it can hardly be the front of one wardrobe
  kBroadShelf,   ///< a level surface is nearly as large as the floor, so another storey's
  kLowContent,   ///< more content is in the lowest two fifths than in the highest; from -1
  kTurned,       ///< what is askew is upright
  kTallContent,  ///< the content's median height is above the head
  kFlatContent,  ///< or under the knee
  kCueCount,
};
using Cues = std::array<float, kCueCount>;

/// For the storey that a sheet would be the floor of. Those of the ceiling and the content are averaged
/// with the storeys above.
Cues read_cues(const StepProfile& profile, std::size_t floor_sheet, float step_m);

}  // namespace roomcut
