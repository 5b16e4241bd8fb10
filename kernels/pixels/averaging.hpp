// From pixels to the points of cells.
#pragma once

#include "kernels/pixels/cells.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Fills `point` and `mixed` as PixelCells has them.
void average_pixels(Device& device, const DepthImage& image, CellGrid grid, Span<Vec3> point, Span<u8> mixed);

}  // namespace roomcut::ROOMCUT_TARGET
