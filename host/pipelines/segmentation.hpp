// What the methods' pipelines have in common: a job's inputs, its labels on the device, and its report.
#pragma once

#include "host/pipelines/backend.hpp"
#include "kernels/patches/point_labels.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// One scan on its way through a pipeline.
struct Segmentation {
  Arena& arena;
  const CloudView& cloud;
  const Placement& placement;
  const Progress& progress;
  PointLabels labels;
  /// Its settings are the options; the pipeline fills in the rest.
  Report& report;
  PointStorage storage{};
  /// Where the pipeline queues its counts, to be read after the last wait.
  LabelCounts counts{};
  u32 profiles = 0;
  /// The share of the job's time that the stages now running take, from its start.
  double span = 1;

  /// `done` is the share of a typical room's time in those stages that lies before this one.
  void stage(const char* name, double done) const {
    if (progress) progress(name, done * span);
    arena.device().begin_stage(name);
  }
};

/// From points to labels, by the method that the options name.
void segment_scan_into(Device& device, const CloudView& cloud, const Placement& placement,
                       const SegmentOptions& options, const Progress& progress, Report& report,
                       const LabelBuffers& labels);
/// The same into new arrays on the host.
Labels segment_scan(Device& device, const CloudView& cloud, const Placement& placement,
                    const SegmentOptions& options, const Progress& progress, Report& report);

}  // namespace roomcut::ROOMCUT_TARGET
