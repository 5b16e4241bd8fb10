#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "roomcut/report.hpp"

namespace roomcut::batch {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Keeps one total for each stage, in the order in which they first came.
inline void add_time(std::vector<StageTime>& totals, const StageTime& time) {
  const auto known = std::ranges::find(totals, time.stage, &StageTime::stage);
  if (known == totals.end()) return totals.push_back(time);
  known->seconds += time.seconds;
}

}  // namespace roomcut::batch
