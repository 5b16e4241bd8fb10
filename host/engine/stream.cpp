#include "roomcut/stream.hpp"

#include <stdexcept>
#include <utility>

#include "cuda/gpus.hpp"
#include "host/cpu/thread_pool.hpp"
#include "host/engine/state.hpp"
#include "host/engine/stream_state.hpp"

namespace roomcut {
namespace {

constexpr unsigned kMaxCapacity = 64;

/// Starting CUDA takes 200 ms or more, and cuBLAS as long again: what two CPU cores need for about this
/// many of a Kinect's frames.
bool repays_gpu(const StreamOptions& options) {
  const std::size_t enough = options.rgbd.rules == Rules::kPaper ? 5 : 60;
  return options.expected_frames == 0 || options.expected_frames >= enough;
}

/// A recording is decoded and written beside the stream, which takes about as long as the default method. A
/// pool that counted on those cores would stall at each launch in which one of its threads was displaced.
unsigned threads_for(const StreamOptions& options, unsigned engine_threads) {
  const unsigned threads = ThreadPool(engine_threads).threads();
  return options.expected_frames > 1 && options.rgbd.rules == Rules::kDefault ? threads - threads / 2
                                                                              : threads;
}

}  // namespace

FrameStream Engine::open_stream(const StreamOptions& options) {
  options.rgbd.validate();
  if (options.capacity == 0 || options.capacity > kMaxCapacity)
    throw std::invalid_argument("a stream's capacity must be from 1 to 64 frames");
  if ([[maybe_unused]] const auto gpu = state_->gpu_for(repays_gpu(options))) {
#ifdef ROOMCUT_WITH_CUDA
    return FrameStream(std::make_unique<FrameStream::State>(options,
                                                            on_cuda::make_frame_segmenter(*gpu, options.rgbd),
                                                            [&] { return on_cuda::make_berth(*gpu); }));
#endif
  }
  return FrameStream(std::make_unique<FrameStream::State>(
      options, on_cpu::make_frame_segmenter(threads_for(options, state_->threads()), options.rgbd),
      make_host_berth));
}

FrameStream::FrameStream(std::unique_ptr<State> state) : state_(std::move(state)) {}
FrameStream::FrameStream(FrameStream&&) noexcept = default;
FrameStream& FrameStream::operator=(FrameStream&&) noexcept = default;
FrameStream::~FrameStream() = default;

std::uint64_t FrameStream::push(const RgbdView& frame) { return state_->push(frame); }
void FrameStream::forget() { state_->forget(); }
void FrameStream::close() { state_->close(); }
bool FrameStream::pop(StreamResult& result) { return state_->pop(result, true); }
bool FrameStream::try_pop(StreamResult& result) { return state_->pop(result, false); }
bool FrameStream::full() const { return state_->full(); }
StreamCounts FrameStream::counts() const { return state_->counts(); }
std::string FrameStream::device_name() const { return state_->device_name(); }

std::size_t FrameStream::pending() const {
  const StreamCounts now = counts();
  return now.pushed - now.popped - now.dropped;
}

}  // namespace roomcut
