#pragma once

#include <array>
#include <span>

#include "host/cpu/device.hpp"
#include "roomcut/buffer.hpp"
#include "roomcut/cloud_view.hpp"

namespace roomcut::eval {

constexpr std::size_t kNeighbours = 5;
using Neighbours = std::array<u32, kNeighbours>;  // the point itself where there are fewer

/// A float holds the square of any distance within this.
constexpr double kFarthest = 1e18;

/// Sets `lists[point]` for each of `points`, which must lie within kFarthest, to the nearest others of them.
/// It is exact to a float's precision of those distances, at any density and on any number of threads.
void list_nearest(const CloudView& cloud, Buffer<u32> points, std::span<Neighbours> lists,
                  on_cpu::Device& device);

}  // namespace roomcut::eval
