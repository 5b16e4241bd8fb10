#include "kernels/planes/regions.hpp"

#include "kernels/core/union_find.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Two surfaces make one cell if they agree this well, and both lie within this RMS distance of the
// plane that they share: a scanner's noise and warp, and a share of the voxel for rounded creases.
constexpr float kCellDeg = 20.F;
constexpr float kCellRmsM = 0.014F;
constexpr float kCellRmsVoxels = 0.15F;
constexpr u32 kCellRounds = 20;
// Patches that agree this much better join at once, within a cube too small for a bend to add up.
constexpr float kSureDeg = 8.F;
constexpr float kSureShare = 0.3F;
constexpr float kCubeVoxels = 12.F;

// Bounds on S and D for growth. A noise-free plane would take in nothing, and a rough one its furniture.
constexpr float kGrowLeastDeg = 20.F;
constexpr float kGrowMostDeg = 30.F;
constexpr float kGrowLeastM = 0.015F;
constexpr float kGrowMostM = 0.04F;
constexpr u32 kGrowRounds = 16;

struct Sheet {
  Fit fit;
  u32 weight;
  float least_cosine, most_m2;  ///< what it asks of a lighter sheet that would join it
};

/// Above zero if both sheets lie close enough to the plane that suits both.
ROOMCUT_HD float coplanarity(const Sheet& heavy, const Sheet& light) {
  const float cosine = dot(heavy.fit.normal, light.fit.normal);
  if (fabsf(cosine) < heavy.least_cosine) return 0;
  const float share = static_cast<float>(light.weight) / static_cast<float>(heavy.weight + light.weight);
  const Vec3 normal = unit(heavy.fit.normal * (1 - share) + light.fit.normal * (cosine < 0 ? -share : share));
  const Vec3 centre = heavy.fit.centre + (light.fit.centre - heavy.fit.centre) * share;
  return 1 - greatest(heavy.fit.squared_distance_from(centre, normal),
                      light.fit.squared_distance_from(centre, normal)) /
                 heavy.most_m2;
}

/// Without `tests`, one tolerance holds for all. With them, each planar cell brings its own S and D,
/// and a cell that failed takes in nothing.
struct Coplanar {
  using Node = Moments;
  using Shape = Sheet;
  static constexpr float kSlightGrowth = 0.25F;

  View<Moments> moments;
  float cell_m2;
  View<Planarity> tests;  ///< at each cell's root

  ROOMCUT_KERNEL Moments node(u32 patch) const { return moments[patch]; }
  ROOMCUT_KERNEL Sheet shape(const Moments& sum, u32 root) const {
    Sheet sheet{sum.fit(), static_cast<u32>(sum.count), cos_deg(kCellDeg), cell_m2};
    if (tests.empty()) return sheet;
    const Planarity& test = tests[root];
    sheet.least_cosine =
        test.planar ? clamped(test.least_cosine, cos_deg(kGrowMostDeg), cos_deg(kGrowLeastDeg)) : 2;
    sheet.most_m2 = squared(clamped(test.most_distance_m, kGrowLeastM, kGrowMostM));
    return sheet;
  }
  ROOMCUT_KERNEL static float score(const Sheet& heavy, const Sheet& light, Border /*border*/) {
    return coplanarity(heavy, light);
  }
};

Span<u32> join_sure_patches(Arena& arena, const Voxels& voxels, const Patches& patches,
                            const Adjacency& adjacency, float cell_m2) {
  Arena scratch(arena.device());
  const float most_m2 = kSureShare * cell_m2;
  const auto cube = scratch.make<u64>(patches.count);
  arena.device().for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    cube.set(p, cell_key(floor_to_int(patches.fit[p].centre * (1 / (kCubeVoxels * voxels.size_m)))));
  });
  return connected_roots(arena, patches.count, adjacency.count(), [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) {
    const Link link = adjacency.link[e];
    const Fit &a = patches.fit[link.a], &b = patches.fit[link.b];
    if (cube[link.a] == cube[link.b] && fabsf(dot(a.normal, b.normal)) > cos_deg(kSureDeg) &&
        greatest(a.squared_distance_from(b.centre, b.normal), b.squared_distance_from(a.centre, a.normal)) <
            most_m2)
      sets.join(link.a, link.b);
  });
}

