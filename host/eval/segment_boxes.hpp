#pragma once

#include <optional>

#include "host/eval/overlaps.hpp"
#include "kernels/core/device.hpp"

namespace roomcut::eval {

/// Measures the segments of one scan, level after level. Most points lie on floors, ceilings and walls, which
/// are objects and parts alike, so a segment that the last level had too keeps its box.
class SegmentBoxes {
 public:
  enum Side : u8 { kPredicted, kTrue };

  /// `points` must outlive this.
  SegmentBoxes(const CloudView& points, unsigned threads);

  /// The boxes that `Engine::measure` gives, in the order of the regions.
  std::vector<OrientedBox> measure(Side side, Regions regions);

 private:
  struct Measured {
    Regions regions;
    std::vector<std::optional<OrientedBox>> boxes;  ///< none for a region with no valid point
  };

  CloudView take_points(const Regions& regions, const std::vector<i32>& id_of, on_cpu::Arena& arena);

  const CloudView& points_;
  on_cpu::Device device_;
  Labels labels_;
  std::array<Measured, 2> last_;
};

}  // namespace roomcut::eval
