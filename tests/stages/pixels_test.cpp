// The RGB-D pipeline, on rendered rooms and on scenes whose answer is known by construction.
#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "host/pipelines/frame_method.hpp"
#include "tests/devices/fixture.hpp"
#include "tools/rooms/render.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

using rooms::Shot;
using rooms::ShotSpec;
using rooms::Viewpoint;

/// A floor at z = 0, a wall at x = 4 and whatever boxes are added; each is the object of its number from 1.
struct Stage {
  Stage() {
    add({0, 0, -0.1}, {4, 8, 0.1}, kFloor);
    add({4.1, 0, 2}, {0.1, 8, 2}, kWall);
  }
  void add(rooms::Vector centre, rooms::Vector half, Structure structure = kOther) {
    const auto label = static_cast<i32>(scene.objects.size() + 1);
    rooms::Shape shape{
        .pose = {}, .half_m = half, .paint = {}, .object = scene.objects.size(), .label = label};
    shape.pose.origin = centre;
    scene.shapes.push_back(shape);
    scene.objects.push_back({"box", structure, {}, label});
  }
  Shot shot(const Viewpoint& from, u32 width = 160, u32 height = 120, bool noisy = false) const {
    ShotSpec spec = ShotSpec::sized(width, height);
    spec.noisy = noisy;
    return rooms::render(scene, from, spec);
  }
  rooms::Scene scene;
};

RgbdResult label(FrameSegmenter& segmenter, const RgbdView& frame) {
  RgbdResult result;
  segmenter.label(frame, result);
  return result;
}

RgbdView hinted(const Shot& shot, const FrameHints& hints) {
  RgbdView view = shot.view();
  view.hints = hints;
  return view;
}

/// Over the pixels with depth.
template <class Found, class True>
double overlap(const Shot& shot, const Found& found, int value, const True& truth, int true_value) {
  double both = 0;
  double either = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (shot.depth_mm[i] == 0) continue;
    both += found[i] == value && truth[i] == true_value ? 1 : 0;
    either += found[i] == value || truth[i] == true_value ? 1 : 0;
  }
  return both / either;
}
double structure_iou(const Shot& shot, const RgbdResult& result, Structure structure) {
  return overlap(shot, result.structure, structure, shot.truth.structure, structure);
}

