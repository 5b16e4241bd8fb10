// Union-find, contraction, and the clustering of voxels into patches.
#include <algorithm>
#include <map>

#include "kernels/core/union_find.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using Clustering = StageTest;
using Patching = StageTest;

View<Link> upload_links(Arena& arena, const Pairs& pairs) {
  std::vector<Link> links;
  for (const auto& [a, b] : pairs) links.push_back({a, b});
  return arena.upload(links);
}

Pairs chain(u32 nodes) {
  Pairs pairs;
  for (u32 i = 1; i < nodes; ++i) pairs.emplace_back(i - 1, i);
  return pairs;
}

Span<u32> roots_of(Arena& arena, u32 nodes, const Pairs& pairs) {
  const auto links = upload_links(arena, pairs);
  return connected_roots(arena, nodes, links.count(),
                         [=] ROOMCUT_KERNEL(u32 e, UnionFind sets) { sets.join(links[e].a, links[e].b); });
}

TEST_F(Clustering, UnionFindNamesTheComponentsOfABreadthFirstSearch) {
  Random random(1);
  for (const auto& [nodes, edges] : Pairs{{1, 0}, {10, 5}, {5000, 2000}, {5000, 3000}, {3000, 9000}}) {
    const Pairs pairs = random_pairs(random, nodes, edges);
    EXPECT_EQ(get(roots_of(arena, nodes, pairs)), components(nodes, pairs));
  }
  EXPECT_EQ(get(roots_of(arena, 5000, chain(5000))), std::vector<u32>(5000, 0));
}

/// Merges clusters that share a closed border of `least_closed`. Borders only grow, so the order of
/// the merges does not matter.
struct LongBorders {
  using Node = u32;
  struct Shape {
    u32 weight;
  };
  u32 least_closed;

  ROOMCUT_KERNEL static u32 node(u32 i) { return 1 + i % 7; }
  ROOMCUT_KERNEL static Shape shape(u32 sum, u32 /*root*/) { return {sum}; }
  ROOMCUT_KERNEL float score(Shape heavy, Shape light, Border border) const {
    return heavy.weight >= light.weight && border.closed >= least_closed ? static_cast<float>(border.length)
                                                                         : 0;
  }
};

/// Runs that rule one merge at a time, starting from the clusters that `joined` makes.
std::vector<u32> merge_greedily(u32 nodes, const Pairs& pairs, const std::vector<Border>& borders,
                                u32 least_closed, Pairs joined) {
  for (;;) {
    auto root = components(nodes, joined);
    std::map<std::pair<u32, u32>, u32> closed;
    for (u32 e = 0; e < pairs.size(); ++e) {
      const auto [a, b] = pairs[e];
      if (root[a] != root[b]) closed[std::minmax(root[a], root[b])] += borders[e].closed;
    }
    const auto next =
        std::ranges::find_if(closed, [&](const auto& one) { return one.second >= least_closed; });
    if (next == closed.end()) return root;
    joined.push_back(next->first);
  }
}

TEST_F(Clustering, ContractionMergesAndSumsAsASequentialGreedySearchDoes) {
  constexpr u32 kNodes = 80;
  for (u32 seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Pairs pairs = random_pairs(random, kNodes, 100 + 15 * seed);
    const Pairs joined = random_pairs(random, kNodes, seed % 2 * 20);
    std::vector<Border> borders(pairs.size());
    for (Border& border : borders) border = {10 + random.below(100), random.below(10)};
    const u32 least_closed = 8 + seed % 3;

    const auto root = roots_of(arena, kNodes, joined);
    const auto sums = get(contract(arena, upload_links(arena, pairs), arena.upload(borders), root, kNodes,
                                   LongBorders{least_closed}));
    const auto found = get(root);
    const auto expected = merge_greedily(kNodes, pairs, borders, least_closed, joined);
    EXPECT_TRUE(refines(found, expected) && refines(expected, found)) << "seed " << seed;
    EXPECT_EQ(compose(found, found), found);
    std::map<u32, u32> weights;
    for (u32 i = 0; i < kNodes; ++i) weights[found[i]] += 1 + i % 7;
    for (const auto& [cluster, weight] : weights) EXPECT_EQ(sums[cluster], weight);
  }
}

