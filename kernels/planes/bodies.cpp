#include "kernels/planes/bodies.hpp"

#include "kernels/core/union_find.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

constexpr float kRoomM2 = 12.F;
constexpr float kRoomUprightM2 = 3.F;
// More than the pieces of one floor differ.
constexpr float kOffPlaneM = 0.05F;

struct BodySize {
  using Word = u32;
  u32 voxels, upright;
};

}  // namespace

Bodies find_bodies(Arena& arena, const Voxels& voxels, const Adjacency& adjacency, const Regions& regions) {
  const auto standing = arena.filled<i32>(regions.count);
  arena.device().sum_by(adjacency.count(), standing, [=] ROOMCUT_KERNEL(u32 e, Adder<i32> add) {
    const u32 a = regions.of_patch[adjacency.link[e].a];
    const u32 b = regions.of_patch[adjacency.link[e].b];
    if (a == b) return;
    const auto weigh = [&](u32 own, u32 other) {
      const Fit& fit = regions.fit[own];
      const float rise = dot(regions.fit[other].centre - fit.centre, facing(fit.normal, {0, 0, 1}));
      add(own,
          (i32{rise > kOffPlaneM} - i32{rise < -kOffPlaneM}) * static_cast<i32>(adjacency.border[e].length));
    };
    weigh(a, b);
    weigh(b, a);
  });
  const auto root =
      connected_roots(arena, regions.count, adjacency.count(), [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) {
        const u32 a = regions.of_patch[adjacency.link[e].a];
        const u32 b = regions.of_patch[adjacency.link[e].b];
        if (a != b) sets.join(a, b);
      });
  const auto in_room = arena.make<u8>(regions.count);
  Arena scratch(arena.device());
  const auto sizes = scratch.filled<BodySize>(regions.count);
  arena.device().sum_by(regions.count, sizes, [=] ROOMCUT_KERNEL(u32 r, Adder<BodySize> add) {
    add(root[r], {regions.voxels[r], is_upright(regions.fit[r].normal) ? regions.voxels[r] : 0});
  });
  arena.device().for_each(regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    const BodySize size = sizes[root[r]];
    in_room.set(
        r, voxels.area_m2(size.voxels) > kRoomM2 && voxels.area_m2(size.upright) > kRoomUprightM2 ? 1 : 0);
  });
  return {root, in_room, standing};
}

}  // namespace roomcut::ROOMCUT_TARGET
