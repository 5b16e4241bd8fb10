#include "cuda/queue.hpp"

#include "cuda/berth.hpp"
#include "cuda/blas.hpp"
#include "cuda/blocks.hpp"
#include "cuda/launches.hpp"
#include "cuda/stage_timer.hpp"
#include "cuda/transfers.hpp"

namespace roomcut::on_cuda {

struct Queue::Parts {
  explicit Parts(int ordinal) : stream(ordinal) {
    check(cudaGetDeviceProperties(&properties, ordinal), "describing itself");
  }

  Stream stream;
  Blocks blocks{stream};
  Launches launches{stream};
  std::size_t longest_run = kLongestRun;
  bool launched = false;  ///< since the last wait
  Transfers transfers{stream};
  StageTimer timer;
  Blas blas{stream};
  cudaDeviceProp properties{};
};

Queue::Queue(unsigned which) : ordinal_(static_cast<int>(which)) {
  const CurrentGpu gpu(ordinal_);
  parts_ = std::make_unique<Parts>(ordinal_);
}

Queue::~Queue() {
  const CurrentGpu gpu(ordinal_, std::nothrow);
  abandon();
  parts_.reset();
}

std::string Queue::name() const {
  return "cuda:" + std::to_string(ordinal_) + ", " + parts_->properties.name;
}

void Queue::hold(const void* entry, u32 blocks, std::span<const std::byte> argument) {
  parts_->launches.add(entry, blocks, argument);
  parts_->launched = true;
  if (parts_->launches.held() < parts_->longest_run) return;
  const CurrentGpu gpu(ordinal_);
  caught_up();
}

const Stream& Queue::caught_up() const {
  parts_->launches.send();
  parts_->blocks.trim();
  return parts_->stream;
}

const Stream& Queue::stream() const {
  const CurrentGpu gpu(ordinal_);
  parts_->longest_run = 1;
  return caught_up();
}

u32 Queue::resident_threads() const {
  return static_cast<u32>(parts_->properties.multiProcessorCount *
                          parts_->properties.maxThreadsPerMultiProcessor);
}

bool Queue::multiply_by_library(u32 rows, u32 columns, u32 depth, const float* a, const float* b,
                                float* products) {
  const CurrentGpu gpu(ordinal_);
  caught_up();
  return parts_->blas.multiply(rows, columns, depth, a, b, products);
}

void* Queue::allocate(std::size_t bytes) {
  if (void* const idle = parts_->blocks.reuse(bytes)) return idle;
  const CurrentGpu gpu(ordinal_);
  if (bytes > kLargestKeptBlockBytes) caught_up();  // so that the pool has the released ones to choose from
  return parts_->blocks.allocate(bytes);
}

void Queue::release(void* block) noexcept { parts_->blocks.release(block); }

void Queue::copy_in(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  const CurrentGpu gpu(ordinal_);
  const Stream& kernels = caught_up();
  GpuBerth* const berth = GpuBerth::entered();
  if (berth != nullptr && berth->copy_in(kernels, device, host, bytes)) return;
  parts_->transfers.upload(static_cast<std::byte*>(device), static_cast<const std::byte*>(host), bytes,
                           parts_->launched);
}

void Queue::copy_out(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  const CurrentGpu gpu(ordinal_);
  const Stream& kernels = caught_up();
  GpuBerth* const berth = GpuBerth::entered();
  if (berth != nullptr && berth->copy_out(kernels, host, device, bytes)) return;
  parts_->transfers.download(static_cast<std::byte*>(host), static_cast<const std::byte*>(device), bytes);
}

void Queue::wait() {
  const CurrentGpu gpu(ordinal_);
  caught_up();
  parts_->transfers.finish();
  parts_->launched = false;
}

void Queue::abandon() noexcept {
  const CurrentGpu gpu(ordinal_, std::nothrow);
  parts_->launches.drop();
  parts_->blocks.trim();
  parts_->transfers.abandon();
  parts_->timer.clear();
}

void Queue::begin_stage(const char* stage) {
  const CurrentGpu gpu(ordinal_);
  parts_->timer.begin(caught_up(), stage);
}

std::vector<Lap> Queue::finish_stages() {
  const CurrentGpu gpu(ordinal_);
  // Large downloads cross the bus only in the wait, and belong to the last stage.
  wait();
  begin_stage(nullptr);
  parts_->stream.wait();
  auto laps = parts_->timer.laps();
  parts_->timer.clear();
  return laps;
}

}  // namespace roomcut::on_cuda
