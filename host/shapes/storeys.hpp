#pragma once

#include <vector>

#include "host/shapes/measurements.hpp"

namespace roomcut::shapes {

/// Nobody stands under a floor that is lower over another: it is a platform or a landing.
constexpr double kLeastStoreyM = 1.8;

struct Level {
  double elevation;  ///< of its largest floor
  double base;       ///< of its lowest one
};

/// Groups the floors by height, from the lowest. `areas` has one for each solid. With no floor there is
/// one level, at the lowest point.
std::vector<Level> find_levels(const std::vector<Solid>& solids, const std::vector<double>& areas);

/// The highest level that begins under `height`, or else the lowest.
std::size_t level_at(const std::vector<Level>& levels, double height);
std::size_t level_of(const std::vector<Level>& levels, const Solid& solid);

}  // namespace roomcut::shapes
