// What an RGB-D frame would cost on a GPU, as the strict device counts it.
#include <gtest/gtest.h>

#include "host/pipelines/frame_method.hpp"
#include "tools/rooms/render.hpp"

namespace roomcut::on_strict {
namespace {

rooms::Shot shot_of(u64 seed, u32 width, u32 height) {
  const rooms::Scene scene = rooms::make_scene(seed);
  return rooms::render(scene, rooms::wander(scene, 0, 1.2, 0), rooms::ShotSpec::sized(width, height));
}

/// The counts since the device was made.
Counts after(const Device& device, FrameSegmenter& segmenter, const RgbdView& frame) {
  RgbdResult result;
  segmenter.label(frame, result);
  return device.counts();
}

TEST(FrameBudget, AFrameIsOneWaitAndOneRunThatIsTheSameForAnyScene) {
  constexpr u64 kMostLaunches = 320;
  constexpr u64 kPixels = u64{96} * 72;
  constexpr u64 kSmallResultBytes = 100;
  Device device;
  const auto segmenter = make_frame_segmenter(device, {.shapes = false});
  Counts last = after(device, *segmenter, shot_of(1, 96, 72).view());
  for (const u64 seed : {2, 3}) {
    const Counts now = after(device, *segmenter, shot_of(seed, 96, 72).view());
    EXPECT_EQ(now.waits - last.waits, 1U);
    EXPECT_EQ(now.runs - last.runs, 1U);
    EXPECT_LE(now.launches - last.launches, kMostLaunches);
    EXPECT_EQ(now.bytes_in - last.bytes_in, kPixels * sizeof(std::uint16_t));
    EXPECT_LE(now.bytes_out - last.bytes_out, kPixels * (2 * sizeof(i32) + 1) + kSmallResultBytes);
    EXPECT_TRUE(seed == 2 || now.last_run == last.last_run);  // the very first frame recalls none
    last = now;
  }
}

TEST(FrameBudget, NoKernelWalksAnImageAddsEachPixelToOneValueOrScattersItsLanes) {
  constexpr u64 kPixels = u64{640} * 480;
  // The most are those of the warp that judges a wall by 4,800 samples, which a larger image has too.
  constexpr u64 kMostAccesses = 8000;
  Device device;
  device.count_traffic();
  const rooms::Shot shot = shot_of(3, 640, 480);
  const auto segmenter = make_frame_segmenter(device, {.height = true, .grid = true, .points = true});
  EXPECT_EQ(after(device, *segmenter, shot.view()).waits, 1U);
  EXPECT_FALSE(device.kernel_costs().empty());
  for (const auto& [kernel, cost] : device.kernel_costs()) {
    EXPECT_LE(cost.accesses, kMostAccesses) << kernel;
    EXPECT_LE(cost.adds, kPixels / 32) << kernel;
    EXPECT_LE(cost.stray_sectors, 2 * kPixels) << kernel;
  }
}

}  // namespace
}  // namespace roomcut::on_strict
