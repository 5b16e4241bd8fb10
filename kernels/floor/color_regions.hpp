// The connected pieces of a photo's clusters.
#pragma once

#include "kernels/core/contraction.hpp"
#include "kernels/floor/resampling.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {

/// A smaller piece joins the neighbour that is nearest in colour: a histogram of fewer pixels says little.
constexpr u32 kLeastRegionPixels = 24;

/// Sets of pixels, numbered from 0, and a link for each side of a pixel that parts two of them. None
/// crosses from a layer to the next.
struct ColorRegions {
  u32 count;
  View<u32> of_pixel;
  View<Link> links;
  View<Border> borders;
  View<u32> firsts;  ///< the lowest number in each layer

  ROOMCUT_KERNEL u32 layer_of(u32 region) const {
    u32 layer = firsts.count() - 1;
    while (firsts[layer] > region) --layer;
    return layer;
  }
};

/// With a `tile` other than 0, pieces are also cut into squares of that side. Costs two host waits.
ColorRegions connect_clusters(Arena& arena, Raster<const u8> colors, View<u8> clusters, u32 tile);

}  // namespace roomcut::ROOMCUT_TARGET::photos
