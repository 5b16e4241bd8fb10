#include "host/engine/stream_state.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace roomcut {
namespace {

class HostBerth final : public Berth {
 public:
  std::byte* reserve(std::size_t image_bytes, std::size_t /*output_bytes*/) override {
    images_.resize(image_bytes);
    return images_.data();
  }

 private:
  Buffer<std::byte> images_;
};

/// Copies the frame's images into the berth and sends them, and returns the frame as it lies there.
RgbdView load(Berth& berth, RgbdView frame, bool with_color) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kLabelBytes = 2 * sizeof(std::int32_t) + 1;
  if (!with_color) frame.rgb = nullptr;
  const std::size_t depth_bytes =
      frame.pixels() * (frame.xyz != nullptr                                   ? 3 * sizeof(float)
                        : frame.camera.encoding == DepthEncoding::kFloatMetres ? sizeof(float)
                                                                               : sizeof(std::uint16_t));
  const bool own_size = frame.camera.color && frame.xyz == nullptr;
  const Intrinsics& color = own_size ? frame.camera.color->intrinsics : frame.camera.depth;
  const std::size_t rgb_bytes = frame.rgb != nullptr ? std::size_t{3} * color.width * color.height : 0;
  const std::size_t rgb_offset = (depth_bytes + kAlignment - 1) / kAlignment * kAlignment;

  std::byte* const images = berth.reserve(rgb_offset + rgb_bytes, frame.pixels() * kLabelBytes);
  if (frame.xyz != nullptr) {
    frame.xyz = static_cast<const float*>(std::memcpy(images, frame.xyz, depth_bytes));
    frame.depth = nullptr;
  } else {
    frame.depth = std::memcpy(images, frame.depth, depth_bytes);
  }
  if (frame.rgb != nullptr)
    frame.rgb = static_cast<const std::uint8_t*>(std::memcpy(images + rgb_offset, frame.rgb, rgb_bytes));
  berth.send();
  return frame;
}

template <class T>
std::span<std::byte> sized(Buffer<T>& labels, std::size_t pixels) {
  labels.resize(pixels);
  return std::as_writable_bytes(std::span(labels));
}

}  // namespace

std::unique_ptr<Berth> make_host_berth() { return std::make_unique<HostBerth>(); }

FrameStream::State::State(const StreamOptions& options, std::unique_ptr<FrameSegmenter> segmenter,
                          const std::function<std::unique_ptr<Berth>()>& make_berth)
    : drop_late_(options.drop_late),
      uses_color_(uses_color(options.rgbd)),
      segmenter_(std::move(segmenter)),
      device_name_(segmenter_->device_name()),
      slots_(options.capacity) {
  for (Slot& slot : slots_) slot.berth = make_berth();
  worker_ = std::thread([this] { serve(); });
}

FrameStream::State::~State() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

FrameStream::State::Slot* FrameStream::State::oldest(Phase phase) {
  Slot* found = nullptr;
  for (Slot& slot : slots_) {
    if (slot.phase == phase && (found == nullptr || slot.turn < found->turn)) found = &slot;
  }
  return found;
}

void FrameStream::State::drop(Slot& slot) {
  slot.phase = Phase::kFree;
  ++counts_.dropped;
}

// Free slots take turns, so that all are warm after one round whatever the timing.
FrameStream::State::Slot* FrameStream::State::slot_for_push() {
  if (Slot* const slot = oldest(Phase::kFree)) return slot;
  for (const Phase late : {Phase::kWaiting, Phase::kDone}) {
    if (Slot* const slot = oldest(late)) {
      drop(*slot);
      return slot;
    }
  }
  return nullptr;
}

void FrameStream::State::set_phase(Slot& slot, Phase phase) {
  {
    const std::scoped_lock lock(mutex_);
    slot.phase = phase;
  }
  changed_.notify_all();
}

std::uint64_t FrameStream::State::push(const RgbdView& frame) {
  frame.validate();
  const std::scoped_lock one_at_a_time(pushing_);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || drop_late_ || oldest(Phase::kFree) != nullptr; });
  if (closed_) throw std::invalid_argument("a frame is pushed to a stream that has been closed");
  Slot* const slot = slot_for_push();
  if (slot == nullptr) {
    ++counts_.dropped;
    return counts_.pushed++;
  }
  slot->phase = Phase::kLoading;
  slot->scene = scene_;
  lock.unlock();

  try {
    slot->taken = Clock::now();
    slot->frame = load(*slot->berth, frame, uses_color_);
  } catch (...) {
    set_phase(*slot, Phase::kFree);
    throw;
  }

  lock.lock();
  if (Slot* const overtaken = drop_late_ ? oldest(Phase::kWaiting) : nullptr) drop(*overtaken);
  const std::uint64_t index = counts_.pushed++;
  slot->turn = index + 1;
  slot->phase = Phase::kWaiting;
  lock.unlock();
  changed_.notify_all();
  return index;
}

void FrameStream::State::forget() {
  const std::scoped_lock lock(mutex_);
  ++scene_;
}

void FrameStream::State::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
}

// Frames are computed in order, so no frame that is still to come is older than one that is done.
bool FrameStream::State::pop(StreamResult& result, bool may_wait) {
  const auto coming = [](const Slot& slot) { return slot.phase > Phase::kFree && slot.phase < Phase::kDone; };
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return !may_wait || oldest(Phase::kDone) != nullptr || (closed_ && std::ranges::none_of(slots_, coming));
  });
  Slot* const slot = oldest(Phase::kDone);
  if (slot == nullptr) return false;
  slot->phase = Phase::kUnloading;
  ++counts_.popped;
  lock.unlock();

  std::exception_ptr failure = std::exchange(slot->failure, nullptr);
  try {
    if (!failure) {
      slot->berth->deliver();
      std::swap(result, slot->result);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  result.index = slot->turn - 1;
  set_phase(*slot, Phase::kFree);
  if (failure) std::rethrow_exception(failure);
  return true;
}

bool FrameStream::State::full() const {
  const std::scoped_lock lock(mutex_);
  return !drop_late_ && std::ranges::find(slots_, Phase::kFree, &Slot::phase) == slots_.end();
}

StreamCounts FrameStream::State::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void FrameStream::State::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || oldest(Phase::kWaiting) != nullptr; });
    if (stopping_) return;
    Slot& slot = *oldest(Phase::kWaiting);
    slot.phase = Phase::kComputing;
    lock.unlock();
    compute(slot);
    set_phase(slot, Phase::kDone);
  }
}

void FrameStream::State::compute(Slot& slot) {
  const auto start = Clock::now();
  StreamResult& result = slot.result;
  slot.failure = nullptr;
  try {
    if (std::exchange(computed_scene_, slot.scene) != slot.scene) segmenter_->forget();
    const std::size_t pixels = slot.frame.pixels();
    slot.berth->enter(
        {sized(result.part, pixels), sized(result.object, pixels), sized(result.structure, pixels)});
    segmenter_->label(slot.frame, result);
  } catch (...) {
    slot.failure = std::current_exception();
  }
  slot.berth->leave();
  const auto end = Clock::now();
  result.latency_s = std::chrono::duration<double>(end - slot.taken).count();
  result.compute_s = std::chrono::duration<double>(end - start).count();
}

}  // namespace roomcut
