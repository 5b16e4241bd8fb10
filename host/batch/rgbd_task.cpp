// The task of `roomcut rgbd`. A recording is one job, since its frames carry state from each to the next.
#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "host/batch/frame_json.hpp"
#include "host/batch/frame_run.hpp"
#include "host/batch/plan.hpp"
#include "host/batch/words.hpp"
#include "host/io/words.hpp"
#include "host/sensors/calibration.hpp"
#include "host/sensors/recording.hpp"

namespace roomcut {
namespace batch {
namespace {

namespace fs = std::filesystem;

/// In the folder itself. One that cannot be listed counts as a recording, to fail in its turn.
std::size_t frames_in(const Path& folder) {
  std::error_code unreachable;
  if (fs::exists(folder / "depth.txt", unreachable)) return SIZE_MAX;
  try {
    return sensors::list_folder(folder).frames.size();
  } catch (const std::runtime_error&) {
    return SIZE_MAX;
  }
}

std::string describe(const RgbdTaskOptions& own, const std::vector<std::string>& formats) {
  const SourceOptions& source = own.source;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::hexfloat << describe_settings(own.rgbd) << own.frames << ' ' << source.registered << ' '
       << (source.encoding ? static_cast<int>(*source.encoding) : -1) << ' '
       << source.depth_units_per_m.value_or(0) << ' ' << source.camera_height_m.value_or(-1) << ' '
       << own.features.has_value();
  for (const double part : source.gravity.value_or(Xyz{})) text << ' ' << part;
  for (const std::string& format : formats) text << ' ' << ending_of(format);
  text << ' ' << source.camera;
  return text.str();
}

class RgbdTask : public Task {
 public:
  RgbdTask(BatchOptions given, const RgbdTaskOptions& own)
      : Task(std::move(given)), own_(own), one_source_(is_one_source(call)) {
    command = "rgbd";
    noun = "recording";
    default_format = "npy";
    settings = describe(own, call.formats);
    bytes_that_repay_gpu = kBytesThatRepayGpu;
    if (own.features && is_folder(*own.features)) more_folders.push_back(*own.features);
    const FrameOutputs trial(call, own);
    common_ = call;
    common_.inputs.clear();
  }

  Find classify(const Path& path, bool is_folder) const override {
    return is_folder && (one_source_ || frames_in(path) != 0) ? Find::kInput : Find::kOther;
  }

  /// A lone job's outputs are left to FrameOutputs.
  void plan(Job& job) const override {
    job.outputs.clear();
    if (job.lone) return;
    if (own_.features && !is_folder(*own_.features)) own_file(*this, job, *own_.features, "--features");
    const auto add = [&](const Path& folder, const std::string& format) {
      const Path output =
          is_folder(job.input) ? folder / job.name / "" : folder / (job.name + ending_of(format));
      if (std::ranges::count(job.outputs, output) == 0) job.outputs.push_back(output);
    };
    for (const Path& folder : call.outputs) {
      for (const std::string& format : formats_of(*this)) add(folder, format);
    }
    if (own_.features) add(*own_.features, "features");
  }

  std::vector<Path> sources(const Job& job) const override {
    try {
      const std::vector<std::string> files = open(job, own_.source).files();
      return {files.begin(), files.end()};
    } catch (const std::exception&) {
      return {};  // it will be reported in its turn
    }
  }

  std::uint64_t memory_bytes(const Job& /*job*/, std::uint64_t /*source_bytes*/) const override {
    return kStreamBytes;
  }

  void run(Worker& worker, const Job& job, Outcome& outcome) const override {
    worker.show("open", 0);
    FrameOutputs outputs = outputs_of(job);
    FrameSource source = open(job, outputs.source_options(worker.threads()));
    FrameRun frames(worker.engine(), source, outputs, job.input, false);
    std::string first_error;
    frames.run(
        {[&](const std::string& error) {
           if (first_error.empty()) first_error = error;
         },
         [&](const std::string& note) { outcome.notes.push_back(note); },
         [&](std::optional<double> done, const std::string& text) { worker.show(text, done.value_or(0)); }});
    frames.check_source();
    const Tally& tally = frames.tally();
    if (tally.failed != 0 && frames.expected() == 1) throw Error(first_error);
    if (tally.failed != 0) {
      throw Error(tally.input + ": " + std::to_string(tally.failed) + " of " +
                  counted(frames.expected(), "frame") + " failed, first " + first_error);
    }
    outcome.summary = frames.summary();
    outcome.device = tally.device;
    outcome.counts = {{"frames", tally.labelled}, {"with_floor", tally.with_floor}};
    if (call.report) outcome.report = describe_run(own_.rgbd, tally);
  }

 private:
  // About 60 of a Kinect's frames, as for a stream.
  static constexpr std::uint64_t kBytesThatRepayGpu = std::uint64_t{16} << 20;
  // Enough for a stream of a megapixel.
  static constexpr std::uint64_t kStreamBytes = std::uint64_t{256} << 20;

  FrameOutputs outputs_of(const Job& job) const {
    BatchOptions own_call = common_;
    RgbdTaskOptions own = own_;
    if (!job.lone && is_folder(job.input)) {
      for (Path& folder : own_call.outputs) folder = folder / job.name / "";
      if (own.features) own.features = *own.features / job.name / "";
    } else if (!job.lone) {
      own_call.outputs = job.outputs;
      own_call.formats.clear();
      own.features.reset();
    }
    return {own_call, own};
  }

  /// Recordings may share a calibration that lies beside them.
  static FrameSource open(const Job& job, SourceOptions options) {
    if (!is_folder(job.input)) return FrameSource::of_files(job.input, {}, options);
    if (!job.lone && options.camera.empty() && !sensors::find_calibration(job.input) &&
        !fs::exists(job.input / "depth.txt")) {
      options.camera = sensors::find_calibration(plain(job.input).parent_path()).value_or("");
    }
    return FrameSource::of_recording(job.input, options);
  }

  RgbdTaskOptions own_;
  bool one_source_;
  BatchOptions common_;  // the call without its inputs, which may be many
};

}  // namespace

// SUN RGB-D gives each frame a folder, and those make one recording.
bool is_one_source(const BatchOptions& call) {
  if (call.inputs.size() != 1 || call.shard) return false;
  const Path& input = call.inputs.front();
  if (!is_folder(input) || frames_in(input) != 0 || !std::ranges::all_of(call.outputs, is_folder))
    return true;
  std::size_t most = 0;
  bool is_deeper = false;
  for (const Path& inner : sensors::natural_listing(input)) {
    if (!is_folder(inner) || most > 1) continue;
    most = std::max(most, frames_in(inner));
    is_deeper = true;
  }
  return most == 1 || !is_deeper;
}

}  // namespace batch

std::shared_ptr<const Task> rgbd_task(BatchOptions call, const RgbdTaskOptions& options) {
  return std::make_shared<batch::RgbdTask>(std::move(call), options);
}

}  // namespace roomcut
