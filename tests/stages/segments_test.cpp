// Joints, parts, their refinement, objects, and the points' labels.
#include <algorithm>
#include <map>

#include "host/cut/alpha_expansion.hpp"
#include "kernels/patches/merging.hpp"
#include "kernels/patches/parts.hpp"
#include "kernels/patches/point_labels.hpp"
#include "kernels/patches/remnants.hpp"
#include "kernels/patches/ties.hpp"
#include "kernels/planes/energy.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Segmenting : public StageTest {
 protected:
  void make_scene(const Cloud& cloud, const SegmentOptions& options = {}) {
    make_shell(cloud, options);
    const Energy energy =
        build_energy(arena, scene.patches, scene.adjacency, scene.regions, scene.shell, options);
    const OpenProblem open = settle_patches(arena, energy, scene.adjacency);
    scene.surface = close_problem(device, open, expand_labels(open.nodes, open.edges));
  }
  Segments make_segments(const SegmentOptions& options = {}) {
    const auto joints = classify_edges(arena, scene, options);
    const auto part = cluster_parts(arena, scene, joints, options);
    if (options.refine) refine_parts(device, scene, joints, options, part);
    return group_objects(arena, scene, joints, part, options);
  }

  bool are_one_object(const Cloud& cloud, u32 face, u32 other) {
    make_scene(cloud);
    const auto object = by_point(get(make_segments().object));
    return majority_on(cloud, face, object).value == majority_on(cloud, other, object).value;
  }

  /// The commonest joint among the edges from patches on one face to patches on the other.
  Joint joint_between(const Cloud& cloud, u32 face, u32 other, const SegmentOptions& options) {
    const auto patch = compose(get(scene.patches.of_voxel), get(scene.voxels.of_point));
    std::vector<std::vector<u32>> on_face(scene.patches.count, std::vector<u32>(cloud.outward.size()));
    for (u32 i = 0; i < cloud.size(); ++i) ++on_face[patch[i]][cloud.face[i]];
    const auto face_of = [&](u32 p) {
      return static_cast<u32>(std::ranges::max_element(on_face[p]) - on_face[p].begin());
    };
    const auto links = get(scene.adjacency.link);
    const auto joints = get(classify_edges(arena, scene, options));
    std::vector<u32> votes(256);
    for (u32 e = 0; e < links.size(); ++e) {
      if (std::minmax(face_of(links[e].a), face_of(links[e].b)) == std::minmax(face, other))
        ++votes[static_cast<u8>(joints[e])];
    }
    EXPECT_GT(std::ranges::max(votes), 0U) << "the faces do not meet";
    return static_cast<Joint>(std::ranges::max_element(votes) - votes.begin());
  }
};

/// Two blocks that stand apart in a room. The one as large as a table has a third on it.
struct Furniture {
  Cloud cloud{.spacing_m = 0.04};
  u32 floor = cloud.add_room({-0.7, -0.8, 0}, {2.9, 2, 2.2}) + kFloorFace;
  u32 table = cloud.add_block({0, 0, 0}, {1.2, 1.2, 0.5});
  u32 lump = cloud.add_block({0.4, 0.4, 0.5}, {0.84, 0.84, 0.94});
  u32 block = cloud.add_block({1.7, 0.4, 0}, {2.18, 0.88, 0.6});
};

TEST_F(Segmenting, JointsTellOuterEdgesFromThingsThatStandOnOthers) {
  const Furniture f;
  make_scene(f.cloud);
  EXPECT_EQ(joint_between(f.cloud, f.floor, f.floor, {}), Joint::kSameColor);
  EXPECT_EQ(joint_between(f.cloud, f.floor, f.block, {}), Joint::kApart);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block, {}), Joint::kCoplanar);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block + kTopFace, {}), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.lump, f.table + kTopFace, {}), Joint::kResting);

  const auto paper = SegmentOptions::paper();
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block, paper), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.block, f.block + kTopFace, paper), Joint::kConvex);
  EXPECT_EQ(joint_between(f.cloud, f.lump, f.table + kTopFace, paper), Joint::kConcave);
}

