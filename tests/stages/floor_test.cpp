#include <random>

#include "host/pipelines/floor_method.hpp"
#include "kernels/floor/fuzzy_clusters.hpp"
#include "kernels/floor/markers.hpp"
#include "tests/devices/fixture.hpp"
#include "tests/floor/references.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {
namespace {

using namespace floor_references;

class FloorTest : public DeviceTest {
 protected:
  Bytes noise(std::size_t size, int low = 0, int high = 255) {
    Bytes bytes(size);
    for (u8& byte : bytes) byte = low + (random() % (high - low + 1));
    return bytes;
  }

  std::mt19937 random{1};
};

TEST_F(FloorTest, ResizingAveragesTheAreaOfEachPixel) {
  for (const auto [width, height, to_width, to_height] :
       {std::array{200, 31, 17, 12}, {5, 4, 13, 9}, {1, 1, 4, 3}, {9, 40, 16, 7}, {8, 6, 8, 6}}) {
    const Bytes rgb = noise(3 * width * height);
    const auto to = make_raster<u8>(arena, to_width, to_height, 3);
    resize_colors(device, {u32(width), u32(height), arena.upload(rgb)}, to);
    const Bytes resized = get(to.values);
    for (int i = 0; i < 3 * to_width * to_height; ++i) {
      ASSERT_NEAR(
          resized[i],
          resampled(rgb, width, height, 3, i / 3 % to_width, i / 3 / to_width, i % 3, to_width, to_height),
          0.501)
          << width << "x" << height;
    }
  }
}

TEST_F(FloorTest, EnlargingIsBilinearAndTheMaskIsItsThreshold) {
  constexpr int kWidth = 530;
  constexpr int kHeight = 7;
  std::vector<float> small;
  for (const u8 byte : noise(6 * 3)) small.push_back(byte / 255.F);
  const Raster<const float> from{6, 3, arena.upload(small)};
  const auto large = make_raster<float>(arena, kWidth, kHeight);
  const auto cut = make_raster<u8>(arena, kWidth, kHeight);
  interpolate(device, from, large);
  cut_mask(device, from, 0.4F, cut);
  const auto values = get(large.values);
  const auto mask = get(cut.values);
  for (int i = 0; i < kWidth * kHeight; ++i) {
    ASSERT_NEAR(values[i], resampled(small, 6, 3, 1, i % kWidth, i / kWidth, 0, kWidth, kHeight), 1e-5);
    ASSERT_EQ(mask[i], values[i] > 0.4F ? 255 : 0);
  }
}

TEST_F(FloorTest, FuzzyCentresAreAFixedPointAndPixelsTakeTheNearest) {
  constexpr u32 kCount = 300;
  std::vector<Point> points(kCount);
  std::vector<float> planes(kFeatures * kCount);
  for (u32 i = 0; i < kCount; ++i) {
    for (u32 f = 0; f < kFeatures; ++f)
      points[i][f] = planes[f * kCount + i] = (i % 3 == f ? 100.F : -40.F) + random() % 90;
  }
  const Features features{kCount, arena.upload(planes)};
  const auto fitted = fit_fuzzy_centres(arena, features, 3);
  std::vector<Point> centres;
  for (const Centre& c : get(fitted)) centres.push_back({c[0], c[1], c[2], c[3]});
  const auto next = next_centres(points, centres);
  for (u32 k = 0; k < 3; ++k) EXPECT_LT(distance2(centres[k], next[k]), 0.01);
  const Bytes clusters = get(assign_clusters(arena, features, fitted));
  EXPECT_EQ(std::set(clusters.begin(), clusters.begin() + 3).size(), 3);
  for (u32 i = 0; i < kCount; ++i) {
    ASSERT_EQ(clusters[i], clusters[i % 3]);
    for (const Point& other : centres)
      ASSERT_LE(distance2(points[i], centres[clusters[i]]), distance2(points[i], other));
  }
}

TEST_F(FloorTest, TextureTellsARugFromAFloorOfItsColourButACleanEdgeHasNone) {
  Bytes rgb(3 * 24 * 8);
  for (u32 i = 0; i < 24 * 8; ++i)
    std::fill_n(&rgb[3 * i], 3, i % 24 < 8 ? 20 : i % 24 < 16 ? 128 : (i + i / 24) % 2 * 40 + 108);
  const auto planes = get(describe_pixels(arena, {24, 8, arena.upload(rgb)}).planes);
  for (u32 i = 0; i < 24 * 8; ++i) EXPECT_EQ(planes[3 * 24 * 8 + i] > 0, i % 24 >= 16) << i;
}

TEST_F(FloorTest, RegionsAreConnectedPiecesWithSpecksAbsorbed) {
  // Three stripes, the outer two of one cluster, and a speck on a border that is nearer to the first in
  // colour.
  Bytes clusters(30 * 10);
  Bytes rgb(3 * clusters.size());
  for (u32 i = 0; i < 300; ++i) {
    const bool speck = i == 160 || i == 190;
    clusters[i] = speck ? 2 : i % 30 / 10 % 2;
    rgb[3 * i] = speck ? 60 : 200 * clusters[i];
  }
  const Raster<const u8> colors{30, 10, arena.upload(rgb)};
  const ColorRegions regions = connect_clusters(arena, colors, arena.upload(clusters), 0);
  const auto of_pixel = get(regions.of_pixel);
  for (u32 i = 0; i < 300; ++i) ASSERT_EQ(of_pixel[i], i == 160 || i == 190 ? 0 : i % 30 / 10) << i;
  EXPECT_EQ(regions.links.size(), 20 + 2);
  EXPECT_EQ(connect_clusters(arena, colors, arena.filled<u8>(300), 5).count, 12);
}

TEST_F(FloorTest, MergingAgreesWithASerialReference) {
  for (u32 trial = 0; trial < 3; ++trial) {
    // Squares of 6 x 6 pixels with broad histograms, so that no two similarities tie.
    constexpr u32 kSide = 30;
    const Bytes levels = noise(3 * 25, 0, 14);
    Bytes rgb = noise(3 * kSide * kSide, 0, 32);
    for (u32 i = 0; i < rgb.size(); ++i)
      rgb[i] += levels[(i / 3 / kSide / 6 * 5 + i / 3 % kSide / 6) * 3 + i % 3];
    const Raster<const u8> colors{kSide, kSide, arena.upload(rgb)};
    const ColorRegions regions = connect_clusters(arena, colors, arena.filled<u8>(kSide * kSide), 6);
    std::vector<Mark> marks(regions.count);
    std::vector<int> numbers(regions.count);
    for (u32 i = 0; i < 4; ++i) {
      const u32 region = 6 * i + random() % 6;
      marks[region] = static_cast<Mark>(numbers[region] = 1 + i % 2);
    }
    const auto merged = get(merge_by_similarity(arena, colors, regions, arena.upload(marks)));
    const auto of_pixel = get(regions.of_pixel);
    const auto expected = Merging(rgb, kSide, of_pixel, numbers).run();
    for (u32 i = 0; i < of_pixel.size(); ++i)
      ASSERT_EQ(static_cast<int>(merged[of_pixel[i]]), expected[i]) << trial;
  }
}

TEST_F(FloorTest, OnlyPatchesWithSurePixelsAreKept) {
  const std::vector<float> probability{0.98F, 0.6F, 0.2F, 0.8F,  //
                                       0.10F, 0.7F, 0.3F, 0.8F,  //
                                       0.60F, 0.4F, 0.7F, 0.1F};
  EXPECT_EQ(get(drop_unsure_patches(arena, {4, 3, arena.upload(probability)}, 0.5F, 0.9F).values),
            (std::vector<float>{0.98F, 0.6F, 0.2F, 0, 0.1F, 0.7F, 0.3F, 0, 0, 0.4F, 0, 0.1F}));
  EXPECT_EQ(get(drop_unsure_patches(arena, {4, 3, arena.upload(probability)}, 0.5F, 0.94F).values),
            (std::vector<float>{0, 0, 0.2F, 0, 0.1F, 0, 0.3F, 0, 0, 0.4F, 0, 0.1F}))
      << "nothing is very sure";
}

TEST_F(FloorTest, AThinStrokeSurvivesShrinking) {
  Bytes strokes(40 * 40, kMarkNone);
  strokes[5 * 40 + 39] = kMarkFloor;
  strokes[25 * 40] = kMarkOther;
  EXPECT_EQ(get(shrink_strokes(arena, {40, 40, arena.upload(strokes)}, 2, 2)),
            (std::vector{Mark::kUnmarked, Mark::kFloor, Mark::kOther, Mark::kUnmarked}));
}

/// Sure of the top and bottom thirds, and between them unsure, with its border three rows too low. It takes
/// what is all but black for floor.
class BlurredNetwork final : public FloorNetwork {
 public:
  bool on_gpu() override { return false; }
  net::Size input_size(net::Size /*picture*/) override { return {24, 18}; }
  void reset() override {}
  void run(const net::Batch& batch, bool /*is_video*/) override {
    counts.push_back(batch.count);
    for (std::size_t i = 0; i < batch.count * batch.size.pixels(); ++i) {
      const float row = 2.F * (i / 24 % 18) + 1;
      batch.probability[i] = batch.rgb[3 * i + 2] < 10 ? 1 : std::clamp(0.5F + (row - 21) / 12, 0.F, 1.F);
    }
  }

