#include "kernels/patches/ties.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// How firmly an edge ties, from 0 to 1. An outer corner is one thing's own, while an inner one is as often
// where two things meet. The turns are differences of unit normals along the edge: 1.4 is a right angle.
constexpr float kInnerCornerTie = 0.33F;
constexpr float kSmoothTie = 0.75F;
constexpr float kInnerTurn = 0.8F;
constexpr float kOuterTurn = 0.6F;
// One layer on another ties no more than this. What meets an underside holds it up, and ties no less.
constexpr float kStepTie = 0.65F;
constexpr float kUndersideTie = 0.9F;
constexpr float kUndersideDeg = 37.F;
// A lower top is a seat or a mattress, and what rises from it is its own back.
constexpr float kSeatM = 0.55F;
constexpr float kDeskM = 0.65F;
// A patch on a lone surface has six neighbours. More mean that two surfaces brush past each other, and
// patches that lie over three voxels apart mean a gap. Either takes up to this share off a tie.
constexpr float kCrowdedLoss = 0.55F;
constexpr float kFewNeighbours = 7.F;
constexpr float kManyNeighbours = 12.F;
constexpr float kGapLoss = 0.1F;
constexpr float kNearVoxels = 3.F;
constexpr float kFarVoxels = 4.5F;

ROOMCUT_KERNEL u8 structure_at(const Scene& scene, u32 patch) {
  return scene.shell.structure_of(scene.surface[patch]);
}

/// For each region, how surely it is high enough to be a top on which other things stand.
View<float> weigh_heights(Arena& arena, const Scene& scene) {
  const auto high = arena.make<float>(scene.regions.count);
  Arena scratch(arena.device());
  const LargestRegions floors = find_largest(scratch, scene.regions, scene.shell, kFloor,
                                             scene.spaces.of_region, scene.spaces.capacity);
  arena.device().for_each(scene.regions.count, [=] ROOMCUT_KERNEL(u32 r) {
    const u32 floor = floors[scene.spaces.of_region[r]];
    const Vec3 centre = scene.regions.fit[r].centre;
    high.set(r, floor == kNone ? 1 : ramp(scene.regions.fit[floor].distance(centre), kSeatM, kDeskM));
  });
  return high;
}

ROOMCUT_KERNEL float tie_of(const Scene& scene, View<float> high, Link link, u32 a, u32 b) {
  const Vec3 normal_a = scene.outward.of_region[a];
  const Vec3 normal_b = scene.outward.of_region[b];
  const Vec3 offset = scene.patches.fit[link.a].centre - scene.patches.fit[link.b].centre;
  const float turn = dot(normal_a - normal_b, unit(offset));
  float tie = kSmoothTie + (1 - kSmoothTie) * ramp(turn, 0, kOuterTurn) -
              (kSmoothTie - kInnerCornerTie) * ramp(-turn, 0, kInnerTurn);
  if (is_step(normal_a, normal_b, offset)) tie = least(tie, kStepTie);
  const auto hangs_from = [](Vec3 normal, Vec3 to_other) {
    return -normal.z > cos_deg(kUndersideDeg) && dot(to_other, normal) > 0;
  };
  if (hangs_from(normal_a, -offset) || hangs_from(normal_b, offset)) tie = greatest(tie, kUndersideTie);

  const Ranges ends = scene.adjacency.ends.ranges;
  const float neighbours = static_cast<float>(ends.size(link.a) + ends.size(link.b)) / 2;
  tie *= 1 - kCrowdedLoss * ramp(neighbours, kFewNeighbours, kManyNeighbours);
  tie *= 1 - kGapLoss * ramp(length(offset) / scene.voxels.size_m, kNearVoxels, kFarVoxels);

  // Only a sure top carries anything in a lone thing.
  const float resting = greatest(high[a] * carrying(scene, a, -offset), high[b] * carrying(scene, b, offset));
  return tie * (1 - (scene.voxels.area_m2(scene.voxels.count) < kLoneThingM2 ? floorf(resting) : resting));
}

/// A patch that its floor, ceiling or wall has given up goes with a region beside it.
ROOMCUT_KERNEL u32 node_of(const Scene& scene, u32 patch) {
  const auto own_node = [&](u32 p) {
    const u32 region = scene.regions.of_patch[p];
    return scene.shell.structure[region] == kOther && structure_at(scene, p) == kOther ? region : kNone;
  };
  u32 node = own_node(patch);
  if (node == kNone && structure_at(scene, patch) == kOther)
    scene.adjacency.around(patch, [&](u32 other, u32) { node = least(node, own_node(other)); });
  return node;
}

}  // namespace

TieGraph tie_regions(Arena& arena, const Scene& scene, bool use_color) {
  Device& device = arena.device();
  const auto node = arena.make<u32>(scene.patches.count);
  const auto lumps = arena.filled<Lump>(scene.regions.count);
  device.sum_by(node.count(), lumps, [=] ROOMCUT_KERNEL(u32 p, Adder<Lump> add) {
    node.set(p, node_of(scene, p));
    if (node[p] == kNone) return;
    const u32 voxels = scene.patches.voxels(p);
    Lump own{Husk::of(scene, p), use_color ? ColorSum::of(scene.patches.color[p], voxels) : ColorSum{}, 0, 0};
    scene.adjacency.around(p, [&](u32 other, u32 e) {
      const u8 kind = structure_at(scene, other);
      own.on_floor += kind == kFloor ? scene.adjacency.border[e].length : 0;
      own.on_wall += kind == kWall ? scene.adjacency.border[e].length : 0;
    });
    add(node[p], own);
  });

  const u32 edges = scene.adjacency.count();
  const Ranges between = lay_out(arena, edges, [=] ROOMCUT_KERNEL(u32 e) {
    const Link link = scene.adjacency.link[e];
    return node[link.a] != node[link.b] && greatest(node[link.a], node[link.b]) != kNone;
  });
  const auto links = arena.make<Link>(edges);
  const auto ties = arena.make<Border>(edges);
  Arena scratch(device);
  const auto high = weigh_heights(scratch, scene);
  device.for_each(edges, [=] ROOMCUT_KERNEL(u32 e) {
    if (between.size(e) == 0) return;
    const Link link = scene.adjacency.link[e];
    const u32 a = node[link.a];
    const u32 b = node[link.b];
    links.set(between.begin(e), {least(a, b), greatest(a, b)});
    ties.set(between.begin(e), weighed(scene.adjacency.border[e], tie_of(scene, high, link, a, b)));
  });
  return {node, lumps, links, ties, {{}, between.total()}};
}

}  // namespace roomcut::ROOMCUT_TARGET
