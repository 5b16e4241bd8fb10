#pragma once

#include "kernels/planes/plan.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A plane, with what the rules for floors, ceilings and walls ask of it. Heights are along the
/// vertical of its space, and only that space counts as the scan.
struct Plane {
  u32 region, space;
  Vec3 centre;
  Vec3 normal;   ///< outward
  float upward;  ///< the normal's cosine to the vertical
  float area_m2;
  float level_m;  ///< the centre's height
  Interval height_m;
  Interval run_m;  ///< along `across(normal)`, from the centre

  // Shares of the plane's area:
  float covers;      ///< with something well below it
  float covered;     ///< with something well above it
  float sheltered;   ///< with something over 2 m above it
  float enclosed;    ///< with the plan occupied on both sides, so not on the scan's outline
  float overtopped;  ///< with something higher than the plane a little behind it
  float backed;      ///< with anything but a ceiling a little behind it
  float roofed;      ///< with nothing in front of it that is higher than the plane, and something as high

  float scan_below;  ///< the share of all planes' area that is well below the plane's level
  bool is_deck;      ///< whether its space was found by it
  bool under_floor;  ///< whether it is level, and within a slab's depth under a floor
};

/// The planar regions of some size, in the regions' order. One host wait.
View<Plane> describe_planes(Arena& arena, const Voxels& voxels, const Neighbours& neighbours,
                            const Patches& patches, const Regions& regions, const Outward& outward,
                            const Spaces& spaces);

}  // namespace roomcut::ROOMCUT_TARGET
