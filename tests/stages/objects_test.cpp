// Which regions make one object, and what goes with a wall.
#include <algorithm>
#include <map>

#include "kernels/patches/merging.hpp"
#include "kernels/patches/remnants.hpp"
#include "kernels/patches/ties.hpp"
#include "tests/stages/segmenting.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Objects : public Segmenting {
 protected:
  bool are_one_object(const Cloud& cloud, u32 face, u32 other) {
    make_scene(cloud);
    const auto object = by_point(get(make_segments().object));
    return majority_on(cloud, face, object).value == majority_on(cloud, other, object).value;
  }
};

TEST_F(Objects, EachConvexThingIsOnePartAndOneObjectAndASpeckIsAStray) {
  Furniture f;
  f.cloud.add_point({1, 0.6, 1.7});
  make_scene(f.cloud);
  const Segments segments = make_segments();
  for (const auto& labels : {by_point(get(segments.part)), by_point(get(segments.object))}) {
    std::vector<u32> things{majority_on(f.cloud, f.floor, labels).value, kNone};
    for (const u32 thing : {f.table, f.lump, f.block}) {
      things.push_back(majority_on(f.cloud, thing + kTopFace, labels).value);
      for (u32 side = 0; side < kSides; ++side)
        EXPECT_EQ(majority_on(f.cloud, thing + side, labels).value, things.back()) << thing + side;
    }
    EXPECT_EQ(count_distinct(things), things.size());
    EXPECT_EQ(labels.back(), kNone);
  }
  const Segments raw = make_segments({.refine = false});
  EXPECT_EQ(std::ranges::count(get(raw.object), kNone), 0);
  EXPECT_GE(count_distinct(get(raw.part)), count_distinct(get(segments.part)));
}

TEST_F(Objects, ASillBelongsToItsWallAndADeepShelfDoesNot) {
  for (const double depth_m : {0.16, 0.5}) {
    Cloud cloud{.spacing_m = 0.04};
    cloud.add_room({}, {1.6, 2.4, 2.2});
    const u32 board = cloud.add_sheet({0, 0.6, 1}, {depth_m, 0, 0}, {0, 1.2, 0});
    make_scene(cloud);
    const u8 structure = get(make_segments().structure)
        [majority_on(cloud, board, by_point(get(make_indices(arena, scene.patches.count)))).value];
    EXPECT_EQ(structure, depth_m < 0.3 ? kWall : kOther);
  }
}

TEST_F(Objects, AFinOnAWallAndADoubledLayerAreRemnantsButSolidsPicturesAndColouredFinsAreNot) {
  Cloud cloud{.spacing_m = 0.04};
  const u32 wall = cloud.add_room({}, {2, 3.2, 2.2});
  const u32 fin = cloud.add_sheet({0, 0.5, 1}, {0.36, 0, 0}, {0, 0, 0.36});
  const u32 red_fin = cloud.add_sheet({0, 1.2, 1}, {0.36, 0, 0}, {0, 0, 0.36}, {220, 20, 20});
  const u32 picture = cloud.add_sheet({0.08, 1.6, 1}, {0, 0.36, 0}, {0, 0, 0.36});
  const u32 layer = cloud.add_sheet({1.28, 1.24, 0.595}, {0.28, 0, 0}, {0, 0.32, 0});
  const u32 cabinet = cloud.add_block({0.8, 0.8, 0}, {1.6, 1.6, 0.6});
  const u32 box = cloud.add_block({0.92, 0.92, 0.6}, {1.12, 1.12, 0.8});
  for (u32 i = 0; i < cloud.size(); ++i) {
    const Vec3d at = cloud.points[i];
    if (cloud.face[i] == cabinet + kTopFace && at.x > 1.28 && at.y > 1.24) cloud.face[i] = layer;
  }
  make_scene(cloud);

  // Each face or block starts as an object.
  const auto patch = compose(get(scene.patches.of_voxel), get(scene.voxels.of_point));
  std::vector<std::map<u32, u32>> votes(scene.patches.count);
  for (u32 i = 0; i < cloud.size(); ++i)
    ++votes[patch[i]][cloud.face[i] >= box ? box : least(cloud.face[i], cabinet)];
  std::map<u32, u32> root;
  std::vector<u32> start;
  auto surface = get(scene.surface);
  for (u32 p = 0; p < votes.size(); ++p) {
    const u32 face = std::ranges::max_element(votes[p], {}, [](auto vote) { return vote.second; })->first;
    start.push_back(root.try_emplace(face, p).first->second);
    surface[p] = face < kRoomFaces ? get(scene.shell.surface)[region_on(cloud, face).value] : kNone;
  }
  for (const bool use_color : {true, false}) {
    const auto object = arena.upload(start);
    absorb_remnants(device, scene, arena.upload(surface), use_color, object);
    const auto found = get(object);
    const auto is_wall = [&](u32 face) {
      return found[root.at(face)] != root.at(face) && surface[found[root.at(face)]] != kNone;
    };
    EXPECT_TRUE(is_wall(fin));
    EXPECT_EQ(is_wall(red_fin), !use_color);
    EXPECT_EQ(found[root.at(layer)], root.at(cabinet));
    for (const u32 face : {wall, picture, cabinet, box})
      EXPECT_EQ(found[root.at(face)], root.at(face)) << face;
  }
}

