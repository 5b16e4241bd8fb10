#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "roomcut/rgbd.hpp"

namespace roomcut::sensors {

/// A camera's poses in TUM's format: lines of "time x y z qx qy qz qw", unless a header gives another order.
class Trajectory {
 public:
  /// Throws Error with the line and the cause.
  explicit Trajectory(std::string_view text);

  std::size_t size() const { return poses_.size(); }
  /// Of the pose that is `index`th by time.
  double time_s(std::size_t index) const { return poses_[index][0]; }
  /// Interpolated; none where the poses have a gap.
  std::optional<RigidTransform> at(double time_s) const;

 private:
  std::vector<std::array<double, 8>> poses_;
};

}  // namespace roomcut::sensors
