#pragma once

#include "kernels/planes/evidence.hpp"
#include "roomcut/labels.hpp"
#include "roomcut/options.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The surfaces that patches may be assigned to. A surface is one floor, ceiling or wall (or, with
/// PlaneUse::kAll, any other plane): one or more regions, named by the first of them.
struct Shell {
  View<u32> surface;   ///< of each region, or kNone
  View<u8> structure;  ///< of each region

  ROOMCUT_KERNEL u8 structure_of(u32 surface_or_none) const {
    return surface_or_none == kNone ? u8{kOther} : structure[surface_or_none];
  }
};

Shell find_room_shell(Arena& arena, u32 regions, u32 spaces, View<Plane> planes,
                      const SegmentOptions& options);

struct LargestRegions {
  View<u64> ranked;

  ROOMCUT_KERNEL u32 operator[](u32 group) const {
    return ranked[group] == 0 ? kNone : low_of(ranked[group]);
  }
};
/// For each group, its largest region of that structure, or kNone. `group_of` is of each region.
LargestRegions find_largest(Arena& arena, const Regions& regions, const Shell& shell, u8 structure,
                            View<u32> group_of, u32 groups);

}  // namespace roomcut::ROOMCUT_TARGET
