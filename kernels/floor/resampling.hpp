// Between a photo's size and those at which the network and the regions work.
#pragma once

#include "kernels/pixels/image.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {

/// An image, row by row, with one or three values a pixel, or a stack of such, one layer after another. A
/// stack costs a GPU as many launches and waits as one image, and each layer gives what it would alone.
template <class T>
struct Raster {
  u32 width, height;
  Span<T> values;
  u32 layers = 1;

  /// Of one layer.
  ROOMCUT_HD u32 pixels() const { return width * height; }
  Raster<const T> view() const { return {width, height, values, layers}; }
  Raster layer(std::size_t i) const {
    const std::size_t size = values.size() / layers;
    return {width, height, values.slice(i * size, size)};
  }
};

template <class T>
Raster<T> make_raster(Arena& arena, u32 width, u32 height, u32 channels = 1, u32 layers = 1) {
  return {width, height, arena.make<T>(std::size_t{width} * height * channels * layers), layers};
}

// The rest take one layer.

/// Fills `to` with RGB. Each pixel is the mean of the area that it covers, or of a source pixel's area if
/// that is larger, which makes enlarging bilinear. The sides of `to` must be under 2^14.
void resize_colors(Device& device, Raster<const u8> from, Raster<u8> to);

/// Bilinear, between the centres of pixels.
void interpolate(Device& device, Raster<const float> from, Raster<float> to);

/// 255 where `interpolate` would give more than `threshold`, else 0.
void cut_mask(Device& device, Raster<const float> from, float threshold, Raster<u8> to);

/// Each pixel takes the number at its centre, counted so that `first[0]` is 1.
void enlarge_labels(Device& device, Raster<const u32> from, View<u32> first, Raster<i32> to);

}  // namespace roomcut::ROOMCUT_TARGET::photos
