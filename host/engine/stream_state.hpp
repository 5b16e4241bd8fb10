// A stream's queue and its thread, apart from the choice of a device.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "host/pipelines/frame_segmenter.hpp"
#include "kernels/core/berth.hpp"
#include "roomcut/stream.hpp"

namespace roomcut {

/// For a device that reads the host's memory.
std::unique_ptr<Berth> make_host_berth();

/// stream.hpp states what each call does.
class FrameStream::State {
 public:
  State(const StreamOptions& options, std::unique_ptr<FrameSegmenter> segmenter,
        const std::function<std::unique_ptr<Berth>()>& make_berth);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  std::uint64_t push(const RgbdView& frame);
  void forget();
  void close();
  bool pop(StreamResult& result, bool may_wait);
  bool full() const;
  StreamCounts counts() const;
  const std::string& device_name() const { return device_name_; }

 private:
  using Clock = std::chrono::steady_clock;
  /// In the even phases a slot lies still. In the odd ones a thread works on it, outside the lock.
  enum class Phase : std::uint8_t { kFree, kLoading, kWaiting, kComputing, kDone, kUnloading };

  struct Slot {
    Phase phase = Phase::kFree;
    std::uint64_t turn = 0;   ///< its frame's index + 1, or 0 before the first
    std::uint64_t scene = 0;  ///< how often `forget` had been called when it was pushed
    std::unique_ptr<Berth> berth;
    RgbdView frame;  ///< in the berth
    StreamResult result;
    std::exception_ptr failure;
    Clock::time_point taken;
  };

  Slot* oldest(Phase phase);
  Slot* slot_for_push();
  void drop(Slot& slot);
  void set_phase(Slot& slot, Phase phase);
  void serve();
  void compute(Slot& slot);

  const bool drop_late_, uses_color_;
  const std::unique_ptr<FrameSegmenter> segmenter_;
  const std::string device_name_;
  std::uint64_t computed_scene_ = 0;  ///< the worker's own

  std::mutex pushing_;  ///< held through a push, so that frames queue in the order of their indices
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  StreamCounts counts_;
  std::uint64_t scene_ = 0;
  bool closed_ = false, stopping_ = false;
  std::thread worker_;
};

}  // namespace roomcut
