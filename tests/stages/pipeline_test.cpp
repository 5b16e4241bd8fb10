// From points to labels, on each device.
#include <algorithm>
#include <stdexcept>

#include "host/pipelines/graph_method.hpp"
#include "tests/stages/fixture.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut::on_strict {
std::unique_ptr<Backend> make_backend(unsigned which);
}

namespace roomcut::ROOMCUT_TARGET {
namespace {

// Of a face of the empty room, without the ring of voxels that it shares with its neighbours.
constexpr double kInnerShare = 0.88;

class Pipeline : public StageTest {
 protected:
  /// Also checks that the labels are consistent, and the same as the CPU's.
  Labels segment(const CloudView& cloud, const SegmentOptions& options = {}) {
    const auto cpu = on_cpu::make_backend(1);
    const Placement placement = place_scan(*cpu, *cpu, cloud, options);
    Labels labels = segment_scan(device, cloud, placement, options, {}, report);
    expect_consistent(labels, report);
    Report reference;
    EXPECT_TRUE(labels == cpu->segment(cloud, placement, options, {}, reference));
    return labels;
  }

  void expect_six_faces(const Cloud& cloud, const SegmentOptions& options = {}) {
    const Labels labels = segment(cloud.view(), options);
    SCOPED_TRACE(testing::Message() << "spacing " << report.spacing_m << ", voxel "
                                    << report.settings.voxel_m);
    EXPECT_EQ(report.parts, kRoomFaces);
    EXPECT_EQ(report.objects, kRoomFaces);
    EXPECT_EQ(report.walls, kSides);
    for (u32 face = 0; face < kRoomFaces; ++face) {
      EXPECT_GT(majority_on(cloud, face, labels.part).share, kInnerShare) << face;
      EXPECT_EQ(majority_on(cloud, face, labels.structure).value,
                face < kSides ? kWall : (face == kTopFace ? kCeiling : kFloor));
    }
  }

