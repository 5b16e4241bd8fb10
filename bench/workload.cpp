#include "bench/workload.hpp"

namespace roomcut::bench {

Workload::Workload(Engine& engine, std::size_t points)
    : engine_(engine), room_(generate_room({.points = points})) {
  engine.segment(view(), {}, &report_);
}

double Workload::next_stage_seconds(const std::string& stage) {
  auto& unused = unused_seconds_[stage];
  if (unused.empty()) {
    Report report;
    engine_.segment(view(), {}, &report);
    // A stage may run several times in a call, or, on some rooms, not at all.
    std::map<std::string, double> totals{{stage, 0}};
    for (const StageTime& time : report.stages) totals[time.stage] += time.seconds;
    for (const auto& [name, seconds] : totals) unused_seconds_[name].push_back(seconds);
  }
  const double seconds = unused.front();
  unused.pop_front();
  return seconds;
}

}  // namespace roomcut::bench