/// The id that covers most of a true object.
i32 id_on(const Shot& shot, const RgbdResult& result, i32 object) {
  std::map<i32, int> votes;
  for (std::size_t i = 0; i < result.object.size(); ++i)
    votes[result.object[i]] += shot.truth.object[i] == object ? 1 : 0;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

double floor_height(const RgbdResult& result) { return result.floor.value_or(FramePlane{}).offset_m; }

void expect_well_formed(const RgbdResult& result) {
  std::map<i32, i32> object_of_part;
  std::map<i32, int> structure_of_object;
  for (std::size_t i = 0; i < result.part.size(); ++i) {
    ASSERT_EQ(result.part[i] == 0, result.object[i] == 0);
    if (result.part[i] == 0) continue;
    ASSERT_EQ(object_of_part.emplace(result.part[i], result.object[i]).first->second, result.object[i]);
    ASSERT_EQ(structure_of_object.emplace(result.object[i], result.structure[i]).first->second,
              result.structure[i]);
  }
  EXPECT_EQ(result.objects.size(), structure_of_object.size());
  if (object_of_part.empty()) return;
  EXPECT_EQ(object_of_part.rbegin()->first, std::ssize(object_of_part));
  EXPECT_TRUE(result.continues || structure_of_object.rbegin()->first == std::ssize(structure_of_object));
}

class Pixels : public DeviceTest {
 protected:
  std::unique_ptr<FrameSegmenter> open(const RgbdOptions& options = {}) {
    return make_frame_segmenter(device, options);
  }
  RgbdResult alone(const RgbdView& frame, const RgbdOptions& options = {}) {
    return label(*open(options), frame);
  }
};

TEST_F(Pixels, FindTheFloorAndWallsOfRenderedRoomsFromAnyHeight) {
  for (const auto& [seed, height_m] : {std::pair{1U, 0.3}, {3U, 0.3}, {2U, 1.4}}) {
    const rooms::Scene scene = rooms::make_scene(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << " from " << height_m);
    const Shot shot = rooms::render(scene, rooms::wander(scene, 0, height_m, 0), ShotSpec::sized(320, 240));
    const RgbdResult result = alone(shot.view());
    expect_well_formed(result);
    EXPECT_GT(structure_iou(shot, result, kFloor), 0.85);
    EXPECT_GT(structure_iou(shot, result, kWall), 0.5);
    EXPECT_NEAR(floor_height(result), height_m, 0.02);
  }
}

TEST_F(Pixels, GiveTheCpusResults) {
  const rooms::Scene scene = rooms::make_scene(3);
  const RgbdOptions options{.height = true, .grid = true, .points = true};
  const auto segmenter = open(options);
  const auto cpu = on_cpu::make_frame_segmenter(3, options);
  for (const double time_s : {0.0, 0.1}) {
    const Shot shot = rooms::render(scene, rooms::wander(scene, 0, 1.2, time_s), ShotSpec::sized(161, 119));
    const RgbdResult a = label(*segmenter, shot.view());
    const RgbdResult b = label(*cpu, shot.view());
    EXPECT_TRUE(a.part == b.part && a.object == b.object && a.structure == b.structure);
    EXPECT_TRUE(a.floor == b.floor && a.planes == b.planes && a.objects == b.objects && a.grid == b.grid);
    EXPECT_EQ(a.continues, time_s > 0);
  }
}

TEST_F(Pixels, CutStackedBoxesApartAndMeasureThem) {
  Stage stage;
  stage.add({2, 0.5, 0.2}, {0.25, 0.4, 0.2});
  stage.add({2, 0.5, 0.55}, {0.1, 0.2, 0.15});
  const Shot shot = stage.shot({.eye = {0, -0.5, 1.4}, .heading_deg = 15, .pitch_deg = -25}, 320, 240);
  const RgbdResult result = alone(shot.view());
  for (const i32 object : {1, 2, 3, 4})
    EXPECT_GT(overlap(shot, result.object, id_on(shot, result, object), shot.truth.object, object), 0.9)
        << object;
  const FrameObject& box = result.objects.at(id_on(shot, result, 3) - 1);
  EXPECT_NEAR(box.box.size[0], 0.8, 0.08);
  EXPECT_NEAR(box.box.size[1], 0.5, 0.08);
  EXPECT_NEAR(box.box.size[2], 0.4, 0.08);
  EXPECT_EQ(box.pixels, static_cast<std::size_t>(std::ranges::count(result.object, box.id)));
  ASSERT_EQ(result.planes.size(), 2U);
  for (const FramePlane& plane : result.planes)
    EXPECT_NEAR(plane.offset_m, plane.structure == kFloor ? 1.4 : 4, 0.01);
}

TEST_F(Pixels, KeepIdsWhileTheCameraTurnsAndStartAfreshAfterACut) {
  Stage stage;
  stage.add({2.5, 0.3, 0.25}, {0.25, 0.25, 0.25});
  stage.add({2.2, -0.6, 0.15}, {0.15, 0.15, 0.15});
  const auto segmenter = open();
  std::map<i32, std::set<i32>> ids;
  for (const double heading_deg : {-3, 0, 3}) {
    const Shot shot =
        stage.shot({.eye = {0, 0, 1.4}, .heading_deg = heading_deg, .pitch_deg = -20}, 120, 90, true);
    const RgbdResult result = label(*segmenter, shot.view());
    for (const i32 object : {1, 2, 3, 4}) ids[object].insert(id_on(shot, result, object));
  }
  for (const auto& [object, given] : ids) EXPECT_EQ(given.size(), 1U) << object;

  const Shot other = stage.shot({.eye = {2.8, 2, 0.3}, .pitch_deg = -10});
  const RgbdResult after = label(*segmenter, other.view());
  EXPECT_FALSE(after.continues);
  EXPECT_TRUE(after.object == alone(other.view()).object);
  EXPECT_NEAR(floor_height(after), 0.3, 0.01);
}

TEST_F(Pixels, ADeskThatHidesTheRememberedFloorIsNoFloor) {
  Stage stage;
  stage.add({2.2, -2, 0.72}, {1.8, 3, 0.03});
  const auto segmenter = open();
  RgbdResult result;
  for (const double y : {0.3, -2.0}) {
    const Viewpoint from{.eye = {0.5, y, 1.4}, .pitch_deg = -25};
    const Viewpoint seen = y > 0 ? Viewpoint{.eye = from.eye, .heading_deg = 40, .pitch_deg = -25} : from;
    result = label(*segmenter, hinted(stage.shot(seen), {.pose = seen.pose()}));
    EXPECT_EQ(result.floor_seen, y > 0);
    EXPECT_NEAR(floor_height(result), 1.4, 0.02);
  }
}

TEST_F(Pixels, TheFootOfAStepDownIsNeverFree) {
  Stage stage;
  stage.add({-1, 0, 0.06}, {2, 8, 0.06});  // ends at x = 1
  for (const FrameHints& hints : {FrameHints{}, FrameHints{.camera_height_m = 0.3}}) {
    const auto segmenter = open({.grid = true});
    for (const double x : {0.2, 0.4, 0.6, 0.8}) {
      const Shot shot = stage.shot({.eye = {x, 0, 0.42}, .pitch_deg = -15}, 80, 60);
      const RgbdResult result = label(*segmenter, hinted(shot, hints));
      EXPECT_NEAR(floor_height(result), 0.3, 0.02) << x;
      const OccupancyGrid& grid = result.grid;
      const auto beyond = (grid.rows - static_cast<std::size_t>((1.1 - x) / grid.cell_m)) * grid.columns;
      EXPECT_EQ(std::ranges::count(std::span(grid.cells).first(beyond), Occupancy::kFree), 0) << x;
    }
  }
}

TEST_F(Pixels, TheFloorAndIdsOutlastBlankAndCoveredFrames) {
  Stage stage;
  stage.add({2.5, 0.3, 0.25}, {0.25, 0.25, 0.25});
  const Shot shot = stage.shot({.eye = {0, 0, 1.4}, .pitch_deg = -20}, 80, 60);
  const auto segmenter = open();
  const RgbdResult before = label(*segmenter, shot.view());
  for (const auto& [columns, depth_mm] : {std::pair{80U, 0}, {80U, 300}, {50U, 1000}}) {
    Shot covered = shot;
    for (std::size_t i = 0; i < covered.depth_mm.size(); ++i) {
      if (i % 80 < columns) covered.depth_mm[i] = static_cast<std::uint16_t>(depth_mm);
    }
    EXPECT_NEAR(floor_height(label(*segmenter, covered.view())), 1.4, 0.02) << depth_mm;
    const RgbdResult after = label(*segmenter, shot.view());
    EXPECT_TRUE(after.continues && after.object == before.object) << depth_mm;
  }
}

TEST_F(Pixels, ABoxThatStandsFreeIsNoWallEvenInSparseDepth) {
  Stage stage;
  stage.add({1.1, 0, 0.35}, {0.3, 0.3, 0.35});
  Shot shot = stage.shot({.eye = {0, 0, 0.3}});
  EXPECT_GT(structure_iou(shot, alone(shot.view()), kWall), 0.9);

  shot = stage.shot({.eye = {0, 0, 0.3}}, 640, 480);
  for (std::size_t i = 0; i < shot.depth_mm.size(); ++i) {
    if (i % 2 != 0 || i / 640 % 2 != 0) shot.depth_mm[i] = 0;
  }
  const RgbdResult sparse = alone(shot.view(), {.grid = true});
  EXPECT_GT(structure_iou(shot, sparse, kFloor), 0.9);
  EXPECT_GT(std::ranges::count(sparse.grid.cells, Occupancy::kOccupied), 10);
}

TEST_F(Pixels, HintsFindASliverOfFloor) {
  const Viewpoint from{.eye = {3.3, 0, 0.3}};
  const Shot shot = Stage().shot(from);
  ASSERT_LT(std::ranges::count(shot.truth.structure, kFloor), 160 * 5);
  for (const FrameHints& hints : {FrameHints{.gravity = Xyz{0, 9.8, 0}}, FrameHints{.camera_height_m = 0.3},
                                  FrameHints{.pose = from.pose()}}) {
    const RgbdResult result = alone(hinted(shot, hints));
    EXPECT_GT(structure_iou(shot, result, kFloor), 0.6);
    EXPECT_NEAR(floor_height(result), 0.3, 0.03);
  }
  EXPECT_FALSE(alone(Stage().shot({.eye = {3, 0, 1.4}}).view()).floor);
}

TEST_F(Pixels, TheGridIsFreeOnlyWhereFloorWasMeasured) {
  Stage stage;
  stage.add({2.125, -0.5, 0.2}, {0.1, 0.2, 0.2});
  Shot shot = stage.shot({.eye = {0, 0, 1.4}, .pitch_deg = -30}, 320, 240);
  for (std::size_t i = 0; i < shot.depth_mm.size(); ++i) {
    if (i % 320 < 120) shot.depth_mm[i] = 0;
  }
  const RgbdResult result = alone(shot.view(), {.height = true, .grid = true});
  const OccupancyGrid& grid = result.grid;
  const auto at = [&](double right_m, double ahead_m) {
    const auto row = grid.rows - 1 - static_cast<std::size_t>(ahead_m / grid.cell_m);
    return grid
        .cells[row * grid.columns + static_cast<std::size_t>(right_m / grid.cell_m + grid.columns / 2.0)];
  };
  EXPECT_EQ(at(0.02, 1.52), Occupancy::kFree);
  EXPECT_EQ(at(0.52, 2.12), Occupancy::kOccupied);
  EXPECT_EQ(at(0.62, 2.62), Occupancy::kUnknown);  // behind the box
  EXPECT_EQ(at(-0.8, 2), Occupancy::kUnknown);     // without depth
  float highest_m = 0;
  for (std::size_t i = 0; i < shot.depth_mm.size(); ++i) {
    ASSERT_EQ(std::isnan(result.height_m[i]), shot.depth_mm[i] == 0);
    if (shot.truth.object[i] == 3) highest_m = std::max(highest_m, result.height_m[i]);
  }
  EXPECT_NEAR(highest_m, 0.4, 0.01);
}

TEST_F(Pixels, RandomAndEmptyFramesOfAnySizeGetWellFormedLabels) {
  std::mt19937 random(7);
  const auto segmenter = open({.grid = true});
  for (const auto& [width, height] : {std::pair{1U, 1U}, {1U, 9U}, {7U, 2U}, {33U, 21U}, {301U, 145U}}) {
    std::vector<float> depth(std::size_t{width} * height);
    const RgbdView frame{
        .camera = {.depth = ShotSpec::sized(width, height).lens, .encoding = DepthEncoding::kFloatMetres},
        .depth = depth.data()};
    const RgbdResult empty = label(*segmenter, frame);
    EXPECT_EQ(std::ranges::count(empty.object, 0), std::ssize(depth));
    EXPECT_TRUE(empty.valid_pixels == 0 && !empty.floor && empty.objects.empty());
    for (float& z : depth)
      z = random() % 8 == 0 ? bits_as<float>(static_cast<u32>(random()))
                            : 2 + static_cast<float>(random() % 100) / 1000;
    expect_well_formed(label(*segmenter, frame));
  }
}

TEST_F(Pixels, EachEncodingGivesItsDepth) {
  const auto depth_of = [&](DepthEncoding encoding, std::uint16_t stored) {
    const Camera camera{.depth = {1, 1, 1, 1, 0, 0}, .encoding = encoding, .depth_units_per_m = 5000};
    return alone({.camera = camera, .depth = &stored}, {.shapes = false, .points = true}).xyz[2];
  };
  EXPECT_FLOAT_EQ(depth_of(DepthEncoding::kUint16, 7500), 1.5F);
  EXPECT_FLOAT_EQ(depth_of(DepthEncoding::kSunRgbd, 0x1941), 9);  // 0x2328, rotated
  EXPECT_NEAR(depth_of(DepthEncoding::kKinectDisparity, 759), 1, 0.001);
  EXPECT_TRUE(std::isnan(depth_of(DepthEncoding::kKinectDisparity, 2047)));
}

TEST_F(Pixels, PointsProjectBackThroughTheLensAndTakeTheColourThere) {
  const Distortion d{.k1 = 0.2, .k2 = -0.1, .p1 = 0.004, .p2 = -0.003, .k4 = 0.3};
  const ColorCamera color{{200, 150, 120, 120, 100, 75}, {.translation_m = {0.05, 0, 0}}};
  const std::vector<std::uint16_t> depth(std::size_t{40} * 30, 1000);
  std::vector<u8> rgb;
  for (int i = 0; i < 200 * 150; ++i)
    rgb.insert(rgb.end(), {static_cast<u8>(i % 200), static_cast<u8>(i / 200), 1});
  const Camera camera{.depth = {40, 30, 35, 36, 19, 15, d}, .color = color};
  const RgbdResult result =
      alone({.camera = camera, .depth = depth.data(), .rgb = rgb.data()}, {.points = true});
  for (std::size_t i = 0; i < depth.size(); ++i) {
    const double x = result.xyz[3 * i];
    const double y = result.xyz[3 * i + 1];
    const double r2 = x * x + y * y;
    const double scale = (1 + d.k1 * r2 + d.k2 * r2 * r2) / (1 + d.k4 * r2);
    const std::size_t row = i / 40;
    ASSERT_NEAR(35 * (x * scale + 2 * d.p1 * x * y + d.p2 * (r2 + 2 * x * x)) + 19, i % 40, 0.01);
    ASSERT_NEAR(36 * (y * scale + d.p1 * (r2 + 2 * y * y) + 2 * d.p2 * x * y) + 15, row, 0.01);
    ASSERT_NEAR(result.rgb[3 * i], 120 * (x + 0.05) + 100, 0.51);
    ASSERT_NEAR(result.rgb[3 * i + 1], 120 * y + 75, 0.51);
  }
}

TEST_F(Pixels, AnOrganisedCloudGetsTheLabelsOfItsDepthImage) {
  const Shot shot = Stage().shot({.eye = {0, 0, 1.4}, .pitch_deg = -20}, 80, 60);
  const RgbdResult lifted = alone(shot.view(), {.points = true});
  EXPECT_TRUE(alone({.camera = {.depth = {80, 60}}, .xyz = lifted.xyz.data()}).object == lifted.object);
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET
