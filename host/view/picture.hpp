#pragma once

#include <string>

#include "roomcut/cloud_view.hpp"
#include "roomcut/geometry.hpp"
#include "roomcut/labels.hpp"

namespace roomcut {

/// An encoded PNG: an oblique view into each storey, without the ceiling and the walls that would
/// block it. Each object has a hue, and its parts are shades of that hue. Throws
/// std::invalid_argument unless the cloud is in host memory, with labels for each point.
std::string render_png(const CloudView& cloud, const Labels& labels, const Geometry& geometry,
                       unsigned threads);

}  // namespace roomcut
