// What makes real scans whole: storeys, bridges over sparse stretches, hints and ranges.
#include "host/pipelines/graph_method.hpp"
#include "kernels/voxels/bridges.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

class Whole : public StageTest {
 protected:
  u32 space_on(const Cloud& cloud, u32 face) {
    return majority_on(cloud, face, by_point(compose(get(spaces.of_region), get(scene.regions.of_patch))))
        .value;
  }
  u32 structure_on(const Cloud& cloud, u32 face) {
    return get(scene.shell.structure)[region_on(cloud, face).value];
  }
  u32 surface_on(const Cloud& cloud, u32 face) {
    return get(scene.shell.surface)[region_on(cloud, face).value];
  }

  void expect_room(const Cloud& cloud, u32 first) {
    for (u32 face = 0; face < kRoomFaces; ++face) {
      EXPECT_EQ(structure_on(cloud, first + face),
                face < kSides ? kWall : (face == kTopFace ? kCeiling : kFloor))
          << first << " + " << face;
      EXPECT_EQ(space_on(cloud, first + face), space_on(cloud, first)) << first << " + " << face;
    }
  }

  /// How far the first face's normal comes out as it was built, from -1 to 1.
  float facing_of(const Cloud& cloud, const CloudView& view, u32 face) {
    make_patches(cloud);
    scene.regions = detect_planes(arena, scene.voxels, normals, scene.patches, scene.adjacency);
    const Outward outward =
        orient_normals(arena, scene.voxels, scene.patches, scene.adjacency, scene.regions,
                       find_bodies(arena, scene.voxels, scene.adjacency, scene.regions),
                       gather_hints(arena, placed(view), scene.voxels, scene.patches, scene.regions));
    return dot(get(outward.of_region)[region_on(cloud, face).value], cloud.outward[face]);
  }
};

CloudView with_normals(const Cloud& cloud, const std::vector<Vec3>& normals) {
  CloudView view = cloud.view();
  view.normals = normals.data();
  view.normal_stride = sizeof(Vec3);
  return view;
}

TEST_F(Whole, StoreysThatAStairwellJoinsEachHaveAFloorAndACeiling) {
  Cloud cloud{.spacing_m = 0.07};
  const u32 lower = cloud.add_room({}, kRoomSize);
  const u32 upper = cloud.add_room({0, 0, 2.7}, kRoomSize + Vec3d{0, 0, 2.7});
  cloud.add_sheet({0.4, 0.4, 2.4}, {0, 0.5, 0}, {0, 0, 0.3});
  const u32 table = cloud.add_sheet({0.6, 0.5, 3.45}, {1.2, 0, 0}, {0, 1, 0});
  make_shell(cloud);
  EXPECT_EQ(get(spaces.count)[0], 2);
  EXPECT_EQ(get(bodies.of_region)[region_on(cloud, lower).value],
            get(bodies.of_region)[region_on(cloud, upper).value]);
  expect_room(cloud, lower);
  expect_room(cloud, upper);
  EXPECT_EQ(structure_on(cloud, table), kOther);
  EXPECT_EQ(space_on(cloud, table), space_on(cloud, upper));
  for (u32 face = 0; face < kRoomFaces; ++face)
    EXPECT_NE(surface_on(cloud, lower + face), surface_on(cloud, upper + face));
}

TEST_F(Whole, ACeilingThatFacesUpUnderAFloorIsNotThatFloor) {
  Cloud cloud{.spacing_m = 0.07};
  const u32 lower = cloud.add_room({}, kRoomSize);
  const u32 upper = cloud.add_room({0, 0, 2.8}, kRoomSize + Vec3d{0.5, 0, 2.8});
  cloud.add_sheet({0.4, 0.4, 2.4}, {0, 0.3, 0}, {0, 0, 0.4});
  make_regions(cloud);
  auto outward = get(scene.outward.of_region);
  outward[region_on(cloud, lower + kTopFace).value] = {0, 0, 1};
  scene.outward.of_region = arena.upload(outward);
  judge_shell();
  expect_room(cloud, lower);
  expect_room(cloud, upper);
}

TEST_F(Whole, AnUpperFloorFacesUpWhereNoCeilingWasScanned) {
  Cloud cloud{.spacing_m = 0.07};
  const u32 lower = cloud.add_room({}, kRoomSize);
  const u32 upper = cloud.add_room({0, 0, 2.7}, kRoomSize + Vec3d{0, 0, 2.7});
  cloud.add_sheet({0, 0.4, 2.4}, {0, 0.5, 0}, {0, 0, 0.3});
  for (const u32 room : {lower, upper}) cloud.remove_face(room + kTopFace);
  make_shell(cloud);
  for (const u32 room : {lower, upper}) EXPECT_EQ(structure_on(cloud, room + kFloorFace), kFloor);
}

TEST_F(Whole, ARoomBesideAnotherKeepsItsOwnFloorLevel) {
  Cloud cloud{.spacing_m = 0.07};
  const u32 low = cloud.add_room({}, kRoomSize);
  const u32 high = cloud.add_room({2.7, 0, 0.6}, kRoomSize + Vec3d{2.7, 0, 0.6});
  make_shell(cloud);
  expect_room(cloud, low);
  expect_room(cloud, high);
  EXPECT_NE(space_on(cloud, low), space_on(cloud, high));
}

