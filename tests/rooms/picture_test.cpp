#include "host/view/picture.hpp"

#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <set>

#include "host/view/one_storey.hpp"
#include "host/view/page.hpp"
#include "host/view/scene.hpp"
#include "host/view/thinning.hpp"
#include "roomcut/engine.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut {
namespace {

using Pixel = std::array<std::uint8_t, 3>;
constexpr Pixel kWhite{255, 255, 255};
constexpr std::size_t kWidth = 1600;
constexpr std::size_t kHeight = 1200;

std::vector<Pixel> draw(const CloudView& cloud, const Labels& labels, const Geometry& geometry = {}) {
  const auto png = render_png(cloud, labels, geometry, 0);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  EXPECT_NE(png_image_begin_read_from_memory(&image, png.data(), png.size()), 0) << image.message;
  EXPECT_EQ(image.width, kWidth);
  EXPECT_EQ(image.height, kHeight);
  image.format = PNG_FORMAT_RGB;
  std::vector<Pixel> pixels(std::size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0) << image.message;
  return pixels;
}

std::vector<Pixel> draw(const Room& room) { return draw(room.view(), room.truth); }

bool is_drawn(const Pixel& pixel) { return pixel != kWhite; }
bool is_vivid(const Pixel& pixel) { return std::ranges::min(pixel) < 0.7 * std::ranges::max(pixel); }

double share(const std::vector<Pixel>& pixels, bool (*test)(const Pixel&)) {
  return static_cast<double>(std::ranges::count_if(pixels, test)) / pixels.size();
}

double share_that_differs(const std::vector<Pixel>& a, const std::vector<Pixel>& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += std::abs(a[i][1] - b[i][1]) > 30 ? 1 : 0;
  return static_cast<double>(count) / a.size();
}

void add_point(Room& room, std::array<float, 3> xyz, std::int32_t object, std::int32_t part = 1) {
  room.xyz.insert(room.xyz.end(), xyz.begin(), xyz.end());
  room.rgb.resize(room.xyz.size());
  room.truth.part.push_back(part);
  room.truth.object.push_back(object);
  room.truth.structure.push_back(kOther);
}

/// A level square, 0.6 m wide.
void add_square(Room& room, float x, float z, std::int32_t object, std::int32_t part) {
  for (int i = -15; i <= 15; ++i) {
    for (int j = -15; j <= 15; ++j) add_point(room, {x + 0.02F * i, 0.02F * j, z}, object, part);
  }
}

TEST(Picture, ShowsWhatStandsInAClosedRoomButNotWhatHangsFromItsCeiling) {
  const Room empty = generate_room({.points = 50'000, .furnished = false});
  Room lit = empty;
  add_square(lit, 0, empty.scene.size_m.z - 0.1, 7, 7);
  EXPECT_EQ(share(draw(lit), is_vivid), 0);
  Room furnished = empty;
  add_square(furnished, 0, 0.3, 7, 7);
  EXPECT_GT(share(draw(furnished), is_vivid), 0.002);
}

TEST(Picture, FillsTheFrameWithoutHolesAtAnyDensity) {
  for (const std::size_t points : {30'000, 1'200'000}) {
    const auto pixels = draw(generate_room({.points = points, .furnished = false}));
    EXPECT_GT(share(pixels, is_drawn), 0.35);
    const auto middle_row = std::span(pixels).subspan(kHeight / 2 * kWidth, kWidth);
    EXPECT_FALSE(is_drawn(middle_row.front()) || is_drawn(middle_row.back()));
    EXPECT_GT(std::ranges::count_if(middle_row.subspan(kWidth / 4, kWidth / 2), is_drawn), 0.99 * kWidth / 2);
  }
}

TEST(Picture, GivesObjectsHuesAndPartsShades) {
  const auto count_colors = [](std::int32_t second_object) {
    Room room;
    add_square(room, -0.5, 0, 1, 1);
    add_square(room, 0.5, 0, second_object, 2);
    std::set<std::ptrdiff_t> strongest_channels;
    std::set<int> saturations;
    for (const Pixel& pixel : draw(room)) {
      if (!is_drawn(pixel)) continue;
      strongest_channels.insert(std::ranges::max_element(pixel) - pixel.begin());
      saturations.insert(100 * std::ranges::min(pixel) / std::ranges::max(pixel));
    }
    return std::pair(strongest_channels.size(), *saturations.rbegin() - *saturations.begin());
  };
  EXPECT_EQ(count_colors(2).first, 2U);
  const auto [hues, saturation_range] = count_colors(1);
  EXPECT_EQ(hues, 1U);
  EXPECT_GT(saturation_range, 8);
}

TEST(Picture, IsUnmovedByStraysInvalidPointsAndMapCoordinates) {
  Room room = generate_room({.points = 15'000});
  const auto clean = draw(room);

  std::vector<double> mapped(room.xyz.begin(), room.xyz.end());
  constexpr std::array<double, 3> kUtmOffsetM{691'000, 5'334'000, 520};
  for (std::size_t i = 0; i < mapped.size(); ++i) mapped[i] += kUtmOffsetM[i % 3];
  EXPECT_LT(share_that_differs(clean, draw(CloudView(mapped), room.truth)), 0.001);

  using Limits = std::numeric_limits<float>;
  for (const float x : {3000.0F, -Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
    add_point(room, {x, 0, 0}, 0);
  EXPECT_LT(share_that_differs(clean, draw(room)), 0.001);
}

TEST(Picture, IsBlankWithNoValidPointAndADotWithOne) {
  Room room;
  EXPECT_EQ(share(draw(room), is_drawn), 0);
  add_point(room, {std::numeric_limits<float>::quiet_NaN(), 0, 0}, 0);
  EXPECT_EQ(share(draw(room), is_drawn), 0);
  add_point(room, {1, 2, 3}, 1);
  const auto pixels = draw(room);
  EXPECT_TRUE(is_vivid(pixels[kHeight / 2 * kWidth + kWidth / 2]));
  EXPECT_LT(share(pixels, is_drawn), 0.001);
}

TEST(Picture, RefusesLabelsOfAnotherScan) {
  Room room;
  add_point(room, {1, 2, 3}, 1);
  EXPECT_THROW(render_png(room.view(), {}, {}, 0), std::invalid_argument);
  EXPECT_THROW(render_page(room.view(), {}, {}, "", 0), std::invalid_argument);
}

TEST(Picture, ShowsATiltedScanInMillimetresWithYUpLikeTheUprightOne) {
  Room room = generate_room({.points = 15'000});
  const auto upright = draw(room);
  const double cos = std::cos(0.2), sin = std::sin(0.2);
  Frame& frame = room.truth.frame;
  frame.unit = Unit::kMillimetre;
  frame.axes = {{{cos, sin, 0}, {0, 0, -1}, {-sin, cos, 0}}};
  std::vector<double> tilted(room.xyz.size());
  for (std::size_t i = 0; i < tilted.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) tilted[i] += 1000.0 * room.xyz[i / 3 * 3 + k] * frame.axes[k][i % 3];
  }
  EXPECT_LT(share_that_differs(upright, draw(CloudView(tilted), room.truth)), 0.005);
}

/// Adds a copy of the first `points` points, moved, as objects of their own.
void add_copy(Room& room, std::size_t points, std::array<float, 3> shift) {
  const std::int32_t objects = std::ranges::max(room.truth.object);
  for (std::size_t i = 0; i < points; ++i) {
    const float* xyz = &room.xyz[3 * i];
    const std::int32_t object = room.truth.object[i];
    add_point(room, {xyz[0] + shift[0], xyz[1] + shift[1], xyz[2] + shift[2]},
              object == 0 ? 0 : object + objects);
    room.truth.structure.back() = room.truth.structure[i];
  }
}

TEST(Picture, SetsStoreysSideBySideWithTheLowestFirst) {
  Room room = generate_room({.points = 20'000, .furnished = false});
  const float storey_m = room.scene.size_m.z + 0.3;
  add_copy(room, 20'000, {0, 0, storey_m});
  add_square(room, 0, storey_m + 0.5F, 99, 99);
  const auto pixels = draw(room.view(), room.truth, Engine().measure(room.view(), room.truth));
  std::array<std::vector<Pixel>, 2> halves;
  for (std::size_t i = 0; i < pixels.size(); ++i) halves[i % kWidth / (kWidth / 2)].push_back(pixels[i]);
  EXPECT_GT(share(halves[0], is_drawn), 0.2);
  EXPECT_NEAR(share(halves[1], is_drawn), share(halves[0], is_drawn), 0.01);
  EXPECT_EQ(share(halves[0], is_vivid), 0);
  EXPECT_GT(share(halves[1], is_vivid), 0.001);
}

TEST(Picture, GoesWithoutMeasuringOnlyWhereThatFindsOneStoreyAndNoFault) {
  for (const float rise_m : {0.0F, 1.5F, 2.0F}) {
    Room room = generate_room({.points = 5000, .furnished = false});
    add_copy(room, 5000, {20, 0, rise_m});
    EXPECT_EQ(surely_has_one_storey(room.view(), room.truth),
              Engine().measure(room.view(), room.truth).storeys.size() == 1)
        << rise_m;
    room.truth.structure[0] = kOther;
    EXPECT_FALSE(surely_has_one_storey(room.view(), room.truth));
  }
}

TEST(Cutaway, HidesAWallFromTheSidesThatHaveARoomBehindIt) {
  // A floor from x = 0 to 8, with a wall at each end and a partition halfway.
  Room room;
  for (int y = 0; y < 60; ++y) {
    for (int i = 0; i < 160; ++i) {
      add_point(room, {0.05F * i, 0.05F * y, 0}, 1);
      room.truth.structure.back() = kFloor;
      const int wall = i % 3, row = i / 3;
      add_point(room, {4.0F * wall, 0.05F * y, 0.2F + 0.05F * row}, 2 + wall);
      room.truth.structure.back() = kWall;
    }
  }
  view::Device device;
  const auto scene = view::make_scene(room.view(), room.truth, {}, device);
  std::map<std::int32_t, std::uint16_t> hidden_from;
  for (const view::Dot& dot : scene.levels[0].dots) hidden_from[dot.object] |= dot.hidden_from;
  EXPECT_EQ(hidden_from, (decltype(hidden_from){{1, 0}, {2, 0x0ff0}, {3, 0xffff}, {4, 0xf00f}}));
}

TEST(Thinning, EvensOutDensityAndKeepsTheSmallestObjectsOnAnyThreads) {
  // Two squares of a square metre, one three times as dense, with objects of one point in that one.
  constexpr std::size_t kPoints = 2'400'000;
  constexpr std::int32_t kSpecks = 100;
  std::minstd_rand random;
  std::uniform_real_distribution<float> unit;
  Room room;
  for (std::size_t i = 0; i < kPoints; ++i) {
    add_point(room, {unit(random) + (i % 4 == 0 ? 1 : 0), unit(random), 0}, 1);
  }
  for (std::int32_t i = 0; i < kSpecks; ++i) add_point(room, {unit(random), unit(random), 0}, 2 + i);
  const CloudView cloud = room.view();
  const auto kept_on = [&](unsigned threads) {
    view::Device device(threads);
    const auto selection = view::thin(cloud, room.truth, view::Placement(cloud, room.truth), device);
    EXPECT_TRUE(selection.thinned);
    return selection.points;
  };
  const auto kept = kept_on(1);
  EXPECT_TRUE(kept == kept_on(3));
  EXPECT_EQ(kept.end() - std::ranges::lower_bound(kept, kPoints), kSpecks);
  double sparse = 0, dense = 0;
  for (const std::uint32_t i : kept) ++(i % 4 == 0 ? sparse : dense);
  EXPECT_GT(sparse + dense, view::kMaxDots / 2);
  EXPECT_LE(sparse + dense, view::kMaxDots);
  EXPECT_LT(dense / sparse, 1.8);
}

}  // namespace
}  // namespace roomcut
