// Which objects of a generated room touch, from their solids alone. What each rests on is `Object::support`.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "tools/rooms/scene.hpp"

namespace roomcut::rooms {

/// The point of the solid shape that is nearest to `point`.
inline Vector nearest_in(const Shape& shape, Vector point) {
  const Vector half = shape.half_m;
  Vector p = shape.pose.to_local(point);
  const auto drawn_in = [&](Vector v) { return length(v) > half.x ? v * (half.x / length(v)) : v; };
  if (shape.form == Form::kSphere) return shape.pose.to_outer(drawn_in(p));
  const double z = std::clamp(p.z, -half.z, half.z);
  p = shape.form == Form::kCylinder
          ? drawn_in({p.x, p.y, 0})
          : Vector{std::clamp(p.x, -half.x, half.x), std::clamp(p.y, -half.y, half.y), 0};
  return shape.pose.to_outer(p + Vector{0, 0, z});
}

/// Projecting to and fro between convex solids closes in on their nearest points.
inline bool are_within(const Shape& a, const Shape& b, double reach_m) {
  constexpr int kRounds = 200;
  if (length(a.pose.origin - b.pose.origin) > length(a.half_m) + length(b.half_m) + reach_m) return false;
  Vector in_a = a.pose.origin;
  for (int round = 0; round < kRounds; ++round) {
    const Vector in_b = nearest_in(b, in_a);
    in_a = nearest_in(a, in_b);
    if (length(in_a - in_b) <= reach_m) return true;
  }
  return false;
}

/// The pairs of objects whose solids are within `reach_m`, as rising indices into `scene.objects`.
inline std::set<std::pair<std::size_t, std::size_t>> objects_within(const Scene& scene, double reach_m) {
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  for (const Shape& a : scene.shapes) {
    for (const Shape& b : scene.shapes) {
      if (a.object < b.object && !pairs.contains({a.object, b.object}) && are_within(a, b, reach_m))
        pairs.emplace(a.object, b.object);
    }
  }
  return pairs;
}

}  // namespace roomcut::rooms
