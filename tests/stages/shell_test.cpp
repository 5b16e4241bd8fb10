// The plan, the evidence on each plane, and the rules that name floors, ceilings and walls.
#include <algorithm>

#include "kernels/planes/roles.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Evidence : public StageTest {
 protected:
  Plane plane_on(const Cloud& cloud, u32 face) {
    const auto all = get(planes);
    const auto found = std::ranges::find(all, region_on(cloud, face).value, &Plane::region);
    return all.at(static_cast<std::size_t>(found - all.begin()));
  }
  u8 structure_on(const Cloud& cloud, u32 face) {
    return get(scene.shell.structure)[region_on(cloud, face).value];
  }
};

Interval column_at(Arena& arena, const Plan& plan, Vec3 point) {
  const auto found = arena.make<Interval>(1);
  arena.device().for_each(1, [=] ROOMCUT_KERNEL(u32) { found.set(0, plan.column_at(point, 0)); });
  return download_last(arena.device(), found);
}

TEST_F(Evidence, ThePlanLevelsATiltedScanAndKnowsEachColumnsHeights) {
  Cloud cloud = empty_room();
  cloud.add_point(kRoomSize * 0.5);
  cloud.turn(8, 50);
  make_shell(cloud);
  const Plan plan = draw_plan(arena, scene.voxels, scene.patches, scene.regions, spaces);
  EXPECT_GT(dot(get(plan.vertical)[0], cloud.outward[kFloorFace]), cos_deg(0.5F));
  const Interval middle = column_at(arena, plan, (cloud.points.back() - scene.voxels.origin).as<float>());
  EXPECT_NEAR(middle.low, -kRoomSize.z / 2, 0.02);
  EXPECT_NEAR(middle.high, kRoomSize.z / 2, 0.02);
  EXPECT_LT(column_at(arena, plan, {9, 9, 0}).size(), 0);
}

TEST_F(Evidence, PlanesAreMeasuredAndOnlyTheRoomsOwnAreStructure) {
  Cloud cloud = empty_room();
  const u32 table = cloud.add_sheet({1.2, 0.6, 0.75}, {0.8, 0, 0}, {0, 0.8, 0});
  const u32 cabinet = cloud.add_sheet({0.5, 0.4, 0}, {0, 1.2, 0}, {0, 0, 1.9});
  make_shell(cloud);

  const Plane floor = plane_on(cloud, kFloorFace);
  EXPECT_NEAR(floor.level_m + scene.voxels.origin.z, 0, 0.01);
  EXPECT_NEAR(floor.area_m2, kRoomSize.x * kRoomSize.y, 2);
  EXPECT_TRUE(floor.upward > 0.99 && floor.covers < 0.01 && floor.covered > 0.99 && floor.scan_below < 0.01);
  const Plane ceiling = plane_on(cloud, kTopFace);
  EXPECT_NEAR(ceiling.level_m + scene.voxels.origin.z, kRoomSize.z, 0.01);
  EXPECT_TRUE(ceiling.upward < -0.99 && ceiling.covers > 0.99 && ceiling.covered < 0.01);
  const Plane top = plane_on(cloud, table);
  const auto below = std::ranges::count_if(cloud.points, [](Vec3d point) { return point.z < 0.55; });
  EXPECT_NEAR(top.scan_below, static_cast<double>(below) / cloud.size(), 0.08);
  EXPECT_TRUE(top.covers > 0.99 && top.covered > 0.99);
  const Plane wall = plane_on(cloud, 1);
  EXPECT_NEAR(wall.height_m.size(), kRoomSize.z, 0.25);
  EXPECT_NEAR(wall.run_m.size(), kRoomSize.y, 0.25);
  EXPECT_TRUE(wall.enclosed < 0.01 && wall.overtopped < 0.01 && wall.backed < 0.01);
  const Plane front = plane_on(cloud, cabinet);
  EXPECT_TRUE(front.enclosed > 0.9 && front.overtopped > 0.9 && front.backed > 0.9);

  const std::vector<u8> expected{kWall, kWall, kWall, kWall, kCeiling, kFloor, kOther, kOther};
  for (u32 face = 0; face < expected.size(); ++face)
    EXPECT_EQ(structure_on(cloud, face), expected[face]) << face;

  const u32 region = region_on(cloud, table).value;
  EXPECT_EQ(get(scene.shell.surface)[region], kNone);
  const auto surfaces = [&](PlaneUse use) {
    return get(find_room_shell(arena, scene.regions.count, spaces.capacity, planes, {.planes = use}).surface);
  };
  EXPECT_EQ(surfaces(PlaneUse::kAll)[region], region);
  EXPECT_EQ(surfaces(PlaneUse::kOff), std::vector<u32>(scene.regions.count, kNone));
}

