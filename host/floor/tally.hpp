#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/batch/clock.hpp"
#include "host/batch/words.hpp"
#include "roomcut/floor_task.hpp"

namespace roomcut::floor_files {

/// The counts and times of one photo, or of all of a video's frames.
class Tally {
 public:
  /// Charges the time since the last call to `stage`.
  void lap(const char* stage) {
    batch::add_time(stages_, {stage, batch::seconds_since(std::exchange(last_, batch::Clock::now()))});
  }

  void add(const FloorResult& result) {
    last_ = batch::Clock::now();
    for (const StageTime& stage : result.stages) batch::add_time(stages_, stage);
    width_ = result.width;
    height_ = result.height;
    floor_pixels_ += std::ranges::count(result.mask, kMarkFloor);
    ++frames_;
  }

  std::size_t frames() const { return frames_; }

  void tell(bool is_video, Outcome& outcome) const {
    const double share = 1.0 * floor_pixels_ / (frames_ * width_ * height_);
    outcome.summary =
        fmt::format("{}{}x{}, {}", is_video ? batch::counted(frames_, "frame") + " of " : "", width_, height_,
                    floor_pixels_ == 0 ? "no floor" : fmt::format("{:.1f}% floor", 100 * share));
    outcome.counts = {
        {"width", width_}, {"height", height_}, {"frames", frames_}, {"floor_pixels", floor_pixels_}};
  }

  /// Every name in it is roomcut's own, so none needs escaping.
  std::string report(const Outcome& outcome) const {
    std::string counts;
    std::string stages;
    for (const auto& [name, count] : outcome.counts) counts += fmt::format(R"(, "{}": {})", name, count);
    for (const auto& [name, seconds] : stages_)
      stages += fmt::format(R"(, {{"stage": "{}", "seconds": {:.6f}}})", name, seconds);
    return fmt::format(R"({{"device": "{}", "counts": {{{}}}, "stages": [{}]}})", outcome.device,
                       counts.substr(2), stages.substr(2));
  }

 private:
  batch::Clock::time_point last_ = batch::Clock::now();
  std::vector<StageTime> stages_;
  std::uint64_t width_ = 0, height_ = 0, frames_ = 0, floor_pixels_ = 0;
};

}  // namespace roomcut::floor_files
