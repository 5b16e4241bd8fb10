#pragma once

#include "kernels/voxels/points.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// What must be known of a scan before a grid is laid over it. Only the points of its core count.
struct Survey {
  double area_m2 = 0;    ///< of the surfaces, as the 16 cm cells that they occupy
  double spacing_m = 0;  ///< the root of the area for each point; duplicates in the sample count as one
  /// The centre of the points' box. A grid through it moves with the scan, so the labels do not depend
  /// on where the scan lies.
  Vec3d anchor{};
  Vec3d size_m{};  ///< of that box
};

/// Counts in a sample of a large, dense scan, and in all of any other. One host wait, and one more
/// each time that the sample proves too sparse.
Survey survey_points(Device& device, const Points& points);

}  // namespace roomcut::ROOMCUT_TARGET
