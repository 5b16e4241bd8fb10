// What the picture and the page both draw, and where they first look from.
#pragma once

#include <numbers>
#include <vector>

#include "host/view/dots.hpp"
#include "host/view/interval.hpp"
#include "roomcut/geometry.hpp"

namespace roomcut::view {

/// Of the camera above the horizon, in radians: high enough to see behind furniture.
constexpr float kElevation = 42 * std::numbers::pi_v<float> / 180;

/// The dots of one storey, marked for the cutaway.
struct Level {
  Buffer<Dot> dots;
  Bounds bulk;  ///< what a view should frame: all but outlying dots
};

struct Scene {
  Placement placement;
  std::vector<Level> levels;  ///< one for each storey, from the lowest; at least one
  bool thinned = false;
  float azimuth = 0;  ///< of the camera with the best view, in radians anticlockwise from x
};

/// The measures of an object, or null if there are none.
const MeasuredObject* find_object(const Geometry& geometry, std::int32_t id);

/// Throws std::invalid_argument unless the cloud is in host memory, with labels for each point.
Scene make_scene(const CloudView& cloud, const Labels& labels, const Geometry& geometry,
                 on_cpu::Device& device);

}  // namespace roomcut::view