TEST_F(Objects, ANarrowPieceAtAnInnerCornerIsAReturnAndABroadOneIsAWall) {
  for (const bool narrow : {true, false}) {
    Cloud cloud{.spacing_m = 0.03};
    cloud.add_sheet({}, {2, 0, 0}, {0, 2, 0});
    const u32 wall = cloud.add_sheet({}, {0, 2, 0}, {0, 0, 2.2});
    const u32 piece = narrow ? cloud.add_sheet({}, {0, 0, 2.2}, {0.18, 0, 0})
                             : cloud.add_sheet({0, 0, 1.4}, {0, 0, 0.8}, {0.6, 0, 0});
    EXPECT_EQ(are_one_object(cloud, wall, piece), narrow);
    EXPECT_EQ(get(scene.shell.structure)[region_on(cloud, piece).value], kWall);
  }
}

TEST_F(Objects, WhatRisesFromASeatIsItsBackAndWhatRisesFromADeskIsNot) {
  for (const double height_m : {0.4, 0.8}) {
    Cloud cloud{.spacing_m = 0.04};
    cloud.add_room({-0.6, -0.6, 0}, {2.2, 1.5, 2.2});
    const u32 top = cloud.add_block({0, 0, 0}, {1.6, 0.88, height_m}) + kTopFace;
    const u32 back = cloud.add_sheet({0.1, 0.68, height_m}, {1.4, 0, 0}, {0, 0, 0.4});
    EXPECT_EQ(are_one_object(cloud, top, back), height_m < 0.5);
  }
}

TEST_F(Objects, ABoardOnACabinetIsPartOfItAndABoxOfThatAreaAgainstItIsNot) {
  for (const bool solid : {false, true}) {
    Cloud cloud{.spacing_m = 0.04};
    cloud.add_room({-0.6, -0.6, 0}, {1.8, 1.8, 2.2});
    const u32 cabinet = cloud.add_block({0, 0, 0}, {0.6, 1.2, 1.4});
    const u32 thing = solid ? cloud.add_block({0.6, 0.4, 0}, {0.92, 0.72, 0.32}) + kTopFace
                            : cloud.add_sheet({0.6, 0, 0.8}, {0.36, 0, 0}, {0, 1.2, 0});
    EXPECT_EQ(are_one_object(cloud, cabinet + kTopFace, thing), !solid);
  }
}

