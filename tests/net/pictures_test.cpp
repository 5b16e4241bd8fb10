// The rendered and the augmented pictures that training sees.
#include <gtest/gtest.h>

#include <algorithm>

#include "tools/rooms/random.hpp"
#include "tools/rooms/stretch.hpp"
#include "tools/rooms/studio.hpp"
#include "tools/train/augment.hpp"

namespace roomcut::train {
namespace {

using net::abi::kFloor;
using net::abi::kOther;

TEST(ShapeTree, FindsWhatTryingEveryShapeFinds) {
  rooms::Random random(1);
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const rooms::Studio studio(seed);
    const auto& shapes = studio.scene().shapes;
    const rooms::ShapeTree tree(shapes);
    const rooms::Vector from = studio.viewpoint(0).eye;
    for (int ray = 0; ray < 300; ++ray) {
      const rooms::Vector step{random.within(20), ray % 10 == 0 ? 0 : random.within(20), random.within(5)};
      double nearest = 1;
      for (const rooms::Shape& shape : shapes) {
        const auto inside = stretch_inside(shape, shape.pose.to_local(from), shape.pose.turn.undo(step), 0);
        if (!inside.empty()) nearest = std::min(nearest, inside.enter());
      }
      ASSERT_EQ(tree.first_hit(from, step).along, nearest) << "seed " << seed << ", ray " << ray;
    }
  }
}

TEST(Studio, ItsMaskIsTheOtherRenderersFloor) {
  constexpr std::uint32_t kWidth = 64, kHeight = 48;
  std::size_t floor = 0, differing = 0, without_floor = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const rooms::Studio studio(seed);
    const rooms::Photograph photo = studio.photograph(kWidth, kHeight, 0.5);
    auto spec = rooms::ShotSpec::sized(kWidth, kHeight);
    spec.lens.fx = spec.lens.fy = studio.focal_length_px(kWidth);
    spec.noisy = false;
    spec.threads = 1;
    const rooms::Shot shot = render(studio.scene(), studio.viewpoint(0.5), spec);
    for (std::size_t i = 0; i < photo.floor.size(); ++i)
      differing += (photo.floor[i] == kFloor) != (shot.truth.structure[i] == roomcut::kFloor);
    const auto count = std::ranges::count(photo.floor, kFloor);
    floor += count;
    without_floor += count == 0;
  }
  EXPECT_GT(floor, 8 * kWidth * kHeight);
  EXPECT_LT(differing, 5U);
  EXPECT_GT(without_floor, 0U);
}

TEST(Resizing, AveragesColoursAndKeepsLabels) {
  const Example example{{3, 1}, {0, 0, 0, 90, 90, 90, 180, 30, 0}, {kOther, 128, kFloor}, {}, {}};
  const Example small = resized(example, {2, 1});
  EXPECT_EQ(small.rgb, (std::vector<std::uint8_t>{30, 30, 30, 150, 50, 30}));
  EXPECT_EQ(small.labels, (std::vector{kOther, kFloor}));
}

TEST(Augmenting, MovesLabelsAndHintsWithThePixels) {
  constexpr Size kSize{128, 96};
  constexpr std::size_t kStep = net::abi::kHintStepPx, kChannels = net::abi::kHintChannels;
  // A white floor fills the lower left, and a hint's first value is 1 there and -1 elsewhere.
  Example example{kSize, {}, {}, kSize, std::vector<float>(kSize.pixels() * kChannels)};
  for (std::size_t i = 0; i < kSize.pixels(); ++i) {
    const bool floor = i / kSize.width > 20 + i % kSize.width / 2;
    example.rgb.insert(example.rgb.end(), 3, floor ? 255 : 0);
    example.labels.push_back(floor ? kFloor : kOther);
    example.hints[i * kChannels] = floor ? 1 : -1;
  }
  std::vector<std::uint8_t> rgb(3 * kSize.pixels()), labels(kSize.pixels());
  std::vector<float> hints(kSize.pixels() / (kStep * kStep) * kChannels);
  const Canvas canvas{kSize, rgb.data(), labels.data(), hints.data()};
  double known = 0, wrong_pixels = 0, wrong_hints = 0;
  for (std::uint64_t key = 0; key < 60; ++key) {
    key % 2 == 0 ? paint_photo(example, example, Subject::kScene, key, canvas)
                 : paint_clip(example, example, Subject::kScene, key, {&canvas, 1});
    for (std::size_t cell = 0; cell < hints.size() / kChannels; ++cell) {
      const std::size_t columns = kSize.width / kStep;
      const std::size_t i =
          (cell / columns * kSize.width + cell % columns) * kStep + (kSize.width + 1) * kStep / 2;
      if (hints[cell * kChannels] == 0 || labels[i] == net::abi::kUnknown) continue;
      ++known;
      wrong_pixels += (rgb[3 * i + 1] > 70) != (labels[i] == kFloor);
      wrong_hints += (hints[cell * kChannels] > 0) != (labels[i] == kFloor);
    }
  }
  EXPECT_GT(known, 2000);
  EXPECT_LT(wrong_pixels / known, 0.02);
  EXPECT_LT(wrong_hints / known, 0.02);
}

TEST(Augmenting, ACloseViewShowsOnlyItsSubject) {
  constexpr Size kSize{128, 96};
  Example example{kSize, std::vector<std::uint8_t>(3 * kSize.pixels()), {}, {}, {}};
  for (std::size_t i = 0; i < kSize.pixels(); ++i)
    example.labels.push_back(i / kSize.width > 60 ? kFloor : kOther);
  std::vector<std::uint8_t> rgb(3 * kSize.pixels()), labels(kSize.pixels());
  for (const auto& [subject, label] : {std::pair{Subject::kNoFloor, kOther}, {Subject::kOnlyFloor, kFloor}}) {
    int pure = 0;
    for (std::uint64_t key = 0; key < 40; ++key) {
      paint_photo(example, example, subject, key, {kSize, rgb.data(), labels.data(), nullptr});
      pure += std::ranges::count(labels, label) == std::ssize(labels) ? 1 : 0;
    }
    EXPECT_GE(pure, 39);
  }
}

}  // namespace
}  // namespace roomcut::train