/// Every edge would do, and the longest is the most promising.
struct Hasty : LongBorders {
  static constexpr u32 kHastyRounds = 1;

  ROOMCUT_KERNEL static float promise(Border border) { return static_cast<float>(border.length); }
  ROOMCUT_KERNEL static float score(Shape /*heavy*/, Shape /*light*/, Border border) {
    return static_cast<float>(border.closed);
  }
};

TEST_F(Clustering, AHastyRoundAsksOnlyAboutEachClustersMostPromisingEdge) {
  // 0 would score best with 5, and 1 is refused by its favourite, 3.
  const auto links = upload_links(arena, {{0, 5}, {0, 6}, {1, 3}, {1, 4}});
  const auto borders = arena.upload(std::vector<Border>{{1, 9}, {5, 1}, {5, 0}, {1, 9}});
  const auto after = [&](u32 rounds) {
    const auto root = make_indices(arena, 7);
    contract(arena, links, borders, root, rounds, Hasty{});
    return get(root);
  };
  EXPECT_EQ(after(1), (std::vector<u32>{6, 1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(after(2), (std::vector<u32>{6, 4, 2, 3, 4, 6, 6}));
}

TEST_F(Clustering, AChainWithRisingScoresContractsInFewRounds) {
  constexpr u32 kNodes = 2000;
  std::vector<Border> borders(kNodes - 1);
  for (u32 e = 0; e < borders.size(); ++e) borders[e] = {kNodes + e, 1};
  const auto root = make_indices(arena, kNodes);
  contract(arena, upload_links(arena, chain(kNodes)), arena.upload(borders), root, 60, LongBorders{1});
  EXPECT_EQ(count_distinct(get(root)), 1U);
}

TEST_F(Clustering, TheHeavierClusterKeepsItsRoot) {
  const auto root = make_indices(arena, 8);
  contract(arena, upload_links(arena, {{0, 1}, {6, 7}}), arena.filled<Border>(2, {1, 1}), root, 2,
           LongBorders{1});
  EXPECT_EQ(get(root), (std::vector<u32>{1, 1, 2, 3, 4, 5, 6, 6}));
}

Cloud cluttered_corner() {
  Cloud cloud;
  cloud.add_block({}, {1, 0.8, 0.6});
  cloud.add_ball({1.2, 0.4, 0.3}, 0.25);
  Random random(3);
  for (int i = 0; i < 300; ++i) cloud.add_point(random.in_cube(0.5));
  for (Color& color : cloud.colors) color = Triple<u32>{random.below(256), random.below(99), 7}.as<u8>();
  cloud.turn(10, 25);
  return cloud;
}

TEST_F(Patching, EveryVoxelIsInOneConnectedPatch) {
  make_patches(cluttered_corner());
  const auto patch = get(scene.patches.of_voxel);
  ASSERT_EQ(patch.size(), scene.voxels.count);
  EXPECT_EQ(std::ranges::max(patch), scene.patches.count - 1);
  EXPECT_EQ(count_distinct(patch), scene.patches.count);
  Pairs inside = neighbour_pairs();
  std::erase_if(inside, [&](auto pair) { return patch[pair.first] != patch[pair.second]; });
  EXPECT_EQ(count_distinct(components(scene.voxels.count, inside)), scene.patches.count);
}

TEST_F(Patching, PatchesAreAboutASeedWideAndSeldomCrossACrease) {
  Cloud cloud = empty_room();
  cloud.turn(0, 30);
  make_patches(cloud);
  const auto patch = compose(get(scene.patches.of_voxel), get(scene.voxels.of_point));
  std::vector<std::vector<u32>> votes(scene.patches.count, std::vector<u32>(kRoomFaces));
  for (u32 i = 0; i < cloud.size(); ++i) ++votes[patch[i]][cloud.face[i]];
  double on_own_face = 0;
  for (const auto& of_patch : votes) on_own_face += std::ranges::max(of_patch);
  EXPECT_GT(on_own_face / cloud.size(), 0.95);
  const double seed_cells = cloud.size() / std::pow(kVoxelPerSpacing * kPatchVoxels, 2);
  EXPECT_GT(scene.patches.count, seed_cells / 2);
  EXPECT_LT(scene.patches.count, seed_cells * 3);
}

TEST_F(Patching, APatchIsMeasuredByTheMeansOfItsVoxels) {
  make_patches(cluttered_corner());
  struct Sum {
    u32 voxels, points;
    Vec3 position, color;
  };
  std::vector<Sum> sums(scene.patches.count);
  const auto patch = get(scene.patches.of_voxel);
  const auto position = get(scene.voxels.position);
  const auto color = get(scene.voxels.color);
  for (u32 v = 0; v < patch.size(); ++v) {
    Sum& sum = sums[patch[v]];
    sum = {sum.voxels + 1, 0, sum.position + position[v], sum.color + color[v].as<float>()};
  }
  for (const u32 v : get(scene.voxels.of_point)) ++sums[patch[v]].points;

  const auto moments = get(scene.patches.moments);
  const auto fit = get(scene.patches.fit);
  const auto mean_color = get(scene.patches.color);
  const auto counted = get(scene.patches.points);
  for (u32 p = 0; p < sums.size(); ++p) {
    const float share = 1 / static_cast<float>(sums[p].voxels);
    EXPECT_EQ(moments[p].count, sums[p].voxels);
    EXPECT_EQ(counted[p], sums[p].points);
    EXPECT_LT(length(fit[p].centre - sums[p].position * share), 3e-4);
    EXPECT_LT(length(mean_color[p] - sums[p].color * share), 1e-3);
  }
}

class Linking : public StageTest {
 protected:
  void expect_links_by_counting() {
    const auto patch = get(scene.patches.of_voxel);
    std::map<std::pair<u32, u32>, u32> lengths;
    for (const auto& [v, w] : neighbour_pairs()) {
      if (patch[v] < patch[w]) ++lengths[{patch[v], patch[w]}];
    }
    const auto links = get(scene.adjacency.link);
    const auto borders = get(scene.adjacency.border);
    ASSERT_EQ(links.size(), lengths.size());
    std::vector<std::vector<u32>> ends(scene.patches.count);
    u32 e = 0;
    for (const auto& [pair, expected] : lengths) {
      ASSERT_TRUE(links[e].a == pair.first && links[e].b == pair.second) << e;
      ASSERT_TRUE(borders[e].length == expected && borders[e].closed == expected) << e;
      ends[pair.first].push_back(2 * e);
      ends[pair.second].push_back(2 * e++ + 1);
    }
    const auto starts = get(scene.adjacency.ends.ranges.starts);
    const auto members = get(scene.adjacency.ends.members);
    for (u32 p = 0; p < ends.size(); ++p)
      ASSERT_EQ(std::vector(members.begin() + starts[p], members.begin() + starts[p + 1]), ends[p]);
  }
};

TEST_F(Linking, EdgesCountThePairsOfVoxelsBetweenPatches) {
  make_patches(cluttered_corner());
  expect_links_by_counting();
}

TEST_F(Linking, PatchesWithFarMoreNeighboursThanASurfaceHasLoseNone) {
  constexpr u32 kScattered = 150;
  make_voxels(cluttered_corner().view(), 0.08);
  Random random(4);
  std::vector<u32> patch(scene.voxels.count);
  for (u32 v = 0; v < patch.size(); ++v) patch[v] = v < kScattered ? v : random.below(kScattered);
  scene.patches = measure_patches(arena, scene.voxels, normals, {kScattered, arena.upload(patch)});
  scene.adjacency = link_patches(arena, neighbours, scene.patches);
  EXPECT_GT(scene.adjacency.count(), 15 * kScattered);
  expect_links_by_counting();
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
