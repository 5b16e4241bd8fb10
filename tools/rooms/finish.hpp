// What surfaces are covered with, for photographs: tiles, boards, carpet, stone, brick and paint.
#pragma once

#include "tools/rooms/scene.hpp"
#include "tools/rooms/tiles.hpp"

namespace roomcut::rooms {

/// A grid of slabs with joints between them, under a mottle. One slab that is never left makes a plain
/// surface.
struct Finish {
  Vector rgb, accent_rgb, joint_rgb;  ///< on 0 to 255
  double slab_u_m = 1000, slab_v_m = 1000;
  double stagger = 0;  ///< of each row of slabs against the last, as a share of their length
  double joint_m = 0;
  double slab_spread = 0;   ///< how much slabs differ in brightness
  double accent_share = 0;  ///< of the slabs, chosen at random
  bool chequered = false;
  double motif = 0;  ///< the radius of a diamond of the accent in each slab, as a share of its side
  Turn turn;
  double mottle = 0, mottle_u_m = 1, mottle_v_m = 1;
  double speckle = 0, speckle_m = 0.01;
  double gloss = 0;      ///< 1 mirrors as glass does
  double roughness = 0;  ///< how far mirrored rays scatter, in radians
  double ripple = 0;     ///< how far its waves turn them, in radians
  double glow = 0;       ///< the light that it gives off, where a lit white wall has about 1
  std::uint64_t key = 0;

  /// On 0 to 255. Detail that is finer than `blur_m` fades to its mean.
  Vector colour_at(const Shape& shape, const SurfacePoint& point, double blur_m) const;
};

/// Shapes of one kind and paint get the same finish for one `key`.
Finish choose_finish(const Object& object, const Paint& paint, std::uint64_t key);

}  // namespace roomcut::rooms
