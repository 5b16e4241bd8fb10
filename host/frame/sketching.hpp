#pragma once

#include "host/frame/sketch.hpp"
#include "host/pipelines/backend.hpp"

namespace roomcut {

/// Thins a sample of a scan to about 8,000 surfels, whatever its unit, or to more if a building needs
/// them. A scan of a few points gives none.
class Sketcher {
 public:
  Sketcher(Backend& holder, Backend& cpu, const CloudView& cloud);

  const Sketch& first() const { return first_; }
  /// Draws it anew with voxels of about this size, or as near as the scan allows. False if it would be no
  /// finer.
  bool refine(double voxel);
  /// Of the same sample, with voxels that many times as large.
  Sketch another(double factor) const;

 private:
  /// How many times as large the next sample should be; 1 if this one shows enough detail.
  double draw(double count);
  std::vector<Surfel> surfels(double voxel) const;

  Backend& holder_;
  Backend& cpu_;
  const CloudView& cloud_;
  u32 most_, count_ = 0;  ///< of the points in a sample
  Buffer<Vec3d> points_;  ///< about their median
  Sketch first_;
};

}  // namespace roomcut