/// The voxels of each cluster, at its root, where that has not the size that it had `before`.
Groups gather_voxels(Arena& arena, const Patches& patches, View<u32> root, View<Moments> sums,
                     View<Moments> before) {
  Device& device = arena.device();
  const auto members = arena.make<u32>(patches.of_voxel.size());
  const Ranges ranges = lay_out(arena, patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    return root[p] == p && (before.empty() || before[p].count != sums[p].count) ? sums[p].count : 0;
  });
  Arena scratch(device);
  const auto sorted =
      group_by(scratch, patches.count, patches.count, [=] ROOMCUT_KERNEL(u32 p) { return root[p]; }).members;
  const Ranges places = lay_out(scratch, patches.count, [=] ROOMCUT_KERNEL(u32 i) {
    return ranges.size(root[sorted[i]]) != 0 ? patches.members.ranges.size(sorted[i]) : 0;
  });
  device.for_each(patches.count, [=] ROOMCUT_KERNEL(u32 i) {
    for (u32 k = 0, first = places.begin(i), count = places.size(i); k < count; ++k)
      members.set(first + k, patches.members.member(sorted[i], k));
  });
  return {ranges, members};
}

/// What is found of each cluster, at its root.
struct Tested {
  View<Moments> sums;
  View<Fit> fit;
  View<Planarity> planarity;
};

/// It does not test those that are as they were `before`.
Tested test_clusters(Arena& arena, const Voxels& voxels, View<Normal> normals, const Patches& patches,
                     View<u32> root, View<Moments> sums, View<Moments> before = {}) {
  const auto fit = arena.make<Fit>(patches.count);
  arena.device().for_each(patches.count, [=] ROOMCUT_KERNEL(u32 p) {
    if (root[p] == p) fit.set(p, sums[p].fit());
  });
  Arena scratch(arena.device());
  const Groups members = gather_voxels(scratch, patches, root, sums, before);
  return {sums, fit, test_planarity(arena, members, voxels.position, normals, fit)};
}

Regions number_regions(Arena& arena, View<u32> root, const Tested& cells, const Tested& grown) {
  Device& device = arena.device();
  Arena scratch(device);
  const Ranges number = lay_out(scratch, root.count(), [=] ROOMCUT_KERNEL(u32 p) { return root[p] == p; });
  const u32 count = number.download_total(device);
  const auto of_patch = arena.make<u32>(root.size());
  const auto fit = arena.make<Fit>(count);
  const auto sizes = arena.make<u32>(count);
  const auto planarity = arena.make<Planarity>(count);
  device.for_each(root.count(), [=] ROOMCUT_KERNEL(u32 p) {
    const u32 region = number.begin(root[p]);
    of_patch.set(p, region);
    if (root[p] != p) return;
    fit.set(region, grown.fit[p]);
    sizes.set(region, static_cast<u32>(grown.sums[p].count));
    planarity.set(region,
                  grown.sums[p].count == cells.sums[p].count ? cells.planarity[p] : grown.planarity[p]);
  });
  return {count, of_patch, fit, sizes, planarity};
}

}  // namespace

Regions detect_planes(Arena& arena, const Voxels& voxels, View<Normal> normals, const Patches& patches,
                      const Adjacency& adjacency) {
  Arena scratch(arena.device());
  Coplanar rule{patches.moments, squared(kCellRmsM) + squared(kCellRmsVoxels * voxels.size_m), {}};
  const auto root = join_sure_patches(scratch, voxels, patches, adjacency, rule.cell_m2);
  const auto cell_sums = contract(scratch, adjacency.link, adjacency.border, root, kCellRounds, rule);
  const Tested cells = test_clusters(scratch, voxels, normals, patches, root, cell_sums);
  rule.tests = cells.planarity;
  const auto sums = contract(scratch, adjacency.link, adjacency.border, root, kGrowRounds, rule);
  return number_regions(arena, root, cells,
                        test_clusters(scratch, voxels, normals, patches, root, sums, cell_sums));
}

}  // namespace roomcut::ROOMCUT_TARGET
