// From the network's sure pixels and a user's strokes to the marks of regions, and back to a map.
#pragma once

#include "kernels/floor/similarity_merging.hpp"

namespace roomcut::ROOMCUT_TARGET::photos {

/// What is known of each pixel of the regions' image. Either may be empty.
struct Evidence {
  View<float> probability;
  View<Mark> strokes;
};

/// The probability, with 0 in each connected patch above `threshold` that reaches `sure` in fewer than a
/// thousandth of the image's pixels, and in them all if under 0.4% of the image is three quarters of the way
/// from `sure` to 1.
Raster<const float> drop_unsure_patches(Arena& arena, Raster<const float> probability, float threshold,
                                        float sure);

/// `strokes` is as `PhotoView::markers`, and no smaller than the result. A pixel is marked if it covers
/// strokes of just one kind, however thin.
View<Mark> shrink_strokes(Arena& arena, Raster<const u8> strokes, u32 width, u32 height);

/// The pixels where either kind has at least the probability `sure`. Where a stroke says that the network is
/// wrong, it is not trusted on the pixels of that cluster nearby.
View<Mark> find_sure_pixels(Arena& arena, Raster<const u8> clusters, Evidence evidence, float sure);

/// A region takes the mark of most of its strokes, or with none, the one that most of its pixels are sure of.
View<Mark> mark_regions(Arena& arena, const ColorRegions& regions, View<Mark> sure, View<Mark> strokes);

/// A map that is over 0.5 in the regions marked as floor. A pixel that `kept` marks stays with the network.
/// Where the network agrees the map is its probability, which keeps a border smooth when it is enlarged.
void paint_marks(Device& device, const ColorRegions& regions, View<Mark> marks, View<float> probability,
                 View<Mark> kept, Span<float> map);

/// Gives each pixel under a stroke that stroke's value.
void obey_strokes(Device& device, View<u8> strokes, Span<u8> mask);

}  // namespace roomcut::ROOMCUT_TARGET::photos
