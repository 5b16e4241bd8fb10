// The survey, voxels, their neighbours and normals, and rays through them.
#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "kernels/voxels/rays.hpp"
#include "tests/stages/fixture.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// A cell's name, for cells within a million of each other.
i64 cell_of(Vec3d point, double size_m) {
  const auto cell = [&](double x) { return static_cast<i64>(std::floor(x / size_m)); };
  return cell(point.x) + (cell(point.y) << 20) + (cell(point.z) << 40);
}

Cloud random_cloud(u32 size, double half_side_m) {
  Random random(size);
  Cloud cloud;
  for (u32 i = 0; i < size; ++i) {
    // Whole floats, so that the cloud can be given in either precision.
    const Vec3d point = random.in_cube(half_side_m).as<float>().as<double>();
    cloud.add_point(point, Triple<u32>{random.below(256), random.below(256), random.below(256)}.as<u8>());
  }
  return cloud;
}

class Voxelizing : public StageTest {
 protected:
  Survey survey(const Cloud& cloud) { return survey_points(device, placed(cloud.view())); }

  void expect_voxels_of(const Cloud& cloud, double size_m) {
    struct Sum {
      u32 voxel, points;
      Vec3d position, color;
    };
    std::map<i64, Sum> cells;
    const auto of_point = get(scene.voxels.of_point);
    for (u32 i = 0; i < cloud.size(); ++i) {
      const Vec3d point = cloud.points[i] - scene.voxels.origin;
      Sum& sum = cells.emplace(cell_of(point, size_m), Sum{of_point[i], 0, {}, {}}).first->second;
      ASSERT_EQ(of_point[i], sum.voxel) << "point " << i;
      sum = {sum.voxel, sum.points + 1, sum.position + point, sum.color + cloud.colors[i].as<double>()};
    }
    ASSERT_EQ(scene.voxels.count, cells.size());
    const auto position = get(scene.voxels.position);
    const auto color = get(scene.voxels.color);
    const auto counted = get(scene.voxels.points);
    for (const auto& [cell, sum] : cells) {
      ASSERT_EQ(counted.at(sum.voxel), sum.points);
      const double share = 1. / sum.points;
      ASSERT_LT(length(position[sum.voxel] - (sum.position * share).as<float>()), size_m / 100);
      ASSERT_LT(length(color[sum.voxel].as<float>() - (sum.color * share).as<float>()), 0.87);
    }
  }
};

