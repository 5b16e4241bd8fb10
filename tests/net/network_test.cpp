// The shipped model in the plug-in. test_network.py holds its arithmetic to PyTorch's.
#include "host/net/network.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "tools/rooms/studio.hpp"
#include "tools/train/decoys.hpp"

namespace roomcut::net {
namespace {

constexpr Size kSize{288, 224};
constexpr float kRounding = 1e-4F;

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;
using Method = void (Network::*)(const Batch&);

class ShippedModel : public ::testing::Test {
 protected:
  Floats run(Method method, std::span<const std::uint8_t> rgb, Size size = kSize) {
    Floats probability(rgb.size() / 3);
    (network.*method)({size, probability.size() / size.pixels(), rgb.data(), probability.data()});
    return probability;
  }

  static Bytes clip(int frames) {
    const rooms::Studio studio(0);
    Bytes rgb;
    for (int frame = 0; frame < frames; ++frame)
      std::ranges::copy(studio.photograph(kSize.width, kSize.height, frame / 10.0).rgb,
                        std::back_inserter(rgb));
    return rgb;
  }

  static float difference(std::span<const float> a, std::span<const float> b) {
    float largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
    return largest;
  }

  Network network{{.model = {}, .threads = 1}};
};

TEST_F(ShippedModel, FindsTheFloorOfUnseenInteriors) {
  double both = 0, either = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const rooms::Photograph photo = rooms::Studio(seed).photograph(kSize.width, kSize.height);
    const Floats probability = run(&Network::run_photos, photo.rgb);
    for (std::size_t i = 0; i < probability.size(); ++i) {
      both += probability[i] > 0.5F && photo.floor[i] != 0;
      either += probability[i] > 0.5F || photo.floor[i] != 0;
    }
  }
  EXPECT_GT(both / either, 0.9);
}

TEST_F(ShippedModel, FindsNoneInAPictureOfNoRoom) {
  for (const int level : {0, 90, 170, 255})
    EXPECT_LT(std::ranges::max(run(&Network::run_photos, Bytes(3 * kSize.pixels(), level))), 0.5F) << level;
  for (std::uint64_t key = 0; key < 12; ++key)
    EXPECT_LT(std::ranges::max(run(&Network::run_photos, train::draw_decoy(key, kSize).rgb)), 0.5F) << key;
}

TEST_F(ShippedModel, TellsViewsOfOnlyFloorFromViewsOfNone) {
  for (const int kind : {0, 255}) {
    int right = 0;
    for (std::uint64_t seed = 0, views = 0; views < 10; ++seed) {
      const rooms::Studio studio(seed);
      if (std::ranges::count(studio.photograph(16, 12).floor, kind) != 16 * 12) continue;
      const Floats probability = run(&Network::run_photos, studio.photograph(kSize.width, kSize.height).rgb);
      const auto wrong =
          std::ranges::count_if(probability, [&](float p) { return (p > 0.5F) != (kind != 0); });
      right += 50 * wrong < std::ssize(probability) ? 1 : 0;
      ++views;
    }
    EXPECT_GE(right, 8) << kind;
  }
}

TEST_F(ShippedModel, AClipIsTheSameInAnyBatchesAndWithPhotosBetween) {
  const Bytes rgb = clip(4);
  const Floats whole = run(&Network::run_frames, rgb);
  network.reset();
  const Floats start = run(&Network::run_frames, std::span(rgb).first(3 * kSize.pixels()));
  const Floats photos = run(&Network::run_photos, rgb);
  const Floats rest = run(&Network::run_frames, std::span(rgb).subspan(3 * kSize.pixels()));
  EXPECT_LT(difference(start, whole), kRounding);
  EXPECT_LT(difference(rest, std::span(whole).subspan(kSize.pixels())), kRounding);
  EXPECT_LT(difference(start, photos), kRounding);
  EXPECT_GT(difference(whole, photos), 0.02F);
}

TEST_F(ShippedModel, AnotherSizeStartsAnotherClip) {
  const Bytes rgb = clip(1);
  run(&Network::run_frames, rgb);
  constexpr Size kUpright{kSize.height, kSize.width};
  EXPECT_LT(difference(run(&Network::run_frames, rgb, kUpright), run(&Network::run_photos, rgb, kUpright)),
            kRounding);
}

TEST_F(ShippedModel, RefusesABatchThatItCannotTake) {
  EXPECT_THROW(run(&Network::run_photos, Bytes(300), {10, 10}), std::invalid_argument);
  EXPECT_THROW(network.run_photos({.size = kSize, .on_gpu = true}), std::invalid_argument);
}

TEST_F(ShippedModel, WorksInAForkedChild) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the thread sanitizer lets no forked child start threads";
#endif
  network = Network({.model = {}, .threads = 2});
  const Bytes rgb = clip(1);
  const Floats expected = run(&Network::run_photos, rgb);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(difference(run(&Network::run_photos, rgb), expected) < kRounding ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace roomcut::net
