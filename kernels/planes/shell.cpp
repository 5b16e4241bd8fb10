#include "kernels/planes/shell.hpp"

#include "kernels/planes/roles.hpp"

namespace roomcut::ROOMCUT_TARGET {

Shell find_room_shell(Arena& arena, u32 regions, u32 spaces, View<Plane> planes,
                      const SegmentOptions& options) {
  const auto surface = arena.filled<u32>(regions, kNone);
  const auto structure = arena.filled<u8>(regions, kOther);
  if (options.planes == PlaneUse::kOff) return {surface, structure};

  Arena scratch(arena.device());
  const Roles roles = options.rules == Rules::kPaper ? judge_planes_as_published(scratch, planes)
                                                     : judge_planes(scratch, planes, spaces);
  const bool all = options.planes == PlaneUse::kAll;
  arena.device().for_each(planes.count(), [=] ROOMCUT_KERNEL(u32 i) {
    if (!all && roles.structure[i] == kOther) return;
    surface.set(planes[i].region, planes[roles.first_piece[i]].region);
    structure.set(planes[i].region, roles.structure[i]);
  });
  return {surface, structure};
}

LargestRegions find_largest(Arena& arena, const Regions& regions, const Shell& shell, u8 structure,
                            View<u32> group_of, u32 groups) {
  const auto ranked = arena.filled<u64>(groups);
  arena.device().for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    if (shell.structure[r] == structure) ranked.atomic_max(group_of[r], pack(regions.voxels[r], r));
  });
  return {ranked};
}

}  // namespace roomcut::ROOMCUT_TARGET
