// From a sensor's images to a point and a colour for each depth pixel.
#pragma once

#include "kernels/pixels/depth.hpp"
#include "roomcut/rgbd.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The same for every frame of a camera, so worth keeping.
PixelRays cast_rays(Arena& arena, const Intrinsics& camera);

/// The frame must be valid. An organised cloud needs no rays.
DepthImage decode_depth(Arena& arena, const RgbdView& frame, const PixelRays& rays);

PixelImage lift_pixels(Arena& arena, const RgbdView& frame, const DepthImage& depth, bool with_color);

/// As `RgbdResult::xyz` and `rgb`; `rgb` is empty if the image has no colour.
void interleave_pixels(Device& device, const PixelImage& image, Span<float> xyz, Span<u8> rgb);

}  // namespace roomcut::ROOMCUT_TARGET
