// LAS keeps a coordinate as a 32-bit number of steps from an origin.
#pragma once

#include <optional>

#include "host/io/labelled.hpp"

namespace roomcut::io {

using Position = std::array<double, 3>;

inline Position position_of(const Table& points, const Triple& xyz, std::size_t row) {
  const std::byte* const record = &points.records.span[row * points.stride];
  const auto along = [&](const Field& axis) {
    return axis.type == Scalar::kFloat32 ? load<float>(record + axis.offset) : points.number(row, axis);
  };
  return {along(*xyz[0]), along(*xyz[1]), along(*xyz[2])};
}

struct Lattice {
  using Node = std::array<std::int32_t, 3>;

  double step = 1;
  Position origin{};
  Node spare_node{};  ///< for the points that have no node: the others' lowest corner

  /// The nearest node, unless the position is invalid or out of reach.
  std::optional<Node> node_of(const Position& position) const {
    Node node;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double steps = std::rint((position[axis] - origin[axis]) / step);
      if (!(std::abs(steps) <= INT32_MAX)) return std::nullopt;
      node[axis] = static_cast<std::int32_t>(steps);
    }
    return node;
  }
};

/// The coarsest decimal step, from 0.001 down, that keeps every coordinate; or else the finest that reaches
/// them all. Adds a note of what is lost.
Lattice choose_lattice(const Labelled& scan, ThreadPool& pool, std::vector<std::string>& notes);

}  // namespace roomcut::io
