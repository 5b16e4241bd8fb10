// How the camera stands in the room, and what it is told of that.
#pragma once

#include "kernels/core/vec3.hpp"

namespace roomcut {

/// A plane whose unit normal faces the camera.
struct CameraPlane {
  Vec3 normal;
  float offset_m;

  ROOMCUT_HD static CameraPlane through(Vec3 point, Vec3 normal) { return {normal, -dot(normal, point)}; }
  ROOMCUT_HD float height_of(Vec3 point) const { return dot(normal, point) + offset_m; }
};

struct GroundAxes {
  Vec3 right, forward;
};

/// The level directions of a camera. For one that looks straight down, the image's top is forward.
ROOMCUT_HD inline GroundAxes ground_axes(Vec3 up) {
  const Vec3 right = unit(cross(fabsf(up.z) < 0.99F ? Vec3{0, 0, 1} : Vec3{0, up.z, 0}, up));
  return {right, cross(up, right)};
}

struct Stance {
  Vec3 up;
  CameraPlane floor;
  float height_m;  ///< of the camera, along `up`; a far sliver of floor tells this better than its own tilt
  u32 floor_known;
  u32 frames_unseen;  ///< since the floor was last measured
  u32 continues;
  /// While a step down is in sight, the camera's height when the floor was last measured; else 0.
  float edge_height_m;
};

/// `FrameHints` as a kernel can use them.
struct StanceHints {
  bool has_up = false;
  bool has_height = false;
  bool has_rise = false;
  bool follows = false;  ///< whether there is a last frame that this one may continue
  Vec3 up{};
  float height_m = 0;
  float rise_m = 0;  ///< of the camera since the last frame
};

}  // namespace roomcut
