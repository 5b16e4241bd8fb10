#include "bench/benchmarks.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

#include "bench/workload.hpp"

namespace roomcut::bench {
namespace {

// Left to itself, Google Benchmark would repeat whole calls until a 0.1 ms stage had added up to 0.5 s.
constexpr int kStageIterations = 10;
// Enough for every stage to have work.
constexpr std::size_t kProbePoints = 20'000;

using Body = std::function<void(benchmark::State&, Workload&)>;

class Suite {
 public:
  explicit Suite(const EngineOptions& options) : engine_(options) {
    const Report& report = workload(kProbePoints).report();
    benchmark::AddCustomContext("device", report.device);
    for (const StageTime& time : report.stages) {
      if (std::ranges::find(stages_, time.stage) == stages_.end()) stages_.push_back(time.stage);
    }
  }

  void add_room(std::size_t points) {
    add("segment", points, [this](benchmark::State& state, Workload& room) {
      while (state.KeepRunning()) benchmark::DoNotOptimize(engine_.segment(room.view()));
    })->UseRealTime();

    for (const std::string& stage : stages_) {
      auto* timed = add("stage/" + stage, points, [stage](benchmark::State& state, Workload& room) {
        while (state.KeepRunning()) state.SetIterationTime(room.next_stage_seconds(stage));
      });
      timed->UseManualTime()->Iterations(kStageIterations);
    }
  }

 private:
  /// Only the room in use is kept, and one that the filter leaves out is never generated.
  Workload& workload(std::size_t points) {
    if (!workload_ || workload_->view().size != points) workload_.emplace(engine_, points);
    return *workload_;
  }

  // The type that this returns was renamed in Google Benchmark 1.9.5.
  auto add(const std::string& name, std::size_t points, const Body& body)
      -> decltype(benchmark::RegisterBenchmark("", nullptr)) {
    const auto run = [this, points, body](benchmark::State& state) {
      body(state, workload(points));
      state.counters["points"] = {static_cast<double>(points), benchmark::Counter::kIsIterationInvariantRate};
    };
    const std::string full_name = name + "/" + std::to_string(points);
    // NOLINTNEXTLINE(readability-redundant-string-cstr): Debian 12's release takes no std::string
    return benchmark::RegisterBenchmark(full_name.c_str(), run)->Unit(benchmark::kMillisecond);
  }

  Engine engine_;
  std::optional<Workload> workload_;
  std::vector<std::string> stages_;
};

}  // namespace

std::size_t run_benchmarks(const EngineOptions& options, const std::vector<std::size_t>& sizes) {
  Suite suite(options);
  for (const std::size_t points : sizes) suite.add_room(points);
  add_frame_benchmarks(options);
  return benchmark::RunSpecifiedBenchmarks();
}

}  // namespace roomcut::bench
