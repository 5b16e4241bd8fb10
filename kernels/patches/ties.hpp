// The regions off the floors, ceilings and walls as a graph, with how firmly each contact ties them.
#pragma once

#include "kernels/patches/color.hpp"
#include "kernels/patches/husk.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The sums over a region's voxels, or over a cluster's.
struct Lump {
  using Word = u64;

  Husk husk;
  ColorSum color;
  u64 on_floor, on_wall;  ///< borders, in pairs of voxels
};

/// Its nodes are numbered as the regions are. Those of floors, ceilings and walls are empty.
struct TieGraph {
  View<u32> node_of_patch;  ///< kNone for a patch that is in none
  View<Lump> lumps;
  View<Link> links;  ///< one for each edge of the adjacency that runs between two nodes
  View<Border> ties;
  GraphSize size;
};

TieGraph tie_regions(Arena& arena, const Scene& scene, bool use_color);

/// A smaller scan than this is likely to be one thing, such as a chair.
constexpr float kLoneThingM2 = 8.F;

}  // namespace roomcut::ROOMCUT_TARGET