  std::vector<std::size_t> counts;
};

class FloorPipelineTest : public FloorTest {
 protected:
  static constexpr u32 kWidth = 48;
  static constexpr u32 kHeight = 36;

  /// A grey wall over a brown floor, from row 18 on.
  FloorPipelineTest() : rgb(noise(3 * kWidth * kHeight, 0, 5)) {
    for (u32 i = 0; i < rgb.size(); ++i) rgb[i] += i < rgb.size() / 2 ? 200 : 150 - 50 * (i % 3);
  }

  FloorResult find(const FloorOptions& options, const u8* markers = nullptr) {
    const PhotoView photo{kWidth, kHeight, rgb.data(), markers};
    FloorResult result;
    const net::Size size = needs_network(photo, options) ? net::Size{24, 18} : net::Size{};
    find_floors(device, nullptr, network, size, false, options, std::array{&photo}, std::array{&result});
    return result;
  }
  static Buffer<u8> floor_from(u32 row) {
    Buffer<u8> mask(kWidth * kHeight, kMarkFloor);
    std::fill_n(mask.begin(), row * kWidth, kMarkOther);
    return mask;
  }

  Bytes rgb;
  BlurredNetwork network;
};

TEST_F(FloorPipelineTest, MergingSnapsTheNetworksBorderToTheEdge) {
  EXPECT_EQ(find({.refine = Refinement::kOff}).mask, floor_from(21));
  const FloorResult merged =
      find({.refine = Refinement::kMerge, .clusters = 2, .probability = true, .regions = true});
  EXPECT_EQ(merged.mask, floor_from(18));
  EXPECT_NEAR(merged.probability[18 * kWidth], 0.5 - 2.5 / 12, 1e-5);
  EXPECT_EQ(merged.regions.front(), 1);
  EXPECT_NE(merged.regions[17 * kWidth], merged.regions[18 * kWidth]);
}

TEST_F(FloorPipelineTest, ThePapersRulesFollowStrokesWithNoNetwork) {
  Bytes strokes(kWidth * kHeight, kMarkNone);
  strokes.front() = kMarkFloor;
  strokes.back() = kMarkOther;
  auto expected = floor_from(18);
  std::ranges::reverse(expected);
  EXPECT_EQ(find({.rules = Rules::kPaper, .clusters = 2}, strokes.data()).mask, expected);
  EXPECT_TRUE(network.counts.empty());
}

TEST_F(FloorPipelineTest, AStrokeCorrectsWhatTheNetworkIsSureOf) {
  for (u32 row = 2; row < 10; ++row) std::fill_n(&rgb[3 * (row * kWidth + 8)], 3 * 20, 0);
  Bytes strokes(kWidth * kHeight, kMarkNone);
  EXPECT_EQ(find({.clusters = 3}, strokes.data()).mask[5 * kWidth + 24], kMarkFloor);
  strokes[5 * kWidth + 10] = kMarkOther;
  EXPECT_EQ(find({.clusters = 3}, strokes.data()).mask, floor_from(18));
}

TEST_F(FloorPipelineTest, ABatchGivesWhatEachPhotoGivesAlone) {
  const Bytes black(3 * 5 * 7);
  const PhotoView first{5, 7, black.data()};
  const PhotoView second{kWidth, kHeight, rgb.data()};
  std::array<FloorResult, 2> results;
  find_floors(device, nullptr, network, {24, 18}, false, {.refine = Refinement::kOff},
              std::array{&first, &second}, std::array{results.data(), &results[1]});
  EXPECT_EQ(network.counts, std::vector<std::size_t>{2});
  EXPECT_EQ(results[0].mask, Buffer<u8>(5 * 7, kMarkFloor));
  EXPECT_EQ(results[1].mask, floor_from(21));
}

/// Only the strict device counts them.
template <class AnyDevice>
void expect_waits(const AnyDevice& device, u64 most) {
  if constexpr (requires { device.counts(); }) {
    EXPECT_LE(device.counts().waits, most);
  }
}

TEST_F(FloorPipelineTest, RegionsAreTheCpusAndCostFewWaits) {
  // One wait is for this network, which is on the host, and one for the results.
  find({.refine = Refinement::kOff});
  expect_waits(device, 2);
  rgb = noise(rgb.size(), 20, 90);
  const FloorOptions options{.refine = Refinement::kMerge, .clusters = 4, .regions = true};
  const FloorResult here = find(options);
  expect_waits(device, 2 + 6);
  const PhotoView photo{kWidth, kHeight, rgb.data()};
  FloorResult there;
  on_cpu::make_floor_pipeline(1, options, std::make_unique<BlurredNetwork>())->find({&photo, 1}, {&there, 1});
  EXPECT_EQ(here.regions, there.regions);
  EXPECT_EQ(here.mask, there.mask);
}

TEST_F(FloorPipelineTest, AStackCostsTheWaitsOfOnePhotoAndGivesWhatEachGivesAlone) {
  constexpr u32 kPhotos = 5;
  const FloorOptions options{.clusters = 4, .probability = true, .regions = true};
  std::array<Bytes, kPhotos> pictures;
  std::array<PhotoView, kPhotos> photos;
  std::array<FloorResult, kPhotos> together;
  std::vector<const PhotoView*> inputs;
  std::vector<FloorResult*> outputs;
  for (u32 i = 0; i < kPhotos; ++i) {
    // More pixels than fuzzy c-means samples, and two plain photos in a row.
    pictures[i] = i < 2 ? Bytes(3 * 60 * 40) : noise(3 * 60 * 40, 0, 30 * static_cast<int>(i));
    inputs.push_back(&(photos[i] = {60, 40, pictures[i].data()}));
    outputs.push_back(&together[i]);
  }
  find_floors(device, nullptr, network, {24, 18}, false, options, inputs, outputs);
  expect_waits(device, 6);
  const auto alone = on_cpu::make_floor_pipeline(1, options, std::make_unique<BlurredNetwork>());
  for (u32 i = 0; i < kPhotos; ++i) {
    FloorResult expected;
    alone->find({&photos[i], 1}, {&expected, 1});
    EXPECT_EQ(together[i].probability, expected.probability) << i;
    EXPECT_EQ(together[i].regions, expected.regions) << i;
    EXPECT_EQ(together[i].mask, expected.mask) << i;
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET::photos
