#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

#include "host/io/scalar.hpp"
#include "kernels/core/vec3.hpp"
#include "roomcut/cloud_view.hpp"

namespace roomcut {

/// Point `i` of a cloud in host memory.
inline Vec3d position_of(const CloudView& cloud, std::size_t i) {
  const std::byte* const at = static_cast<const std::byte*>(cloud.xyz) + (i * cloud.xyz_stride);
  return cloud.precision == Precision::kFloat64 ? io::load<Vec3d>(at) : io::load<Vec3>(at).as<double>();
}

/// The same, unless it is invalid.
inline std::optional<std::array<double, 3>> valid_position(const CloudView& cloud, std::size_t i) {
  const auto [x, y, z] = position_of(cloud, i);
  if (std::isfinite(x) && std::isfinite(y) && std::isfinite(z)) return std::array{x, y, z};
  return std::nullopt;
}

}  // namespace roomcut