TEST_F(Segmenting, AnInnerCornerIsConcave) {
  const Cloud cloud = empty_room();
  make_scene(cloud, {.planes = PlaneUse::kOff});
  for (const Rules rules : {Rules::kDefault, Rules::kPaper}) {
    EXPECT_EQ(joint_between(cloud, 0, 2, {.rules = rules}), Joint::kConcave);
    EXPECT_EQ(joint_between(cloud, 0, kTopFace, {.rules = rules}), Joint::kConcave);
  }
}

TEST_F(Segmenting, ColourCutsAFloorIntoPartsOfOneObject) {
  Cloud cloud;
  const u32 red = cloud.add_sheet({}, {1.5, 0, 0}, {0, 1.5, 0}, {200, 0, 0});
  const u32 blue = cloud.add_sheet({1.5, 0, 0}, {1.5, 0, 0}, {0, 1.5, 0}, {0, 0, 200});
  make_scene(cloud);
  EXPECT_EQ(joint_between(cloud, red, blue, {}), Joint::kOtherColor);
  EXPECT_EQ(joint_between(cloud, red, blue, {.use_color = false}), Joint::kSameColor);
  EXPECT_EQ(joint_between(cloud, red, blue, {.color_difference = 300}), Joint::kSameColor);
  const Segments segments = make_segments();
  const auto part = by_point(get(segments.part));
  EXPECT_NE(majority_on(cloud, red, part).value, majority_on(cloud, blue, part).value);
  EXPECT_EQ(count_distinct(get(segments.object)), 1U);
  EXPECT_EQ(count_distinct(get(make_segments({.use_color = false}).part)), 1U);
}

TEST_F(Segmenting, ThePapersPartsAreComponentsAndItsRefinementLeavesNoSmallOne) {
  const auto paper = SegmentOptions::paper();
  make_scene(empty_room(), paper);
  Random random(1);
  const auto links = get(scene.adjacency.link);
  std::vector<Joint> joints(links.size(), Joint::kApart);
  Pairs joined;
  for (u32 e = 0; e < links.size(); ++e) {
    const u32 draw = random.below(14);
    joints[e] = draw == 0   ? Joint::kSameColor
                : draw == 1 ? Joint::kConvex
                : draw < 6  ? Joint::kConcave
                : draw < 10 ? Joint::kOtherColor
                            : Joint::kApart;
    if (draw < 2) joined.emplace_back(links[e].a, links[e].b);
  }
  const auto uploaded = arena.upload(joints);
  const auto part = cluster_parts(arena, scene, uploaded, paper);
  const auto before = get(part);
  EXPECT_EQ(before, components(scene.patches.count, joined));

  refine_parts(device, scene, uploaded, paper, part);
  const auto after = get(part);
  EXPECT_TRUE(refines(before, after));
  std::map<u32, u32> large_parts_in;
  for (u32 p = 0; p < after.size(); ++p) {
    EXPECT_GE(std::ranges::count(after, after[p]), paper.min_patches);
    if (before[p] == p && std::ranges::count(before, p) >= paper.min_patches) {
      EXPECT_EQ(++large_parts_in[after[p]], 1U);
    }
  }
}

