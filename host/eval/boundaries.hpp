// The scores of where two labellings change.
#pragma once

#include "host/cpu/device.hpp"
#include "host/eval/overlaps.hpp"

namespace roomcut::eval {

/// Superpoints beside one level of the truth.
struct Outlined {
  const Regions *predicted, *truth;
  Tally* tally;
};

/// The boundary displacement error of an image, of which some pixel must have a true label.
void score_displacement(const Regions& predicted, const Regions& truth, std::size_t width, Tally& tally);

/// Boundary recall and precision, among a pixel's four neighbours.
void score_boundaries(const Outlined& level, std::size_t width, on_cpu::Device& device);
/// Likewise among a point's five nearest. Levels that score the same points share the search.
void score_boundaries(std::span<const Outlined> levels, const CloudView& points, on_cpu::Device& device);

}  // namespace roomcut::eval
