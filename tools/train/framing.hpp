// Chooses what part of an example a new picture shows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/rooms/random.hpp"
#include "tools/train/examples.hpp"

namespace roomcut::train {

inline float between(rooms::Random& random, double low, double high) {
  return static_cast<float>(random.between(low, high));
}
inline float within(rooms::Random& random, double reach) { return between(random, -reach, reach); }

/// A rectangle of an example's pixels, without its right and bottom edges.
struct Window {
  int left, top, right, bottom;

  float width() const { return static_cast<float>(right - left); }
  float height() const { return static_cast<float>(bottom - top); }
};

/// Where a canvas's pixels lie in an example. Lengths on the canvas are in its widths, from its middle.
struct View {
  Window window;           ///< past its sides the example goes on as its mirror image
  bool close;              ///< and so it does above and below, where else nothing is known
  float scale_x, scale_y;  ///< the example's pixels in one width; x is negative for a mirror image
  float x, y;              ///< the middle, in the example's pixels
  float roll, lean_x, lean_y;

  std::array<float, 2> operator()(float u, float v) const {
    const float near = 1 / (1 + lean_x * u + lean_y * v);
    const float row = y + (v + roll * u) * near * scale_y;
    return {fold(x + (u - roll * v) * near * scale_x, window.left, window.width()),
            close ? fold(row, window.top, window.height()) : row};
  }

 private:
  static float fold(float place, int first, float length) {
    float folded = std::abs(place - static_cast<float>(first));
    while (folded > length) folded = std::abs(2 * length - folded);
    return static_cast<float>(first) + std::min(folded, length - 0.01F);
  }
};

/// Nearly every photo has its floor at the bottom, and a network would learn that for a rule.
enum class Subject : std::uint8_t {
  kScene,
  kNoFloor,    ///< as low in the picture as may be, where desks and beds are
  kOnlyFloor,  ///< as a camera that looks down sees it
};

/// A view of the scene, if the example has too little of the subject.
View frame(const Example& example, Subject subject, Size canvas, rooms::Random& random);

}  // namespace roomcut::train
