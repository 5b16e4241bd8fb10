// A frame as the kernels see it: a point and a colour for each pixel, and its labels.
#pragma once

#include <limits>

#include "kernels/core/device.hpp"
#include "kernels/core/vec3.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Points farther than this along any axis count as missing, which bounds every sum over an image.
constexpr float kFarthestM = 64;
constexpr float kNearestM = 0.02F;
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

/// Row by row, in metres and the camera's axes. A pixel without depth has x = y = z = 0.
struct PixelImage {
  u32 width, height;
  View<float> x, y, z;
  View<u32> rgb;  ///< red in the low byte, then green and blue; empty without colour
  float focal;    ///< in pixels; for an organised cloud, that of a Kinect with as many columns

  ROOMCUT_HD u32 pixels() const { return width * height; }
  ROOMCUT_KERNEL bool valid(std::size_t i) const { return z[i] > 0; }
  ROOMCUT_KERNEL Vec3 point(std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// As `Labels` has them.
struct PixelLabels {
  Span<i32> part, object;
  Span<u8> structure;
};

struct Pixel {
  u32 column, row;
  std::size_t index;
};

/// Calls `kernel(pixel)` for each one. A group takes a run of a row, so no index is divided and the CPU
/// can vectorise the run. On a GPU that is a pixel a lane.
template <class Kernel>
void for_each_pixel(Device& device, u32 width, u32 height, Kernel kernel) {
  constexpr u32 kRun = Device::kStrip == 1 ? 32 : 320;
  const u32 runs = (width + kRun - 1) / kRun;
  device.for_each_group(runs * height, [=] ROOMCUT_KERNEL(Group & group, u32 run) {
    const u32 row = run / runs;
    const u32 first = run % runs * kRun;
    const std::size_t start = std::size_t{row} * width + first;
    group.for_each(least(width - first, u32{kRun}), [&](u32 i) { kernel(Pixel{first + i, row, start + i}); });
  });
}

}  // namespace roomcut::ROOMCUT_TARGET
