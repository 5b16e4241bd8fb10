#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "host/batch/clock.hpp"
#include "roomcut/stream.hpp"

namespace roomcut::batch {

/// Times in bins 1% apart, so that an endless stream's take no more memory than a short one's.
class Percentiles {
 public:
  void add(double seconds) {
    const double bin = std::round(std::log(std::max(seconds / kShortestS, 1.0)) / kLogStep);
    ++bins_[std::min(static_cast<std::size_t>(bin), bins_.size() - 1)];
    ++count_;
  }

  /// The time that `share` of them do not exceed.
  double ms(double share) const {
    std::size_t bin = 0;
    for (std::size_t seen = bins_[0]; seen < std::ceil(share * count_);) seen += bins_[++bin];
    return 1000 * kShortestS * std::exp(bin * kLogStep);
  }

 private:
  static constexpr double kShortestS = 1e-5;
  static constexpr double kLogStep = 0.01;

  std::array<std::size_t, 2000> bins_{};  // up to an hour
  std::size_t count_ = 0;
};

/// What became of an rgbd call's frames.
struct Tally {
  std::string input;
  std::string device;
  std::optional<Camera> camera;  ///< the first frame's, unless that is a cloud

  std::size_t labelled = 0;
  std::size_t with_floor = 0;
  std::size_t dropped = 0;
  std::size_t failed = 0;
  std::vector<std::string> errors;
  std::vector<std::string> notes;

  Percentiles latency;
  Percentiles compute;
  std::vector<StageTime> stages;  ///< summed over the frames
  double seconds = 0;

  void add(const StreamResult& result) {
    ++labelled;
    with_floor += result.floor_seen ? 1 : 0;
    latency.add(result.latency_s);
    compute.add(result.compute_s);
    for (const StageTime& time : result.stages) add_time(stages, time);
  }
};

}  // namespace roomcut::batch
