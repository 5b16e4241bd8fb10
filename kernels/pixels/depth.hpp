// A frame as depths and rays. Most cameras' rays fit a core's nearest cache, so a pass over this reads a
// third of the memory that one over a PixelImage does.
#pragma once

#include "kernels/pixels/image.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// `a && b` with no branch, so that a loop can be vectorised.
ROOMCUT_HD constexpr bool both(bool a, bool b) { return (static_cast<u32>(a) & static_cast<u32>(b)) != 0; }

/// Each pixel's x / z and y / z with the lens undone. Where its model has no inverse, they are out of range.
struct PixelRays {
  View<float> x, y;
  std::size_t stride;  ///< between rows; with no distortion it is 0, and all rows share one
  View<float> down;    ///< what each row adds to `y`
};

struct DepthImage {
  /// So many zeros follow the last pixel of `z` and of the rays, so that a short vector can be read from any.
  static constexpr u32 kPadding = 3;

  u32 width, height;
  View<float> z;  ///< in metres; 0 without depth
  PixelRays rays;
  bool organised;  ///< whether it is a cloud, whose `rays` hold x and y themselves
  float focal;     ///< as PixelImage has it

  ROOMCUT_HD u32 pixels() const { return width * height; }
  ROOMCUT_HD Vec3 lifted(float ray_x, float ray_y, float depth) const {
    const float scale = organised ? 1 : depth;
    return {ray_x * scale, ray_y * scale, depth};
  }
  ROOMCUT_KERNEL Vec3 point(std::size_t column, std::size_t row) const {
    const std::size_t ray = row * rays.stride + column;
    return lifted(rays.x[ray], rays.y[ray] + rays.down[row], z[row * width + column]);
  }
};

}  // namespace roomcut::ROOMCUT_TARGET
