// Fuzzy c-means, with a fuzziness of 2, over the colour and texture of pixels.
#pragma once

#include "kernels/floor/resampling.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {

constexpr u32 kMostClusters = 32;
/// Brightness, red against green, yellow against blue, and texture; each within +-255.
constexpr u32 kFeatures = 4;

/// A plane of `count` values for each feature, which the layers share equally.
struct Features {
  u32 count;
  View<float> planes;
  u32 layers = 1;

  ROOMCUT_KERNEL float at(u32 feature, u32 i) const { return planes[std::size_t{feature} * count + i]; }
  /// For `at` alone, which then counts from `first`.
  ROOMCUT_KERNEL Features from(u32 first) const {
    return {count, planes.slice(first, planes.size() - first)};
  }
};

using Centre = Array<float, kFeatures>;

Features describe_pixels(Arena& arena, Raster<const u8> colors);

/// Each layer's centres after a fixed number of rounds over a sample of the pixels.
View<Centre> fit_fuzzy_centres(Arena& arena, Features pixels, u32 clusters);

/// The cluster in which each pixel has the highest membership, which is that of the nearest centre.
View<u8> assign_clusters(Arena& arena, Features pixels, View<Centre> centres);

}  // namespace roomcut::ROOMCUT_TARGET::photos
