#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>

#include "host/batch/paths.hpp"
#include "host/batch/settings.hpp"
#include "host/batch/words.hpp"
#include "host/floor/search.hpp"
#include "host/floor/shared_finder.hpp"
#include "host/floor/tally.hpp"
#include "host/floor/targets.hpp"
#include "host/floor/video.hpp"
#include "host/io/failure.hpp"
#include "host/io/output_folder.hpp"
#include "host/net/bundle.hpp"
#include "roomcut/floor_task.hpp"

namespace roomcut {
namespace {

namespace fs = std::filesystem;
using floor_files::Format;
using floor_files::Tally;
using floor_files::Target;

constexpr std::uint64_t kNetworkBytes = 100 << 20;
constexpr std::uint64_t kBytesPerFileByte = 40;  // a JPEG unpacks about tenfold, and the outputs add to that

std::string settings_json(const FloorOptions& options) {
  return fmt::format(R"({{"rules": "{}", "refine": "{}", "threshold": {}, "sure": {}, "clusters": {}}})",
                     batch::value_name(options.rules),
                     kRefinementNames[static_cast<std::size_t>(options.refine)], options.threshold,
                     options.sure, options.clusters);
}

/// Where one target of a video goes, frame by frame.
class FrameSink {
 public:
  FrameSink(Target target, const std::string& rate) : target_(std::move(target)) {
    if (target_.is_folder()) folder_.emplace(target_.path);
    if (!target_.is_folder()) film_.emplace(target_.path, target_.formats.front()->container, rate);
  }

  void add(std::size_t frame, const PhotoView& photo, const FloorResult& result) {
    for (const Format* format : target_.formats) {
      if (film_) return film_->add(floor_files::draw(format->content, photo, result));
      folder_->add(floor_files::frame_name(frame, *format),
                   [&](OutputFile& file) { floor_files::write_still(file, *format, photo, result); });
    }
  }
  void commit() { film_ ? film_->commit() : folder_->commit(); }

 private:
  Target target_;
  std::optional<OutputFolder> folder_;
  std::optional<video::Writer> film_;
};

class FloorTask final : public Task {
 public:
  FloorTask(BatchOptions batch_options, FloorTaskOptions options)
      : Task(std::move(batch_options)),
        options_(std::move(options.floor)),
        markers_(std::move(options.markers)) {
    options_.validate();
    for (const std::string& name : call.formats)
      floor_files::request(floor_files::named_format(name).content, options_);
    for (const fs::path& output : call.outputs) {
      if (!batch::is_folder(output)) request_output(output, options_);
    }
    if (markers_ && !fs::exists(*markers_))
      throw std::invalid_argument(markers_->string() + ": --markers names no file or folder");
    options_.stages = call.report.has_value();
    command = "floor";
    noun = "photo";
    default_format = "png";
    settings = settings_json(options_);
    report_head = R"({"settings": )" + settings + "}";
    shared_inputs = {net::locate_model(options_.model)};
    bytes_that_repay_gpu = std::uint64_t{16} << 20;
  }

  Find classify(const Path& path, bool is_folder) const override {
    const bool holds_markers = markers_ && path.native().starts_with((*markers_ / "").native());
    return is_folder || holds_markers ? Find::kOther : search_.classify(path);
  }

  void plan(Job& job) const override {
    if (markers_ && !fs::is_directory(*markers_)) {
      if (!job.lone || video::is_video(job.input))
        throw std::invalid_argument(
            "--markers FILE is for one photo; for several give a folder, with NAME.png for each");
    }
    const auto strokes = markers_of(job);
    job.outputs.clear();
    for (const Target& target : floor_files::targets_of(*this, job)) job.outputs.push_back(target.path);
    if (strokes) batch::refuse_collisions({*strokes}, job.outputs);
  }

  std::vector<Path> sources(const Job& job) const override {
    const auto strokes = markers_of(job);
    return strokes ? std::vector{job.input, *strokes} : std::vector{job.input};
  }

  std::uint64_t memory_bytes(const Job& job, std::uint64_t source_bytes) const override {
    return kNetworkBytes + (video::is_video(job.input) ? kNetworkBytes : kBytesPerFileByte * source_bytes);
  }

