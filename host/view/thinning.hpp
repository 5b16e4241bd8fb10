#pragma once

#include <cstdint>
#include <vector>

#include "host/view/batches.hpp"

namespace roomcut::view {

/// The most points that a picture draws: about one a pixel, which a phone still turns smoothly.
constexpr std::size_t kMaxDots = 1'500'000;

struct Selection {
  std::vector<std::uint32_t> points;  ///< the rising indices of points that have a place
  bool thinned = false;
};

/// Every point of a small scan. Of a larger one, a point for each object in each cell of a grid, so
/// dense regions thin most and no object vanishes. Floors, ceilings and walls get wider cells.
/// It needs 40 MB and a bit a point, and chooses the same points on any number of threads.
Selection thin(const CloudView& cloud, const Labels& labels, const Placement& placement, Device& device);

}  // namespace roomcut::view
