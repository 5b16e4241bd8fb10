// One generated room as the benchmarks see it.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>

#include "roomcut/roomcut.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut::bench {

class Workload {
 public:
  /// Generates the room and segments it once, which warms the engine.
  Workload(Engine& engine, std::size_t points);

  CloudView view() const { return room_.view(); }
  /// Of the first call.
  const Report& report() const { return report_; }

  /// A time of `stage` in a warm call, never the same measurement twice. One call times every
  /// stage, so a new one is made only when this stage's times are used up.
  double next_stage_seconds(const std::string& stage);

 private:
  Engine& engine_;
  Room room_;
  Report report_;
  std::map<std::string, std::deque<double>> unused_seconds_;
};

}  // namespace roomcut::bench
