// The scores of where two labellings change.
#pragma once

#include "host/eval/nearest.hpp"
#include "host/eval/overlaps.hpp"

namespace roomcut::eval {

/// The last scene's nearest points, since its objects and its parts usually need the same.
struct KnownNeighbours {
  u64 digest = 0;  ///< of the points that were searched
  Buffer<Neighbours> lists;
};

/// The boundary displacement error of an image, of which some pixel must have a true label.
void score_displacement(const Regions& predicted, const Regions& truth, std::size_t width, Tally& tally);

/// Boundary recall and precision, among a pixel's four neighbours.
void score_boundaries(const Regions& predicted, const Regions& truth, std::size_t width,
                      on_cpu::Device& device, Tally& tally);
/// Likewise among a point's five nearest.
void score_boundaries(const Regions& predicted, const Regions& truth, const CloudView& points,
                      on_cpu::Device& device, KnownNeighbours& known, Tally& tally);

}  // namespace roomcut::eval