  void run(Worker& worker, const Job& job, Outcome& outcome) const override {
    const std::vector<Target> targets = floor_files::targets_of(*this, job);
    for (const Target& target : targets) floor_files::refuse_replacing(target, job.input);
    const bool is_video = video::is_video(job.input);
    const Tally tally =
        is_video ? run_video(worker, job, targets, outcome) : run_photo(worker, job, targets, outcome);
    tally.tell(is_video, outcome);
    if (call.report) outcome.report = tally.report(outcome);
  }

 private:
  std::optional<Path> markers_of(const Job& job) const {
    if (!markers_ || !fs::is_directory(*markers_)) return markers_;
    const Path file = *markers_ / (job.name + ".png");
    return fs::exists(file) && !video::is_video(job.input) ? std::optional(file) : std::nullopt;
  }

  FloorFinder open_finder(Worker& worker, std::size_t frames) const {
    FloorOptions options = options_;
    options.expected_frames = frames;
    return worker.engine().open_floor_finder(options);
  }

  /// The workers of a GPU share a finder, which makes batches of their photos. On the CPU each has its own,
  /// for its share of the cores.
  std::shared_ptr<SharedFinder> finder_for(Worker& worker) const {
    const auto open = [&] { return std::make_shared<SharedFinder>(open_finder(worker, 1)); };
    if (!worker.device().starts_with("cuda")) return open();
    const std::scoped_lock lock(mutex_);
    auto finder = gpu_finders_[worker.device()].lock();
    if (!finder) gpu_finders_[worker.device()] = finder = open();
    return finder;
  }

  Tally run_photo(Worker& worker, const Job& job, const std::vector<Target>& targets,
                  Outcome& outcome) const {
    Tally tally;
    worker.show("reading", 0);
    Photo photo = read_photo(job.input);
    const auto strokes = markers_of(job);
    if (strokes) read_markers(*strokes, photo);
    if (markers_ && !strokes)
      outcome.notes.push_back(fmt::format("{}: it has no strokes, as {} holds no {}.png", job.input.string(),
                                          markers_->string(), job.name));
    tally.lap("reading");

    worker.show("network", 0.2);
    const FloorResult result = io::in_place(job.input.native(), [&] {
      SharedFinder& finder = *worker.keep([&] { return finder_for(worker); });
      outcome.device = finder.device_name();
      return finder.find(photo.view());
    });
    tally.add(result);

    std::list<OutputFile> files;
    for (const Target& target : targets)
      floor_files::write_still(files.emplace_back(target.path), *target.formats.front(), photo.view(),
                               result);
    for (OutputFile& file : files) file.commit();
    tally.lap("writing");
    return tally;
  }

  Tally run_video(Worker& worker, const Job& job, const std::vector<Target>& targets,
                  Outcome& outcome) const {
    video::Reader reader(job.input);
    const double expected = reader.expected_frames();
    FloorFinder finder = io::in_place(
        job.input.native(), [&] { return open_finder(worker, static_cast<std::size_t>(expected)); });
    outcome.device = finder.device_name();
    std::list<FrameSink> sinks;
    for (const Target& target : targets) sinks.emplace_back(target, reader.rate());

    Tally tally;
    FloorResult result;
    for (Photo frame; reader.next(frame);) {
      const std::size_t number = tally.frames();
      worker.show("frames", std::min(1.0, number / std::max(expected, number + 1.0)));
      tally.lap("reading");
      io::in_place(job.input.native(), [&] { finder.follow(frame.view(), result); });
      tally.add(result);
      for (FrameSink& sink : sinks) sink.add(number, frame.view(), result);
      tally.lap("writing");
    }
    for (FrameSink& sink : sinks) sink.commit();
    tally.lap("writing");
    if (!reader.warning().empty())
      outcome.notes.push_back(job.input.string() + ": FFmpeg got over a fault: " + reader.warning());
    return tally;
  }

  FloorOptions options_;
  std::optional<Path> markers_;
  mutable floor_files::Search search_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::weak_ptr<SharedFinder>> gpu_finders_;
};

}  // namespace

std::shared_ptr<const Task> floor_task(BatchOptions call, FloorTaskOptions options) {
  return std::make_shared<FloorTask>(std::move(call), std::move(options));
}

}  // namespace roomcut
