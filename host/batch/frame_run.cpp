#include "host/batch/frame_run.hpp"

#include <fmt/format.h>

#include <map>
#include <thread>

#include "host/batch/words.hpp"

namespace roomcut::batch {
namespace {

/// Each object's structure, from the labels: the result's own list would cost every frame its boxes.
std::map<std::int32_t, std::uint8_t> structures_of(const RgbdResult& result) {
  std::map<std::int32_t, std::uint8_t> structures;
  std::int32_t last = 0;
  for (std::size_t i = 0; i < result.object.size(); ++i) {
    if (result.object[i] == last || result.object[i] == 0) continue;
    last = result.object[i];
    structures.try_emplace(last, result.structure[i]);
  }
  return structures;
}

std::size_t expected_frames(const FrameSource& source, std::size_t most) {
  const std::size_t files = source.names().size();
  return files == 0 || most == 0 ? files + most : std::min(files, most);
}

}  // namespace

FrameRun::FrameRun(Engine& engine, FrameSource& source, FrameOutputs& outputs, std::string name, bool live)
    : source_(source),
      outputs_(outputs),
      options_(outputs.own()),
      expected_(expected_frames(source, options_.frames)),
      live_(live),
      stream_(
          engine.open_stream({.rgbd = outputs.options(), .drop_late = live, .expected_frames = expected_})) {
  tally_.input = std::move(name);
  outputs_.open(source_);
}

void FrameRun::run(Listener listener) {
  listener_ = std::move(listener);
  std::thread reader([this] { read_all(); });
  try {
    write_all();
  } catch (...) {
    source_.stop();
    stream_.close();
    while (next_result()) continue;
    reader.join();
    throw;
  }
  reader.join();
  if (tally_.labelled == 0) return;
  outputs_.commit();
  if (tally_.with_floor == 0) doubt_hints();
  tally_.device = stream_.device_name();
  tally_.dropped = stream_.counts().dropped;
  tally_.seconds = seconds_since(start_);
}

void FrameRun::check_source() const {
  if (read_failure_) std::rethrow_exception(read_failure_);
}

void FrameRun::fail(const std::string& error) {
  listener_.failed(error);
  ++tally_.failed;
  if (outputs_.has_report()) tally_.errors.push_back(error);
}

void FrameRun::warn(const Notes& notes) {
  for (const std::string& note : notes) {
    listener_.warned(note);
    tally_.notes.push_back(note);
  }
}

void FrameRun::read_all() {
  try {
    std::uint64_t pushed = 0;
    for (std::size_t count = 0; options_.frames == 0 || count < options_.frames; ++count) {
      const auto start = Clock::now();
      const SourceFrame* const frame = source_.next();
      if (frame == nullptr) break;
      std::unique_lock lock(mutex_);
      add_time(tally_.stages, {"read", seconds_since(start)});
      warn(frame->notes);
      if (frame->error) {
        fail(*frame->error);
        continue;
      }
      if (pushed == 0 && !frame->cloud) tally_.camera = frame->view.camera;
      pending_.push_back({pushed++, frame->name, frame->cloud});
      lock.unlock();
      stream_.push(frame->view);
    }
  } catch (...) {
    read_failure_ = std::current_exception();
  }
  stream_.close();
}

/// False at the end. A failed frame sets `failure_`.
bool FrameRun::next_result() {
  failure_.reset();
  try {
    return stream_.pop(result_);
  } catch (const std::bad_alloc&) {
    failure_ = kOutOfMemory;
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
  return true;
}

void FrameRun::write_all() {
  while (next_result()) {
    std::unique_lock lock(mutex_);
    while (pending_.front().index < result_.index) pending_.pop_front();
    const Pending frame = pending_.front();
    if (failure_) {
      fail(fmt::format("{}: frame {}: {}", tally_.input, frame.name, *failure_));
      continue;
    }
    lock.unlock();
    const auto start = Clock::now();
    const Notes notes = outputs_.write(frame.name, result_, frame.cloud ? &*frame.cloud : nullptr);
    lock.lock();
    // Each frame's outputs would have the same ones.
    if (tally_.labelled == 0) warn(notes);
    tally_.add(result_);
    add_time(tally_.stages, {"write", seconds_since(start)});
    const std::size_t done = tally_.labelled + tally_.failed;
    listener_.progress(expected_ == 0 ? std::nullopt : std::optional(1.0 * done / expected_),
                       counted(done, "frame") + dropped());
  }
}

std::string FrameRun::dropped() const {
  return live_ ? fmt::format(", {} dropped", stream_.counts().dropped) : "";
}

std::string FrameRun::summary() const {
  if (expected_ != 1) {
    return fmt::format("{}{}, floor seen in {}, latency {:.1f} ms (p99 {:.1f}), {:.0f} frames a second",
                       counted(tally_.labelled, "frame"), dropped(), tally_.with_floor,
                       tally_.latency.ms(0.5), tally_.latency.ms(0.99), tally_.labelled / tally_.seconds);
  }
  const auto structures = structures_of(result_);
  const auto count = [&](Structure kind) {
    return std::ranges::count_if(structures, [&](const auto& object) { return object.second == kind; });
  };
  return fmt::format(
      "{}x{}, {} ({}, {}, {}), {}", result_.width, result_.height, counted(structures.size(), "object"),
      counted(count(kFloor), "floor"), counted(count(kCeiling), "ceiling"), counted(count(kWall), "wall"),
      result_.valid_pixels == 0 ? "no pixel has depth"
      : result_.floor_seen      ? fmt::format("camera {:.2f} m above the floor", result_.floor->offset_m)
                                : "no floor seen");
}

void FrameRun::doubt_hints() {
  const SourceOptions& given = options_.source;
  std::string checks;
  if (given.gravity) checks += "; --gravity must point down, against an accelerometer's reading";
  if (given.poses) checks += "; --poses must be the camera's, in a world whose z is up";
  if (given.camera_height_m) checks += "; --camera-height must be in metres above the floor";
  if (!checks.empty()) warn({"no floor was seen, so if one is in view, a hint may be wrong" + checks});
}

}  // namespace roomcut::batch