// The rules are given planes as a room of 6 x 5 m and this height would show them.
constexpr float kHeightM = 2.7F;

Plane level_plane(float level_m, float area_m2, float upward = 1) {
  Plane plane{};
  plane.centre = {3, 2.5F, level_m};
  plane.normal = {0, 0, upward};
  plane.upward = upward;
  plane.area_m2 = area_m2;
  plane.level_m = level_m;
  plane.height_m = {level_m - 0.01F, level_m + 0.01F};
  plane.covers = level_m > 0.3F ? 1 : 0;
  plane.scan_below = plane.covers * 0.8F * level_m / kHeightM;
  return plane;
}

/// Faces +X.
Plane upright_plane(float x_m, Interval y_m, Interval height_m = {0, kHeightM}) {
  Plane plane{};
  plane.level_m = (height_m.low + height_m.high) / 2;
  plane.centre = {x_m, (y_m.low + y_m.high) / 2, plane.level_m};
  plane.normal = {1, 0, 0};
  plane.area_m2 = y_m.size() * height_m.size();
  plane.height_m = height_m;
  plane.run_m = {-y_m.size() / 2, y_m.size() / 2};
  return plane;
}

Plane enclosed(Plane plane) {
  plane.enclosed = plane.backed = 1;
  return plane;
}

class Judging : public StageTest {
 protected:
  /// The planes' structures by their initials. Fills `first_piece` too.
  std::string judge(const std::vector<Plane>& all, Rules rules = Rules::kDefault) {
    const auto uploaded = arena.upload(all);
    const Roles roles = rules == Rules::kPaper ? judge_planes_as_published(arena, uploaded)
                                               : judge_planes(arena, uploaded, 1);
    first_piece = get(roles.first_piece);
    std::string initials;
    for (const u8 structure : get(roles.structure)) initials += std::string("OFCW").at(structure);
    return initials;
  }

  const Plane floor = level_plane(0, 30);
  const Plane ceiling = level_plane(kHeightM, 29, -1);
  const Plane wall = upright_plane(0, {0, 5});
  const Plane table = level_plane(0.75F, 2);
  std::vector<u32> first_piece;
};

TEST_F(Judging, ALampSetIntoACeilingIsNotCeilingButAFlushPieceIs) {
  EXPECT_EQ(judge({floor, ceiling, level_plane(kHeightM + 0.1F, 0.3F, -1), level_plane(kHeightM, 0.3F, -1)}),
            "FCOC");
}

TEST_F(Judging, OnlyABroadPlaneMayBeALowOrSteepCeiling) {
  EXPECT_EQ(judge({floor, level_plane(1.85F, 20, -1)}), "FC");
  EXPECT_EQ(judge({floor, level_plane(1.85F, 1, -1)}), "FO");
  EXPECT_EQ(judge({floor, level_plane(kHeightM, 20, -0.7F)}), "FC");
  EXPECT_EQ(judge({floor, level_plane(kHeightM, 1, -0.7F)}), "FO");
}

TEST_F(Judging, AnyOfFloorCeilingAndWallsMayBeMissing) {
  EXPECT_EQ(judge({table, wall, ceiling, floor}), "OWCF");
  EXPECT_EQ(judge({table, wall, floor}), "OWF");
  EXPECT_EQ(judge({table, wall, ceiling}), "OWC");
  EXPECT_EQ(judge({table, ceiling, floor}), "OCF");
  EXPECT_EQ(judge({wall}), "W");
  EXPECT_EQ(judge({}), "");
}

TEST_F(Judging, ATableLargerThanTheVisibleFloorIsNoFloor) {
  EXPECT_EQ(judge({level_plane(0.75F, 6), level_plane(0, 2), wall}), "OFW");
}

TEST_F(Judging, PiecesOfAFloorThatDriftsAreOneFloor) {
  Plane slope = level_plane(0.07F, 8);
  slope.height_m = {0, 0.14F};
  EXPECT_EQ(judge({wall, level_plane(0.15F, 3), slope, floor}), "WFFF");
  EXPECT_EQ(first_piece, (std::vector<u32>{0, 1, 1, 1}));
}