TEST_F(Whole, BothFacesOfAWallBetweenJoinedRoomsAreWallsUnderAnyCeiling) {
  Cloud cloud{.spacing_m = 0.06};
  const u32 low = cloud.add_room({}, kRoomSize);
  const u32 tall = cloud.add_room({2.6, 0, 0}, {5.6, 2, 3});
  cloud.add_sheet({2.4, 0.5, 0}, {0.2, 0, 0}, {0, 0.9, 0});
  make_shell(cloud);
  EXPECT_EQ(get(spaces.count)[0], 1);
  expect_room(cloud, low);
  expect_room(cloud, tall);
}

TEST_F(Whole, RowsOfOnePlaneAreBridgedToTheNextRowOnEachSide) {
  constexpr double kGapM = 0.4;
  Cloud cloud;
  for (int row = 0; row < 5; ++row) {
    for (int i = 0; i < 60; ++i) cloud.add_point({i * 0.04, row * kGapM, 0});
  }
  make_voxels(cloud.view(), 0.05);
  const Bridges bridges = bridge_gaps(arena, scene.voxels, neighbours.touching);
  const auto count = get(bridges.count);
  const auto ends = get(bridges.ends);
  const auto position = get(scene.voxels.position);
  const auto of_point = get(scene.voxels.of_point);
  for (u32 i = 0; i < cloud.size(); ++i) {
    const u32 v = of_point[i];
    Vec3 sum{};
    u32 across = 0;
    for (u32 k = 0; k < count[v]; ++k) {
      const Vec3 offset = position[ends[v][k]] - position[v];
      if (std::abs(offset.y) < 0.01) continue;
      ASSERT_NEAR(length(offset), kGapM, 0.001) << i;
      sum = sum + offset;
      ++across;
    }
    ASSERT_EQ(across, i < 60 || i >= 240 ? 0 : 2) << i;
    ASSERT_LT(length(sum), 0.001) << i;
  }
}

TEST_F(Whole, NoiseInTheAirIsSeldomBridged) {
  Random random(4);
  Cloud cloud;
  for (int i = 0; i < 500; ++i) cloud.add_point(random.in_cube(2));
  make_voxels(cloud.view(), 0.04);
  const auto count = get(bridge_gaps(arena, scene.voxels, neighbours.touching).count);
  EXPECT_GT(std::ranges::count(count, 0), 400);
}

TEST_F(Whole, NormalsOrAStationTellAConvexCornerFromAConcaveOne) {
  Cloud cloud;
  cloud.add_sheet({}, {1.5, 0, 0}, {0, 0, 1.5});
  cloud.add_sheet({}, {0, 0, 1.5}, {0, 1.5, 0});
  EXPECT_LT(facing_of(cloud, cloud.view(), 0), -0.9);

  std::vector<Vec3> stored;
  stored.reserve(cloud.size());
  for (const u32 face : cloud.face) stored.push_back(cloud.outward[face] * 3);
  stored[0] = {NAN, 0, 0};
  stored[1] = {};
  EXPECT_GT(facing_of(cloud, with_normals(cloud, stored), 0), 0.9);

  const std::array stations{Station{0, {NAN, NAN, NAN}}, Station{10, {-2, -2, 1}}};
  CloudView view = cloud.view();
  view.stations = stations;
  EXPECT_GT(facing_of(cloud, view, 1), 0.9);
}

TEST_F(Whole, ARoomsNormalsAreMendedIfInsideOutAndIgnoredIfUnoriented) {
  Cloud cloud{.spacing_m = 0.09};
  cloud.add_room({}, {3.5, 3, 2.5});
  std::vector<Vec3> inverted;
  std::vector<Vec3> unoriented;
  for (const u32 face : cloud.face) {
    inverted.push_back(-cloud.outward[face]);
    unoriented.push_back(facing(cloud.outward[face], {1, 1, 1}));
  }
  for (const auto* stored : {&inverted, &unoriented}) {
    for (const u32 face : {kTopFace, kFloorFace})
      EXPECT_GT(facing_of(cloud, with_normals(cloud, *stored), face), 0.9);
  }
}

TEST_F(Whole, RangesAreFromEachPointsOwnStationInMetres) {
  Cloud cloud{.spacing_m = 0.1};
  cloud.add_sheet({}, {4, 0, 0}, {0, 2, 0});
  for (Vec3d& point : cloud.points) point = point * 1000;
  const std::array stations{Station{0, {0, 0, 500}}, Station{cloud.size() / 2, {3000, 1000, 0}}};
  CloudView view = cloud.view();
  view.stations = stations;
  Report report;
  const Labels labels =
      segment_scan(device, view, {.frame = {.unit = Unit::kMillimetre}, .scale = 0.001},
                   {.refine = false, .min_range_m = 0.777, .max_range_m = 1.777}, {}, report);
  for (u32 i = 0; i < cloud.size(); ++i) {
    const auto& at = stations[i < cloud.size() / 2 ? 0 : 1].position;
    const float range = length((cloud.points[i] - Vec3d{at[0], at[1], at[2]}).as<float>());
    ASSERT_EQ(labels.object[i] != 0, range > 777 && range < 1777) << i;
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
