// The task of `roomcut superpoints`.
#include <algorithm>

#include "host/batch/scan_task.hpp"
#include "host/io/las.hpp"
#include "roomcut/superpoints.hpp"

namespace roomcut {
namespace batch {
namespace {

class SuperpointsTask : public ScanTask {
 public:
  SuperpointsTask(BatchOptions given, const SegmentOptions& sizes) : ScanTask(std::move(given), sizes) {
    command = "superpoints";
    default_format = "npz";
    report_head = "{}";
  }

  void plan(Job& job) const override { std::ranges::for_each(job.outputs, check_superpoints_format); }

  void run(Worker& worker, const Job& job, Outcome& outcome) const override {
    ScanRun scan(*this, worker, job);
    Report& report = scan.report;
    const Cloud cloud = scan.read();
    const StageTime reading = report.stages.front();
    const Superpoints found = io::in_place(
        job.input.native(), [&] { return worker.engine().superpoints(cloud.view(), options, &report); });
    report.stages.insert(report.stages.begin(), reading);
    if (const auto doubt = io::doubt_about_units(cloud.data().contents)) report.notes.push_back(*doubt);
    scan.timed("write", 1, [&] {
      for (const Path& output : job.outputs) write_superpoints(output, found);
    });
    outcome.summary = counted(report.points, "point") + ", " + counted(found.size(), "superpoint") + ", " +
                      counted(found.border.size(), "edge");
    scan.conclude(outcome);
  }
};

}  // namespace
}  // namespace batch

std::shared_ptr<const Task> superpoints_task(BatchOptions call, const SegmentOptions& options) {
  return std::make_shared<batch::SuperpointsTask>(std::move(call), options);
}

}  // namespace roomcut
