// The task of `roomcut segment`.
#include <algorithm>
#include <set>
#include <stdexcept>

#include "host/batch/plan.hpp"
#include "host/batch/scan_task.hpp"
#include "roomcut/write.hpp"

namespace roomcut {
namespace batch {
namespace {

SegmentOptions with_profiles(const SegmentTaskOptions& options) {
  SegmentOptions segment = options.segment;
  segment.keep_profiles = options.profiles.has_value();
  return segment;
}

/// A job's outputs are the call's, then the profiles, then the folder of objects.
class SegmentTask : public ScanTask {
 public:
  SegmentTask(BatchOptions given, const SegmentTaskOptions& own)
      : ScanTask(std::move(given), with_profiles(own)), split_(own.split), profiles_(own.profiles) {
    command = "segment";
    default_format = "ply";
    if (split_) more_folders.push_back(*split_);
    if (profiles_ && is_folder(*profiles_)) more_folders.push_back(*profiles_);
    choose_object_formats();
  }

  void plan(Job& job) const override {
    for (const Path& output : job.outputs) check_output_format(output);
    if (profiles_) {
      check_profiles_format(job.outputs.emplace_back(is_folder(*profiles_)
                                                         ? *profiles_ / (job.name + "_profiles.ply")
                                                         : own_file(*this, job, *profiles_, "--profiles")));
    }
    if (!split_) return;
    job.outputs.push_back(*split_ / job.name / "");
    // A folder that is an input is refused as that.
    if (identity(job.outputs.back()) != identity(job.input)) check_object_folder(*split_ / job.name);
  }

  void run(Worker& worker, const Job& job, Outcome& outcome) const override {
    const auto files = std::span(job.outputs).first(job.outputs.size() - !!split_ - !!profiles_);
    const auto is_drawing = [](const Path& file) {
      return check_output_format(file) == OutputKind::kDrawing;
    };
    const auto keep = [&](const Notes& notes) {
      std::ranges::copy(notes, std::back_inserter(outcome.notes));
    };
    ScanRun scan(*this, worker, job);
    const Cloud cloud = scan.read();
    const Labels labels = scan.segment(cloud);
    if (call.report || std::ranges::any_of(files, is_drawing)) {
      scan.timed("measure", 1, [&] {
        scan.geometry =
            io::in_place(job.input.native(), [&] { return worker.engine().measure(cloud.view(), labels); });
      });
    }
    const Report& report = scan.report;
    scan.timed("write", 1, [&] {
      const Geometry* const geometry = scan.geometry ? &*scan.geometry : nullptr;
      for (const Path& file : files) keep(write_labels(file, cloud, labels, worker.threads(), geometry));
      if (split_)
        keep(write_objects(job.outputs.back().parent_path(), cloud, labels, object_formats_,
                           worker.threads()));
      if (profiles_) write_profiles(job.outputs[files.size()], report.profiles);
    });
    outcome.summary = counted(report.points, "point") + ", " + counted(report.objects, "object") + " (" +
                      counted(report.floors, "floor") + ", " + counted(report.ceilings, "ceiling") + ", " +
                      counted(report.walls, "wall") + "), " + counted(report.parts, "part");
    scan.conclude(outcome);
  }

 private:
  /// Those of the call's formats that hold a cloud, or else PLY.
  void choose_object_formats() {
    const bool has_folder = std::ranges::any_of(call.outputs, is_folder);
    if (!call.formats.empty() && !has_folder && !split_) {
      throw std::invalid_argument(
          "--format needs a folder, -o DIR/ or --split DIR; a file's extension picks its format");
    }
    if (!split_) return;
    std::set<std::string> formats;
    for (const std::string& format : call.formats) {
      if (check_output_format(with_format("object", format)) == OutputKind::kCloud) {
        formats.insert(format);
      } else if (!has_folder) {
        throw std::invalid_argument("--format " + format +
                                    " holds no points; --split takes ply, pcd, las, laz or csv");
      }
    }
    if (formats.empty()) formats = {"ply"};
    object_formats_.assign(formats.begin(), formats.end());
    for (const std::string& format : formats) settings += " " + format;
  }

  std::optional<Path> split_;
  std::optional<Path> profiles_;
  std::vector<std::string> object_formats_;
};

}  // namespace
}  // namespace batch

std::shared_ptr<const Task> segment_task(BatchOptions call, const SegmentTaskOptions& options) {
  return std::make_shared<batch::SegmentTask>(std::move(call), options);
}

}  // namespace roomcut
