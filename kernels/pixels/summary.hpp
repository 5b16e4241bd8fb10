// What a labelled frame says of its objects, whichever rules labelled it.
#pragma once

#include "kernels/core/bounds.hpp"
#include "kernels/pixels/depth.hpp"
#include "kernels/pixels/stance.hpp"

namespace roomcut::ROOMCUT_TARGET {

struct Tally {
  View<u32> valid_pixels;
  View<i32> floor_object;  ///< the highest id on the floor; 0 if no pixel is
};

Tally tally_pixels(Arena& arena, const DepthImage& image, PixelLabels labels);

struct ObjectSummary {
  u32 id, structure, pixels;
  Vec3 centroid;
  Vec3 normal;  ///< of its plane, facing the camera
  Vec3 side;    ///< a level direction along which its box lies
  /// Along `side`, across it (up x side) and along up; then of its columns and rows.
  Array<Interval, 5> extent;
};

struct Summaries {
  View<ObjectSummary> objects;  ///< by rising id; the first kMostObjects of ids up to kLastId
  View<u32> total;
};

Summaries summarise_objects(Arena& arena, const PixelImage& image, PixelLabels labels, View<Stance> stance);

}  // namespace roomcut::ROOMCUT_TARGET
