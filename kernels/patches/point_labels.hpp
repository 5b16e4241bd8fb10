#pragma once

#include "kernels/parts/assembly.hpp"

namespace roomcut::ROOMCUT_TARGET {

struct PointLabels {
  Span<i32> part, object;
  Span<u8> structure;
};

struct LabelCounts {
  using Word = u32;
  u32 labelled_points, parts;
  Array<u32, 4> objects;  ///< by Structure
};

/// Numbers the parts and objects from 1 and labels every point. Where two parts meet, each point goes
/// to the one whose patch or atom it fits better, so borders are finer than voxels. The voxels' `of_point`
/// may be in the memory of `labels.part`, and their `steps` in that of `labels.object`.
View<LabelCounts> label_points(Arena& arena, const Points& points, const Scene& scene,
                               const Neighbours& neighbours, const Segments& segments,
                               const Assembly& assembly, const PointLabels& labels);

}  // namespace roomcut::ROOMCUT_TARGET