TEST_F(Objects, TheTieGraphHoldsEachVoxelOffTheShellAndEachContactBetweenItsRegions) {
  const Furniture f;
  make_scene(f.cloud);
  const TieGraph graph = tie_regions(arena, scene, true);
  const auto node = get(graph.node_of_patch);
  std::vector<u64> voxels(scene.regions.count);
  for (const u32 own : compose(node, get(scene.patches.of_voxel))) {
    if (own != kNone) ++voxels[own];
  }
  const auto lumps = get(graph.lumps);
  for (u32 r = 0; r < voxels.size(); ++r) EXPECT_EQ(lumps[r].husk.moments.count, voxels[r]);
  const auto of_point = by_point(node);
  EXPECT_EQ(majority_on(f.cloud, f.floor, of_point).value, kNone);
  EXPECT_GT(lumps.at(majority_on(f.cloud, f.block, of_point).value).on_floor, 0U);
  EXPECT_EQ(lumps.at(majority_on(f.cloud, f.lump, of_point).value).on_floor, 0U);
  const auto contacts = std::ranges::count_if(get(scene.adjacency.link), [&](Link link) {
    return node[link.a] != node[link.b] && node[link.a] != kNone && node[link.b] != kNone;
  });
  EXPECT_EQ(get(graph.size.links).front(), contacts);
}

TEST(Extents, AreTheSidesOfABoxAtAnyTurn) {
  const Vec3 along = unit({1, 2, 3});
  const Vec3 wide = across(along);
  const Vec3 normal = cross(along, wide);
  const Spread spread = Spread::outer(along * 2) + Spread::outer(wide * 0.5F) + Spread::outer(normal * 0.1F);
  const Extent extent = Extent::of({{}, normal, spread * (1.F / 12)});
  EXPECT_NEAR(extent.long_m, 2, 0.01);
  EXPECT_NEAR(extent.wide_m, 0.5, 0.01);
  EXPECT_NEAR(extent.thick_m, 0.1, 0.01);
  EXPECT_EQ(extent.slimness(), 1);
}

TEST_F(Objects, WhatStandsUnderAFloatingTopBelongsToItAndWhatStandsBesideDoesNot) {
  Cloud cloud{.spacing_m = 0.04};
  cloud.add_room({}, {3, 2, 2.2});
  const u32 top = cloud.add_sheet({0.4, 0.5, 0.75}, {1.5, 0, 0}, {0, 1, 0});
  const u32 leg = cloud.add_block({0.5, 0.9, 0}, {0.58, 0.98, 0.52});
  const u32 pedestal = cloud.add_block({1.4, 0.8, 0}, {1.72, 1.2, 0.56});
  const u32 bin = cloud.add_block({2.3, 0.8, 0}, {2.62, 1.2, 0.56});
  make_scene(cloud);
  const auto object = by_point(get(make_segments().object));
  const auto of = [&](u32 face) { return majority_on(cloud, face, object).value; };
  EXPECT_EQ(of(leg), of(top));
  EXPECT_EQ(of(pedestal), of(top));
  EXPECT_NE(of(bin), of(top));
}

TEST_F(Objects, FacesThatMeetAtAnOuterCornerAreTwoObjectsIfTheirHuesDiffer) {
  Cloud cloud{.spacing_m = 0.04};
  cloud.add_room({-0.6, -0.6, 0}, {1.6, 1.6, 2.2});
  const u32 block = cloud.add_block({0, 0, 0}, {0.6, 0.6, 0.6});
  for (u32 i = 0; i < cloud.size(); ++i)
    cloud.colors[i] = cloud.face[i] == block + kTopFace ? Color{200, 20, 20} : Color{20, 20, 200};
  make_scene(cloud);
  for (const bool use_color : {true, false}) {
    const auto object = by_point(get(make_segments({.use_color = use_color}).object));
    EXPECT_EQ(majority_on(cloud, block, object).value != majority_on(cloud, block + kTopFace, object).value,
              use_color);
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
