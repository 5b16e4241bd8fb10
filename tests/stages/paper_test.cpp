// The stages of the published RGB-D method.
#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "host/pipelines/frame_segmenter.hpp"
#include "kernels/pixels/lifting.hpp"
#include "kernels/pixels/paper/clusters.hpp"
#include "kernels/pixels/paper/median_filter.hpp"
#include "kernels/pixels/paper/method.hpp"
#include "kernels/pixels/paper/regions.hpp"
#include "tests/devices/fixture.hpp"
#include "tools/rooms/render.hpp"

namespace roomcut::ROOMCUT_TARGET::paper {
namespace {

constexpr u32 kWidth = 37, kHeight = 23, kPixels = kWidth * kHeight;

class Paper : public DeviceTest {
 protected:
  std::vector<u8> random_bytes(u32 count, u32 below) {
    std::vector<u8> bytes(count);
    for (u8& byte : bytes) byte = static_cast<u8>(random() % below);
    return bytes;
  }
  PixelImage lift(const rooms::Shot& shot) {
    return lift_pixels(arena, shot.view(),
                       decode_depth(arena, shot.view(), cast_rays(arena, shot.camera.depth)), true);
  }

  std::mt19937 random{1};
};

/// Felzenszwalb and Huttenlocher's algorithm, one edge at a time, with `order` breaking ties.
std::vector<u32> regions_in_sequence(const std::vector<u8>& levels, std::vector<u32> order, double k) {
  std::ranges::stable_sort(order, {}, [&](u32 edge) { return levels[edge]; });
  std::vector<u32> region(kPixels);
  std::iota(region.begin(), region.end(), 0);
  std::vector<double> threshold(kPixels, k);
  for (const u32 edge : order) {
    if (levels[edge] == kNoEdge) break;
    const u32 a = region[edge / 2];
    const u32 b = region[edge / 2 + (edge % 2 == 0 ? 1 : kWidth)];
    const double weight = levels[edge] * levels[edge];
    if (a == b || weight > threshold[a] || weight > threshold[b]) continue;
    std::ranges::replace(region, std::max(a, b), std::min(a, b));
    threshold[std::min(a, b)] = weight + k / static_cast<double>(std::ranges::count(region, std::min(a, b)));
  }
  return region;
}

TEST_F(Paper, RegionsAreThoseOfTheSequentialAlgorithm) {
  for (const u32 k : {100, 800, 3000}) {
    auto levels = random_bytes(2 * kPixels, kWeightLevels + 1);
    for (std::size_t i = 0; i < kPixels; ++i) {
      if (i % kWidth == kWidth - 1) levels[2 * i] = kNoEdge;
      if (i / kWidth == kHeight - 1) levels[2 * i + 1] = kNoEdge;
    }
    std::vector<u32> order(levels.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    const auto found = download(device, grow_regions(arena, kWidth, arena.upload(levels), k));
    EXPECT_EQ(found, regions_in_sequence(levels, order, k));
    EXPECT_GT(std::set(found.begin(), found.end()).size(), 5U);
  }
}

template <class Visit>
void in_window(u32 pixel, i32 reach, const Visit& visit) {
  for (u32 i = 0; i < kPixels; ++i) {
    const auto near = [&](u32 a, u32 b) { return std::abs(static_cast<i32>(a - b)) <= reach; };
    if (near(i % kWidth, pixel % kWidth) && near(i / kWidth, pixel / kWidth)) visit(i);
  }
}

TEST_F(Paper, MedianIsThatOfTheSortedWindow) {
  const auto kinds = random_bytes(kPixels, 9);
  const auto found = download(device, filter_by_median(arena, kWidth, kHeight, arena.upload(kinds)));
  for (u32 pixel = 0; pixel < kPixels; ++pixel) {
    std::vector<u8> window;
    in_window(pixel, kMedianReach, [&](u32 i) {
      if (kinds[i] != 0) window.push_back(kinds[i]);
    });
    std::ranges::sort(window);
    ASSERT_EQ(found[pixel], kinds[pixel] != 0 ? window[(window.size() - 1) / 2] : 0) << pixel;
  }
}

TEST_F(Paper, TextureIsThatOfTheCooccurrenceMatrix) {
  const auto values = random_bytes(kPixels, 256);
  const auto found =
      download(device, measure_texture(arena, {kWidth, kHeight, {}, {}, {}, {}, 1}, arena.upload(values)));
  for (u32 pixel = 0; pixel < kPixels; pixel += 7) {
    std::set<u32> window;
    in_window(pixel, 2, [&](u32 i) { window.insert(i); });
    std::map<std::pair<int, int>, double> matrix;
    double pairs = 0;
    for (const u32 i : window) {
      if (!window.contains(i + 1)) continue;
      ++matrix[{values[i] / 32, values[i + 1] / 32}];
      ++pairs;
    }
    const auto mean = [&](const auto& of) {
      double sum = 0;
      for (const auto& [at, count] : matrix) sum += of(at.first, at.second) * count / pairs;
      return sum;
    };
    const double row = mean([](int i, int) { return i; });
    const double column = mean([](int, int j) { return j; });
    const double spread = std::sqrt(mean([&](int i, int) { return (i - row) * (i - row); }) *
                                    mean([&](int, int j) { return (j - column) * (j - column); }));
    EXPECT_NEAR(found[pixel].contrast, mean([](int i, int j) { return (i - j) * (i - j); }), 1e-4);
    EXPECT_NEAR(found[pixel].correlation,
                mean([&](int i, int j) { return (i - row) * (j - column) / spread; }), 1e-4);
    EXPECT_NEAR(found[pixel].energy, mean([&](int i, int j) { return matrix.at({i, j}) / pairs; }), 1e-5);
    EXPECT_NEAR(found[pixel].homogeneity, mean([](int i, int j) { return 1.0 / (1 + std::abs(i - j)); }),
                1e-5);
  }
}

TEST_F(Paper, WallIsOneSurfaceOnBothSidesOfAColumn) {
  rooms::Shot shot{{rooms::ShotSpec::sized(60, 40).lens},
                   std::vector<std::uint16_t>(2400, 2000),
                   std::vector<u8>(7200),
                   {}};
  for (u32 i = 0; i < 2400; ++i) shot.depth_mm[i] = i % 60 / 20 == 1 ? 1000 : 2000;
  const PixelImage image = lift(shot);
  const auto index = download(device, find_surfaces(arena, image, fit_normals(arena, image)).index);
  EXPECT_TRUE(index[0] != 0 && index[30] != 0 && index[0] != index[30]);
  for (u32 i = 0; i < 2400; ++i) ASSERT_EQ(index[i], index[i % 60 / 20 == 1 ? 30 : 0]) << i;
}

TEST_F(Paper, VanishingPointsGiveTheRoomsAxes) {
  const rooms::Scene scene = rooms::make_scene(1);
  rooms::Viewpoint viewpoint = rooms::wander(scene, 1, 1.4, 0);
  viewpoint.roll_deg = 12;
  auto spec = rooms::ShotSpec::sized(400, 300);
  spec.noisy = false;
  const PixelImage image = lift(rooms::render(scene, viewpoint, spec));
  const auto blurred = blur_values(arena, image, find_values(arena, image));
  const Axes axes = download(device, find_room_axes(arena, image, blurred, {}, {0, -1, 0})).front();

  const auto r = viewpoint.pose().rotation;
  const Vec3 along_wall =
      (Vec3d{r[0], r[1], r[2]} * scene.pose.turn.cos + Vec3d{r[3], r[4], r[5]} * scene.pose.turn.sin)
          .as<float>();
  EXPECT_GT(dot(axes.z, Vec3d{r[6], r[7], r[8]}.as<float>()), cos_deg(2));
  EXPECT_GT(std::max(std::abs(dot(axes.x, along_wall)), std::abs(dot(axes.y, along_wall))), cos_deg(3));
}

// Where k-means has ended, each pixel is nearest to the mean of its own cluster.
TEST_F(Paper, EachPixelEndsInTheClusterOfTheNearestMean) {
  std::vector<u32> rgb(kPixels), regions(kPixels);
  for (u32& colour : rgb) colour = random() % (1 << 24);
  rgb[0] = 0;
  rgb[1] = 0xFFFFFF;
  const auto ones = arena.filled<float>(kPixels, 1);
  const Features features{{kWidth, kHeight, ones, ones, ones, arena.upload(rgb), 1},
                          arena.filled<Vec3>(kPixels),
                          arena.filled<Texture>(kPixels),
                          arena.filled<Axes>(1),
                          arena.filled<u8>(kPixels),
                          arena.upload(regions)};
  const auto kinds = arena.filled<u8>(kPixels, kUnclustered);
  cluster_pixels(device, features, kinds);
  const auto found = download(device, kinds);

  const auto colour = [&](u32 i) {
    return Triple<u32>{rgb[i] & 0xFF, rgb[i] >> 8 & 0xFF, rgb[i] >> 16}.as<float>();
  };
  std::map<u8, Vec3> means;
  for (u32 i = 0; i < kPixels; ++i)
    means[found[i]] =
        means[found[i]] + colour(i) * (1 / static_cast<float>(std::ranges::count(found, found[i])));
  ASSERT_EQ(means.size(), kClusters);
  for (u32 i = 0; i < kPixels; ++i) {
    for (const auto& [kind, mean] : means)
      ASSERT_LE(length(colour(i) - means[found[i]]), length(colour(i) - mean) + 1) << i;
  }
}

TEST_F(Paper, WholeMethodNeverWaitsAndGivesTheCpusLabels) {
  const rooms::Scene scene = rooms::make_scene(1);
  rooms::Shot shot = rooms::render(scene, rooms::wander(scene, 1, 1.4, 0), rooms::ShotSpec::sized(128, 96));
  for (const bool blind : {false, true}) {
    if (blind) std::ranges::fill(shot.depth_mm, 0);
    const std::size_t pixels = shot.depth_mm.size();
    const PixelLabels labels{arena.make<i32>(pixels), arena.make<i32>(pixels), arena.make<u8>(pixels)};
    const u64 before = waits_of(device);
    segment_as_published(arena, lift(shot), {0, -1, 0}, labels, arena.make<float>(kPaperFeatures * pixels));
    EXPECT_EQ(waits_of(device), before);

    RgbdResult expected;
    const auto cpu = on_cpu::make_frame_segmenter(3, {.rules = Rules::kPaper});
    cpu->label(shot.view(), expected);
    EXPECT_TRUE(std::ranges::equal(download(device, labels.object), expected.object));
    EXPECT_TRUE(std::ranges::equal(download(device, labels.structure), expected.structure));
    EXPECT_EQ(expected.objects.empty(), blind);
    EXPECT_EQ(expected.floor_seen, !blind);
  }
}

TEST_F(Paper, GemmGivesExactProducts) {
  constexpr std::size_t kRows = 1100, kColumns = 5, kDepth = 4;
  std::vector<float> a(kRows * kDepth), b(kColumns * kDepth);
  for (auto* matrix : {&a, &b}) {
    for (float& value : *matrix) value = static_cast<float>(random() % 4097) - 2048;
  }
  const auto products = arena.make<float>(kRows * kColumns);
  device.gemm({arena.filled<u32>(1, kRows - 9), kRows}, kDepth, arena.upload(a), arena.upload(b), products);
  const auto found = download(device, products.slice(0, (kRows - 9) * kColumns));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const float* const row = &a[i / kColumns * kDepth];
    ASSERT_EQ(found[i], std::inner_product(row, row + kDepth, &b[i % kColumns * kDepth], 0.0)) << i;
  }
}

}  // namespace
}  // namespace roomcut::ROOMCUT_TARGET::paper
