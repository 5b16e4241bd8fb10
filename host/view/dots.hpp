// The points of a scan that a picture is drawn from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "host/view/placement.hpp"

namespace roomcut::on_cpu {
class Device;
}

namespace roomcut::view {

struct Dot {
  Place place;
  float radius_m;  ///< of a disc that closes the gaps to its neighbours
  std::int32_t part;
  std::int32_t object;
  std::uint8_t structure;
  std::array<std::uint8_t, 3> rgb;  ///< black if the scan has no colour
  /// Whether it is a ceiling or hangs from one. This and `hidden_from` are set by `mark_cutaway`.
  bool overhead;
  std::uint16_t hidden_from;  ///< a bit for each sector of the compass from which it blocks the view
};

/// A dot for each of `points`, which must have a place, less those that repeat one. An object's dots
/// are consecutive, in an order that keeps neighbours together.
Buffer<Dot> make_dots(const CloudView& cloud, const Labels& labels, const Placement& placement,
                      std::span<const std::uint32_t> points, on_cpu::Device& device);

inline Bounds bounds_of(std::span<const Dot> dots) {
  Bounds bounds;
  for (const Dot& dot : dots) bounds.add(dot.place);
  return bounds;
}

/// Calls `visit(span)` with the dots of each object.
template <class Dots, class Visit>
void for_each_object(Dots& dots, const Visit& visit) {
  for (auto begin = dots.begin(); begin != dots.end();) {
    const auto end =
        std::partition_point(begin, dots.end(), [&](const Dot& dot) { return dot.object == begin->object; });
    visit(std::span(begin, end));
    begin = end;
  }
}

}  // namespace roomcut::view
