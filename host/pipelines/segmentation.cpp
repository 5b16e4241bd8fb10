#include "host/pipelines/segmentation.hpp"

#include "host/pipelines/graph_method.hpp"
#include "host/pipelines/slices_method.hpp"

namespace roomcut::ROOMCUT_TARGET {

void segment_scan_into(Device& device, const CloudView& cloud, const Placement& placement,
                       const SegmentOptions& options, const Progress& progress, Report& report,
                       const LabelBuffers& labels) {
  report = {};
  report.settings = options;
  Arena arena(device);
  const auto place = [&]<class T>(std::span<T> buffer) {
    return labels.on_device ? Span<T>(buffer.data(), buffer.size()) : arena.stand_in(buffer);
  };
  const PointLabels out{place(labels.part), place(labels.object), place(labels.structure)};
  Segmentation job{arena, cloud, placement, progress, out, report};

  // Until the labels are written, their memory holds what they are made from. Slices need the voxels longer.
  const auto lend = [](Span<i32> span) {
    return Span<u32>(reinterpret_cast<u32*>(span.data()), span.size());
  };
  job.storage.steps = lend(out.object);
  if (options.method == Method::kSlices) {
    label_by_slices(job);
  } else {
    job.storage.of_point = lend(out.part);
    label_by_graph(job);
  }
  if (!labels.on_device) {
    fetch(device, out.part, labels.part.data());
    fetch(device, out.object, labels.object.data());
    fetch(device, out.structure, labels.structure.data());
  }
  for (const Lap& lap : device.finish_stages()) report.stages.push_back({lap.stage, lap.seconds});

  report.device = device.name();
  report.frame = placement.frame;
  report.points = cloud.size;
  report.labelled_points = job.counts.labelled_points;
  report.profile_count = job.profiles;
  report.parts = job.counts.parts;
  report.floors = job.counts.objects[kFloor];
  report.ceilings = job.counts.objects[kCeiling];
  report.walls = job.counts.objects[kWall];
  report.objects = job.counts.objects[kOther] + report.floors + report.ceilings + report.walls;
}

Labels segment_scan(Device& device, const CloudView& cloud, const Placement& placement,
                    const SegmentOptions& options, const Progress& progress, Report& report) {
  Labels labels;
  labels.part.resize(cloud.size);
  labels.object.resize(cloud.size);
  labels.structure.resize(cloud.size);
  labels.frame = placement.frame;
  segment_scan_into(device, cloud, placement, options, progress, report,
                    {labels.part, labels.object, labels.structure});
  return labels;
}

}  // namespace roomcut::ROOMCUT_TARGET
