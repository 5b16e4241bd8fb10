// What textures are made of.
#pragma once

#include "tools/rooms/geometry.hpp"
#include "tools/rooms/random.hpp"

namespace roomcut::rooms {

inline Vector mix(Vector a, Vector b, double share) { return a + (b - a) * share; }

/// From -1 to 1, for the cell at these whole numbers.
inline double cell_noise(std::uint64_t key, double u, double v) {
  const auto cell = static_cast<std::int64_t>(u) * 0x10001 + static_cast<std::int64_t>(v) * 0x9E3779B1;
  return 2 * to_uniform(random_bits(key, static_cast<std::uint64_t>(cell))) - 1;
}

/// From -1 to 1, changing over about one unit.
inline double smooth_noise(std::uint64_t key, double u, double v) {
  const double left = std::floor(u), top = std::floor(v);
  const auto ease = [](double t) { return t * t * (3 - 2 * t); };
  const double s = ease(u - left), t = ease(v - top);
  return (cell_noise(key, left, top) * (1 - s) + cell_noise(key, left + 1, top) * s) * (1 - t) +
         (cell_noise(key, left, top + 1) * (1 - s) + cell_noise(key, left + 1, top + 1) * s) * t;
}

}  // namespace roomcut::rooms