TEST_F(Judging, AFloorThatDriftsContinuesBeyondABedButNotAcrossAHall) {
  Plane slope = level_plane(0.07F, 1);
  slope.height_m = {0, 0.14F};
  slope.centre.x = 6;
  // Each piece is taken to reach as far as the side of its square.
  for (const float gap_m : {1.2F, 2.F}) {
    Plane beyond = level_plane(0.15F, 1);
    beyond.centre.x = slope.centre.x + 2 + gap_m;
    EXPECT_EQ(judge({floor, slope, beyond}), gap_m < 1.5F ? "FFF" : "FFO");
    EXPECT_EQ(first_piece[2] == first_piece[0], gap_m < 1.5F);
  }
}

TEST_F(Judging, ALowerCeilingIsOneOfItsOwnButALampIsNot) {
  EXPECT_EQ(judge({floor, ceiling, level_plane(2.3F, 6, -1), level_plane(2.3F, 0.3F, -1)}), "FCCO");
  EXPECT_NE(first_piece[1], first_piece[2]);
}

TEST_F(Judging, ACabinetBeforeAWallIsNoWall) {
  EXPECT_EQ(judge({floor, wall, upright_plane(0.5F, {1, 3}, {0, 2})}), "FWO");
  EXPECT_EQ(judge({floor, upright_plane(0.5F, {1, 3}, {0, 2})}), "FW");
}

TEST_F(Judging, APlaneInsideTheRoomIsAWallOnlyIfItReachesTheCeiling) {
  const Plane screen = enclosed(upright_plane(2, {1, 3}, {0, 1.6F}));
  EXPECT_EQ(judge({floor, ceiling, screen, enclosed(upright_plane(4, {1, 3}))}), "FCOW");
}

TEST_F(Judging, PiecesAroundADoorAreOneWallAndAParallelWallIsAnother) {
  const Plane lintel = upright_plane(0.01F, {2, 3}, {2.3F, kHeightM});
  EXPECT_EQ(
      judge({floor, upright_plane(0, {0, 2}), lintel, upright_plane(0, {3, 6}), upright_plane(4, {0, 5})}),
      "FWWWW");
  EXPECT_EQ(first_piece, (std::vector<u32>{0, 1, 1, 1, 4}));
}

TEST_F(Judging, APaneSetBackIntoAWallIsNoWallButAFlushOneOrARecessIs) {
  EXPECT_EQ(judge({floor, ceiling, wall, upright_plane(-0.04F, {1, 2}, {1, 2})}), "FCWO");
  EXPECT_EQ(judge({floor, ceiling, wall, upright_plane(-0.005F, {1, 2}, {1, 2})}), "FCWW");
  EXPECT_EQ(judge({floor, ceiling, wall, upright_plane(-0.04F, {1, 2})}), "FCWW");
}

TEST_F(Judging, ACrossWallPartsTheWallsOfTwoRoomsThatLieInOnePlane) {
  Plane cross = upright_plane(1.5F, {1, 4});
  cross.normal = {0, 1, 0};
  const std::vector<Plane> rooms{floor, upright_plane(0, {0, 2.4F}), upright_plane(0, {2.6F, 5}), cross};
  EXPECT_EQ(judge(rooms), "FWWW");
  EXPECT_NE(first_piece[1], first_piece[2]);
  judge({rooms.begin(), rooms.end() - 1});
  EXPECT_EQ(first_piece[1], first_piece[2]);
}

TEST_F(Judging, WithNoCeilingInSightAnInnerPieceIsAWallIfItRisesOverAnyWardrobe) {
  EXPECT_EQ(judge({floor, wall, enclosed(upright_plane(2, {1, 2}, {1.4F, 2.4F})),
                   enclosed(upright_plane(4, {1, 2}, {0.9F, 1.9F}))}),
            "FWWO");
}

TEST_F(Judging, ThePaperTakesTheTwoLargestLevelPlanesAndTallPlanesNearThem) {
  const Plane low = upright_plane(2, {0, 5}, {0, 0.9F});
  const Plane hung = upright_plane(3, {0, 5}, {0.4F, 2.3F});
  const Plane cabinet = upright_plane(0.5F, {1, 3}, {0.2F, 2});
  Plane leaning = wall;
  leaning.normal = {cos_deg(6), 0, sin_deg(6)};
  EXPECT_EQ(judge({table, ceiling, floor, wall, low, hung, cabinet, leaning}, Rules::kPaper), "OCFWOOWO");
  EXPECT_EQ(judge({ceiling, level_plane(0, 5)}, Rules::kPaper), "CF");
  EXPECT_EQ(judge({table, floor}, Rules::kPaper), "CF");
  EXPECT_EQ(judge({floor, level_plane(kHeightM, 0.9F), wall}, Rules::kPaper), "FOW");
  EXPECT_EQ(judge({wall}, Rules::kPaper), "O");
  EXPECT_EQ(judge({}, Rules::kPaper), "");
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