  Report report;
};

TEST_F(Pipeline, ANoiseFreeBoxHasSixFaces) {
  for (const double yaw_deg : {0., 37.}) {
    Cloud cloud = empty_room();
    cloud.turn(0, yaw_deg);
    expect_six_faces(cloud);
    EXPECT_EQ(report.labelled_points, cloud.size());
    expect_six_faces(cloud, SegmentOptions::paper());
  }
}

TEST_F(Pipeline, TheCreasesOfASparseBoxAreNoObjects) {
  for (const auto& [spacing_m, size] :
       {std::pair{0.07323, Vec3d{4.651, 2.016, 2.88}}, std::pair{0.07785, Vec3d{2.283, 2.479, 2.787}}}) {
    Cloud cloud{.spacing_m = spacing_m};
    cloud.add_room({}, size);
    segment(cloud.view());
    EXPECT_EQ(report.objects, kRoomFaces) << spacing_m;
    EXPECT_EQ(report.parts, kRoomFaces) << spacing_m;
  }
}

TEST_F(Pipeline, ABoxTiltedAndOnAMapsCoordinatesStillHasSixFaces) {
  Cloud cloud = empty_room();
  cloud.turn(6, 70);
  cloud.shift({512'345.6, -5'432'109.8, 1234.5});
  expect_six_faces(cloud);
}

TEST_F(Pipeline, InvalidPointsAndFarStraysGetNoLabelAndDisturbNothing) {
  Cloud cloud = empty_room();
  const u32 valid = cloud.size();
  for (const double bad : {double{NAN}, HUGE_VAL, -HUGE_VAL, 1e300, -1e38, 1e14, 1e7, -2e5, 900., 30.}) {
    cloud.add_point({bad, 1, 1});
    cloud.add_point({1, bad, -bad});
  }
  expect_six_faces(cloud);
  EXPECT_EQ(report.valid_points, cloud.size() - 6);
  EXPECT_EQ(report.labelled_points, valid);
}

TEST_F(Pipeline, DuplicatesGetTheLabelsOfTheirOriginals) {
  Cloud cloud = empty_room();
  const u32 originals = cloud.size();
  for (u32 i = 0; i < originals; ++i) cloud.add_point(cloud.points[i], {}, cloud.face[i]);
  expect_six_faces(cloud);
  const Labels labels = segment(cloud.view());
  EXPECT_TRUE(
      std::equal(labels.part.begin(), labels.part.begin() + originals, labels.part.begin() + originals));
}

TEST_F(Pipeline, OverlappingPassesDoNotMakeTheVoxelsTooFine) {
  Cloud cloud{.spacing_m = 0.06};
  cloud.add_room({}, kRoomSize);
  const u32 one_pass = cloud.size();
  for (u32 i = 0; i < 7 * one_pass; ++i) cloud.add_point(cloud.points[i], {}, cloud.face[i]);
  cloud.jitter(0.0005);
  expect_six_faces(cloud);
  EXPECT_LT(report.spacing_m, 0.6 * cloud.spacing_m);
  EXPECT_GT(report.settings.voxel_m, cloud.spacing_m);
}

TEST_F(Pipeline, ASparseScansVoxelIsItsSpacingUnlessItsPointsLieInRows) {
  Cloud cloud{.spacing_m = 0.07};
  cloud.add_room({}, {3, 2.5, 2.4});
  const auto voxel_per_spacing = [&](const SegmentOptions& options) {
    segment(cloud.view(), options);
    return report.settings.voxel_m / report.spacing_m;
  };
  EXPECT_NEAR(voxel_per_spacing({}), 1.25, 0.04);

  Random random(1);
  for (u32 i = 0; i < cloud.size(); ++i) {
    const Vec3d shift = random.in_cube(cloud.spacing_m / 2);
    const Vec3d normal = cloud.outward[cloud.face[i]].as<double>();
    cloud.points[i] = cloud.points[i] + shift - normal * dot(shift, normal);
  }
  EXPECT_NEAR(voxel_per_spacing({}), 1, 0.04);
  EXPECT_NEAR(voxel_per_spacing(SegmentOptions::paper()), 1.25, 0.04);
}

TEST_F(Pipeline, AMajorityOfMissingReturnsAtZeroDoesNotLoseARoomOnAMap) {
  Cloud cloud = empty_room();
  cloud.shift({5e5, 5.4e6, 300});
  const u32 returns = cloud.size();
  for (u32 i = 0; i < 2 * returns; ++i) cloud.add_point({});
  expect_six_faces(cloud);
  EXPECT_EQ(report.labelled_points, returns);
}

TEST_F(Pipeline, WiderGroundBelowARoomIsNotItsFloor) {
  Cloud cloud{.spacing_m = 0.07};
  cloud.add_room({}, {3, 3, 2.4});
  const u32 ground = cloud.add_sheet({4, 0, -3}, {4, 0, 0}, {0, 4, 0});
  const Labels labels = segment(cloud.view());
  EXPECT_EQ(majority_on(cloud, kFloorFace, labels.structure).value, kFloor);
  EXPECT_EQ(majority_on(cloud, ground, labels.structure).value, kOther);
}

TEST_F(Pipeline, ALoneBlockIsOnePart) {
  Cloud cloud{.spacing_m = 0.006};
  cloud.add_block({}, {0.2, 0.15, 0.15});
  segment(cloud.view());
  EXPECT_EQ(report.parts, 1U);
}

TEST_F(Pipeline, CloudsWithNoSurfaceAreHarmless) {
  const auto line = [](u32 size, Vec3d first, Vec3d step) {
    Cloud cloud;
    for (u32 i = 0; i < size; ++i) cloud.add_point(first + step * i);
    return cloud;
  };
  for (const Cloud& cloud :
       {Cloud{}, line(1, {1, 2, 3}, {}), line(2, {}, {1e-3, 0, 0}), line(300, {1, 2, 3}, {}),
        line(300, {}, {0.01, 0, 0}), line(300, {}, {0.01, 0.02, 0.005}), line(9, {NAN, 0, 0}, {}),
        line(9, {1e300, 0, 0}, {0, 1e299, 0}), line(300, {9e14, 0, 0}, {0, 0.01, 0}),
        line(100, {}, {1e3, 7e3, 3e2})}) {
    for (const SegmentOptions& options : {SegmentOptions{}, SegmentOptions::paper(), {.refine = false}}) {
      segment(cloud.view(), options);
      EXPECT_EQ(report.floors + report.ceilings + report.walls, 0U) << cloud.size();
    }
  }
}

TEST_F(Pipeline, RandomCloudsAndOptionsAtTheirLimitsGiveConsistentLabels) {
  Random random(1);
  for (u32 seed = 0; seed < 12; ++seed) {
    Cloud cloud{.spacing_m = random.between(0.04, 0.1)};
    for (u32 i = 0; i < seed % 4; ++i)
      cloud.add_sheet(random.in_cube(0.3), random.direction(), random.direction());
    for (u32 i = random.below(300); i > 0; --i) cloud.add_point(random.in_cube(0.1 * (1 + seed)));
    const auto either = [&](double low, double high) { return random.below(2) == 0 ? low : high; };
    SegmentOptions options{.rules = static_cast<Rules>(seed % 2),
                           .voxel_m = either(0, either(SegmentOptions::kLeastVoxelM, 0.5)),
                           .patch_m = 0,
                           .plane_noise_m = either(0.0001, 0.5),
                           .convexity_deg = either(0, 90),
                           .planes = static_cast<PlaneUse>(seed % 3),
                           .min_patches = random.below(2) * kNone,
                           .min_points = random.below(2) * 40};
    options.patch_m = least(options.voxel_m * either(1, SegmentOptions::kMostPatchVoxels), 2.);
    options.validate();
    SCOPED_TRACE(seed);
    segment(cloud.view(), options);
  }
}

TEST_F(Pipeline, AFurnishedRoomHasTheCpusLabelsByEitherRules) {
  const Room room = generate_room({.seed = 2, .points = 20'000});
  segment(room.view());
  EXPECT_GT(report.objects, kRoomFaces);
  segment(room.view(), SegmentOptions::paper_ablation(3));
  EXPECT_GT(report.parts, kRoomFaces);
}

TEST_F(Pipeline, ABackendWorksAfterAJobIsCancelledAtAnyStage) {
  Cloud cloud;
  cloud.add_block({}, {0.5, 0.5, 0.5});
  const Labels expected = segment(cloud.view());
  const auto backend = make_backend(0);
  const std::vector<StageTime> stages = report.stages;
  for (const StageTime& last : stages) {
    const Progress cancel = [&](std::string_view stage, double) {
      if (stage == last.stage) throw std::runtime_error("cancelled");
    };
    EXPECT_THROW(backend->segment(cloud.view(), {}, {}, cancel, report), std::runtime_error) << last.stage;
  }
  EXPECT_TRUE(backend->segment(cloud.view(), {}, {}, {}, report) == expected);
  EXPECT_EQ(report.stages.size(), stages.size());
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
