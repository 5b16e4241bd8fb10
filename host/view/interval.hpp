#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

namespace roomcut::view {

/// The bounds of the values added so far.
struct Interval {
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();

  void add(float value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void add(Interval more) {
    low = std::min(low, more.low);
    high = std::max(high, more.high);
  }
  bool holds(float value) const { return low <= value && value <= high; }
  bool empty() const { return low > high; }
  float length() const { return high - low; }
  float middle() const { return (low + high) / 2; }
};

/// The same for places.
struct Bounds {
  std::array<Interval, 3> axes;

  void add(const std::array<float, 3>& place) {
    for (std::size_t k = 0; k < 3; ++k) axes[k].add(place[k]);
  }
  bool holds(const std::array<float, 3>& place) const {
    return axes[0].holds(place[0]) && axes[1].holds(place[1]) && axes[2].holds(place[2]);
  }
  bool empty() const { return axes[0].empty(); }
  /// 0 while it is empty.
  float longest() const { return std::max({axes[0].length(), axes[1].length(), axes[2].length(), 0.0F}); }
};

}  // namespace roomcut::view