TEST_F(Segmenting, EachConvexThingIsOnePartAndOneObjectAndASpeckIsAStray) {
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

/// A room whose wall at x = 0 can be reworked, a rectangle at a time.
struct Decorated {
  Cloud cloud{.spacing_m = 0.04};
  u32 floor = cloud.add_room({}, {1.6, 3.6, 2.5}) + kFloorFace;

  /// Makes a face of the wall's points between two corners, each moved into the room by `relief(y)`.
  template <class Relief>
  u32 rework(Vec3d low, Vec3d high, Color color, const Relief& relief) {
    const auto face = static_cast<u32>(cloud.outward.size());
    cloud.outward.push_back({1, 0, 0});
    for (u32 i = 0; i < cloud.size(); ++i) {
      Vec3d& at = cloud.points[i];
      if (std::abs(at.x) > 1e-6 || at.y < low.y || at.y > high.y || at.z < low.z || at.z > high.z) continue;
      at.x = relief(at.y);
      cloud.colors[i] = color;
      cloud.face[i] = face;
    }
    return face;
  }
};

class Freeing : public Segmenting {
 protected:
  /// Whether one object that is no wall has most of the face and little else.
  bool is_freed(const Cloud& cloud, u32 face, const SegmentOptions& options = {}) {
    const Segments segments = make_segments(options);
    const auto object = by_point(get(segments.object));
    const Majority found = majority_on(cloud, face, object);
    return get(segments.structure)[found.value] == kOther && found.share > 0.7 &&
           std::ranges::count(object, found.value) < std::ranges::count(cloud.face, face) * 4 / 3;
  }
};

TEST_F(Freeing, ABoardIsToldByItsStepAndAFlushDoorByItsColour) {
  Decorated room;
  const u32 board = room.rework({0, 0.4, 1}, {0, 1.7, 1.9}, {}, [](double) { return 0.01; });
  const u32 door = room.rework({0, 2.3, 0}, {0, 3.2, 2}, {120, 70, 30}, [](double) { return 0.; });
  make_scene(room.cloud);
  EXPECT_TRUE(is_freed(room.cloud, board));
  EXPECT_TRUE(is_freed(room.cloud, door));
  EXPECT_TRUE(is_freed(room.cloud, board, {.use_color = false}));
  EXPECT_FALSE(is_freed(room.cloud, door, {.use_color = false}));
}

TEST_F(Freeing, ADarkDoorNeedsNoStraightSideButAShadowAndPanellingStayWall) {
  const auto is_freed_if_dark = [&](const auto& darkness) {
    Decorated room;
    const u32 dark = room.rework({}, {}, {}, [](double) { return 0.; });
    for (u32 i = 0; i < room.cloud.size(); ++i) {
      const Vec3d at = room.cloud.points[i];
      const double share = std::abs(at.x) < 1e-6 ? std::clamp<double>(darkness(at), 0, 1) : 0;
      const auto grey = static_cast<u8>(200 - 140 * share);
      room.cloud.colors[i] = {grey, grey, grey};
      if (share > 0.2) room.cloud.face[i] = dark;
    }
    make_scene(room.cloud);
    return is_freed(room.cloud, dark);
  };
  EXPECT_TRUE(is_freed_if_dark([](Vec3d at) { return std::abs(at.y - 1.5 - at.z / 4) < 0.45 && at.z < 2; }));
  EXPECT_FALSE(is_freed_if_dark([](Vec3d at) { return 1 - at.y / 1.8; }));
  EXPECT_FALSE(is_freed_if_dark([](Vec3d at) { return at.z < 1.6; }));
}

TEST_F(Segmenting, ASillBelongsToItsWallAndADeepShelfDoesNot) {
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

TEST_F(Segmenting, AFinOnAWallAndADoubledLayerAreRemnantsButSolidsPicturesAndColouredFinsAreNot) {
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

TEST_F(Segmenting, ANarrowPieceAtAnInnerCornerIsAReturnAndABroadOneIsAWall) {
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

TEST_F(Freeing, AStainOnAShelfIsNoRowOfThings) {
  Cloud cloud{.spacing_m = 0.04};
  cloud.add_room({-0.6, -0.6, 0}, {1.8, 1.8, 2.2});
  const u32 cabinet = cloud.add_block({0, 0, 0}, {0.4, 1.2, 1.6});
  const u32 board = cloud.add_sheet({0.4, 0, 0.5}, {0.6, 0, 0}, {0, 1.2, 0});
  for (u32 i = 0; i < cloud.size(); ++i) {
    const Vec3d at = cloud.points[i];
    const bool stained = cloud.face[i] == board && at.x > 0.6 && std::abs(at.y - 0.6) < 0.2;
    cloud.colors[i] = stained ? Color{170, 130, 110} : Color{140, 140, 140};
  }
  make_scene(cloud);
  const auto object = by_point(get(make_segments().object));
  EXPECT_EQ(majority_on(cloud, board, object).value, majority_on(cloud, cabinet, object).value);
  EXPECT_GT(majority_on(cloud, board, object).share, 0.95);
}

TEST_F(Segmenting, WhatRisesFromASeatIsItsBackAndWhatRisesFromADeskIsNot) {
  for (const double height_m : {0.4, 0.8}) {
    Cloud cloud{.spacing_m = 0.04};
    cloud.add_room({-0.6, -0.6, 0}, {2.2, 1.5, 2.2});
    const u32 top = cloud.add_block({0, 0, 0}, {1.6, 0.88, height_m}) + kTopFace;
    const u32 back = cloud.add_sheet({0.1, 0.68, height_m}, {1.4, 0, 0}, {0, 0, 0.4});
    EXPECT_EQ(are_one_object(cloud, top, back), height_m < 0.5);
  }
}

TEST_F(Segmenting, ABoardOnACabinetIsPartOfItAndABoxOfThatAreaAgainstItIsNot) {
  for (const bool solid : {false, true}) {
    Cloud cloud{.spacing_m = 0.04};
    cloud.add_room({-0.6, -0.6, 0}, {1.8, 1.8, 2.2});
    const u32 cabinet = cloud.add_block({0, 0, 0}, {0.6, 1.2, 1.4});
    const u32 thing = solid ? cloud.add_block({0.6, 0.4, 0}, {0.92, 0.72, 0.32}) + kTopFace
                            : cloud.add_sheet({0.6, 0, 0.8}, {0.36, 0, 0}, {0, 1.2, 0});
    EXPECT_EQ(are_one_object(cloud, cabinet + kTopFace, thing), !solid);
  }
}

TEST_F(Segmenting, TheTieGraphHoldsEachVoxelOffTheShellAndEachContactBetweenItsRegions) {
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

TEST_F(Freeing, FoldsMakeACurtainButAWarpedWallStaysWhole) {
  Decorated folded;
  const u32 curtain =
      folded.rework({0, 1, 0.3}, {0, 2.6, 2.2}, {}, [](double y) { return 0.012 * std::sin(y * 24); });
  make_scene(folded.cloud);
  EXPECT_TRUE(is_freed(folded.cloud, curtain));

  Decorated warped;
  const u32 wall =
      warped.rework({0, 0, 0}, {0, 3.6, 2.5}, {}, [](double y) { return 0.012 * std::sin(y * 3); });
  make_scene(warped.cloud);
  EXPECT_GT(majority_on(warped.cloud, wall, by_point(get(make_segments().object))).share, 0.9);
}

TEST_F(Segmenting, WhatStandsUnderAFloatingTopBelongsToItAndWhatStandsBesideDoesNot) {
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

TEST_F(Segmenting, FacesThatMeetAtAnOuterCornerAreTwoObjectsIfTheirHuesDiffer) {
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

TEST_F(Segmenting, PointsAtACreaseGoToTheirOwnFaceMoreOftenThanTheirVoxelsDo) {
  Cloud cloud = empty_room();
  cloud.turn(0, 30);
  make_scene(cloud);
  const Segments segments = make_segments();
  const PointLabels out{arena.make<i32>(cloud.size()), arena.make<i32>(cloud.size()),
                        arena.make<u8>(cloud.size())};
  const LabelCounts counts = get(label_points(arena, points, scene, neighbours, segments, {}, out))[0];
  EXPECT_EQ(counts.labelled_points, cloud.size());
  const auto object = get(out.object);
  const auto of_voxels = by_point(get(segments.object));
  double errors = 0;
  double voxel_errors = 0;
  for (u32 face = 0; face < kRoomFaces; ++face) {
    errors += 1 - majority_on(cloud, face, std::vector<u32>(object.begin(), object.end())).share;
    voxel_errors += 1 - majority_on(cloud, face, of_voxels).share;
  }
  EXPECT_LT(errors, 0.8 * voxel_errors);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
