#pragma once

#include <span>

#include "host/images/image.hpp"
#include "host/view/batches.hpp"
#include "host/view/palette.hpp"

namespace roomcut::view {

constexpr int kTilePx = 80;
constexpr float kMaxRadiusPx = 14;  // a few points stay points

/// In pixels: x to the right, y down and depth away from the camera.
struct Splat {
  float x, y, depth, radius;
  Color color;
};

/// Draws the splats as discs that blend into surfaces, and lights those by their depth. The sides must be
/// whole tiles.
images::Image paint(std::span<const Splat> splats, int width, int height, Device& device);

}  // namespace roomcut::view
