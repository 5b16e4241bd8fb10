#pragma once

#include "kernels/pixels/things.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Labels every pixel. One at a border takes the labels of the nearby cell on whose surface it lies best.
void paint_pixels(Device& device, const DepthImage& image, const PixelCells& cells, const Facets& facets,
                  const Things& things, View<u32> ids, PixelLabels labels);

}  // namespace roomcut::ROOMCUT_TARGET