TEST_F(Voxelizing, TheSurveysAreaIsThatOfTheOccupiedCells) {
  constexpr double kSurveyCellM = 0.16;
  for (const Cloud& cloud : {empty_room(), random_cloud(1, 1), random_cloud(20'000, 3)}) {
    std::set<i64> cells;
    const Survey found = survey(cloud);
    for (const Vec3d point : cloud.points) cells.insert(cell_of(point - found.anchor, kSurveyCellM));
    const double area_m2 = static_cast<double>(cells.size()) * kSurveyCellM * kSurveyCellM;
    EXPECT_NEAR(found.area_m2, area_m2, 0.01 * area_m2);
  }
}

TEST_F(Voxelizing, TheSurveyFindsTheSpacingAndCentreAmongStraysAndInvalidPoints) {
  Cloud cloud = empty_room();
  cloud.shift({5e5, -4e6, 100});
  for (u32 i = 0; i < 10; ++i) {
    cloud.points[64 * i] = {1e9 * i, 1e300, 0};
    cloud.points[64 * i + 1].y = i % 2 == 0 ? NAN : -HUGE_VAL;
    cloud.points[64 * (i + 10)] = {};
  }
  const Survey found = survey(cloud);
  EXPECT_EQ(voxelize(arena, placed(cloud.view()), found, 0.1).valid_points, cloud.size() - 10);
  EXPECT_NEAR(found.spacing_m, cloud.spacing_m, 0.1 * cloud.spacing_m);
  EXPECT_TRUE(within(found.anchor - Vec3d{5e5, -4e6, 100} - kRoomSize * 0.5, 0.01));
}

TEST_F(Voxelizing, DuplicatesDoNotShrinkTheSpacing) {
  const Cloud plain = empty_room();
  Cloud tripled = plain;
  Cloud heaped = plain;
  for (u32 i = 0; i < 2 * plain.size(); ++i) {
    tripled.add_point(plain.points[i / 2]);
    heaped.add_point({});
  }
  const Survey found = survey(plain);
  EXPECT_NEAR(found.spacing_m, std::sqrt(found.area_m2 / plain.size()), 0.005 * found.spacing_m);
  EXPECT_NEAR(survey(tripled).spacing_m, found.spacing_m, 0.01 * found.spacing_m);
  EXPECT_NEAR(survey(heaped).spacing_m, found.spacing_m, 0.01 * found.spacing_m);
}

TEST_F(Voxelizing, VoxelsHoldTheCountsAndMeansOfTheirCells) {
  for (const Vec3d offset : {Vec3d{}, Vec3d{-5e5, 4e6, 300}}) {
    for (const double size_m : {0.03, 0.25}) {
      Cloud cloud = random_cloud(4000, 0.6);
      cloud.shift(offset);
      make_voxels(cloud.view(), size_m);
      expect_voxels_of(cloud, size_m);
    }
  }
}

TEST_F(Voxelizing, FloatsAreReadFromRecordsOfAnyStrideAndOrder) {
  constexpr std::size_t kStride = 19;
  const Cloud cloud = random_cloud(500, 0.3);
  for (const auto& [xyz_at, rgb_at] : Pairs{{0, 12}, {5, 1}}) {
    std::vector<u8> records(cloud.size() * kStride);
    for (u32 i = 0; i < cloud.size(); ++i) {
      const Vec3 point = cloud.points[i].as<float>();
      std::memcpy(&records[i * kStride + xyz_at], &point, sizeof(point));
      std::memcpy(&records[i * kStride + rgb_at], &cloud.colors[i], sizeof(Color));
    }
    CloudView view;
    view.size = cloud.size();
    view.xyz = &records[xyz_at];
    view.rgb = &records[rgb_at];
    view.xyz_stride = view.rgb_stride = kStride;
    make_voxels(view, 0.1);
    expect_voxels_of(cloud, 0.1);
  }
}

TEST_F(Voxelizing, ASurveyFarTooSmallLosesNoVoxel) {
  const Cloud cloud = random_cloud(5000, 4);
  scene.voxels = voxelize(arena, import_points(arena, cloud.view()), Survey{}, 0.02);
  expect_voxels_of(cloud, 0.02);
}

TEST_F(Voxelizing, BricksInsideAndOutsideTheSurveysBoxMakeTheSameVoxelsAndNeighbours) {
  const Cloud cloud = random_cloud(5000, 1);
  std::vector<std::vector<u32>> lists;
  for (const double side_m : {0., 0.5, 2.}) {
    scene.voxels =
        voxelize(arena, import_points(arena, cloud.view()), {.size_m = {side_m, side_m, side_m}}, 0.08);
    expect_voxels_of(cloud, 0.08);
    EXPECT_EQ(scene.voxels.bricks.table.boxed() != 0, side_m > 0);
    EXPECT_EQ(scene.voxels.bricks.table.others.slots() != 0, side_m < 2);
    lists.push_back(get(find_neighbours(arena, scene.voxels).voxel));
    EXPECT_EQ(lists.back(), lists.front());
  }
}

TEST_F(Voxelizing, InvalidPointsAndPointsOffTheGridHaveNoVoxel) {
  Cloud cloud = random_cloud(50, 1);
  for (const Vec3d bad : {Vec3d{NAN, 0, 0}, Vec3d{0, HUGE_VAL, 0}, Vec3d{0, 0, -1e300}, Vec3d{1e7, 0, 0}})
    cloud.add_point(bad);
  make_voxels(cloud.view(), 0.05);
  const auto of_point = get(scene.voxels.of_point);
  for (u32 i = 0; i < cloud.size(); ++i) EXPECT_EQ(of_point[i] == kNone, i >= 50) << i;
}

TEST_F(Voxelizing, NeighboursAreAllThePairsOfCellsThatTouch) {
  constexpr double kSizeM = 0.1;
  for (const double half_side_m : {0.25, 0.7}) {
    make_voxels(random_cloud(700, half_side_m).view(), kSizeM);
    std::vector<Vec3i> cells;
    for (const Vec3 position : get(scene.voxels.position))
      cells.push_back(floor_to_int(position * (1 / kSizeM)));
    Pairs expected;
    for (u32 v = 0; v < cells.size(); ++v) {
      for (u32 w = 0; w < cells.size(); ++w) {
        if (v != w && dot(cells[v] - cells[w], cells[v] - cells[w]) <= 3) expected.emplace_back(v, w);
      }
    }
    Pairs found = neighbour_pairs();
    std::ranges::sort(found);
    EXPECT_TRUE(found == expected);
  }
}

TEST_F(Voxelizing, APlaneAtAnyAngleHasItsNormalAndNoCurvature) {
  for (const double tilt_deg : {0., 20., 45., 90.}) {
    Cloud cloud{.spacing_m = 0.02};
    cloud.add_sheet({0, 0, 0.01}, {0.8, 0, 0}, {0, 0.8, 0});
    cloud.turn(tilt_deg, 1.7 * tilt_deg);
    make_voxels(cloud.view(), 0.05);
    const auto starts = get(neighbours.ranges.starts);
    const auto found = get(normals);
    for (u32 v = 0; v < found.size(); ++v) {
      if (starts[v + 1] - starts[v] < 3) continue;
      ASSERT_GT(std::abs(dot(found[v].direction, cloud.outward[0])), 0.999) << tilt_deg;
      ASSERT_LT(found[v].curvature, 1e-3) << tilt_deg;
    }
  }
}

TEST_F(Voxelizing, ASpheresNormalsAreRadialAndALonePointIsRough) {
  Cloud cloud{.spacing_m = 0.025};
  cloud.add_ball({}, 0.4);
  cloud.add_point({});
  make_voxels(cloud.view(), 0.05);
  const auto position = get(scene.voxels.position);
  const auto found = get(normals);
  const u32 lone = get(scene.voxels.of_point).back();
  for (u32 v = 0; v < found.size(); ++v) {
    if (v == lone) continue;
    ASSERT_GT(std::abs(dot(found[v].direction, unit(position[v]))), 0.99);
  }
  EXPECT_NEAR(found[lone].curvature, 1. / 3, 0.01);
}

View<float> cast_rays(Arena& arena, const Bricks& bricks, Vec3 from, View<Vec3> directions, float range) {
  const auto reached = arena.make<float>(directions.size());
  arena.device().for_each(reached.count(), [=] ROOMCUT_KERNEL(u32 i) {
    reached.set(i, cast_ray(bricks, from, directions[i], range).distance);
  });
  return reached;
}

TEST_F(Voxelizing, ARayStopsWhereItLeavesARoomsFreeSpace) {
  // The walls fill the layers of voxels that begin 10 voxels from the origin.
  constexpr float kFree = 10;
  Cloud cloud;
  cloud.add_room({-1.05, -1.05, -1.05}, {1.05, 1.05, 1.05});
  make_voxels(cloud.view(), 0.1);
  Random random(5);
  std::vector<Vec3> directions{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
  for (int i = 0; i < 300; ++i) directions.push_back(random.direction().as<float>());
  const auto uploaded = arena.upload(directions);

  const auto reached = get(cast_rays(arena, scene.voxels.bricks, {}, uploaded, 100));
  for (u32 i = 0; i < directions.size(); ++i) {
    const Vec3 d = directions[i];
    const float exact = kFree / std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    EXPECT_NEAR(reached[i], exact + 0.5, 0.501) << i;
  }
  EXPECT_LT(std::ranges::max(get(cast_rays(arena, scene.voxels.bricks, {}, uploaded, kFree / 3))), 0);
  EXPECT_LT(std::ranges::max(get(cast_rays(arena, scene.voxels.bricks, {500, 0, 0}, uploaded, 100))), 0);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
