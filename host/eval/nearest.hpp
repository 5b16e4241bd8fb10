#pragma once

#include <array>
#include <span>

#include "host/cpu/device.hpp"
#include "roomcut/buffer.hpp"
#include "roomcut/cloud_view.hpp"

namespace roomcut::eval {

constexpr std::size_t kNeighbours = 5;

struct Neighbourhood {
  u32 point;
  std::array<u32, kNeighbours> others;  ///< the nearest first; the point itself where there are fewer

  bool differs_in(const u32* labels) const {
    u32 bits = 0;
    for (const u32 other : others) bits |= labels[other] ^ labels[point];
    return bits != 0;
  }
};
/// In pieces, which threads fill and read apart.
using Neighbourhoods = std::vector<std::vector<Neighbourhood>>;

/// A label for each point of the cloud, several times.
using Labellings = std::span<const u32* const>;

/// A float holds the square of any distance within this.
constexpr double kFarthest = 1e18;

/// Those of `points` whose nearest others among them have, in some labelling, a label that is not their own.
/// They must lie within kFarthest. It is exact to a float's precision of those distances, at any density and
/// on any number of threads.
Neighbourhoods find_borders(const CloudView& cloud, Buffer<u32> points, Labellings labellings,
                            on_cpu::Device& device);

}  // namespace roomcut::eval
