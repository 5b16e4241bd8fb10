// The half of the CUDA device that has no kernels, and so needs no nvcc.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/runtime.hpp"
#include "kernels/core/stage_clock.hpp"
#include "kernels/core/types.hpp"

namespace roomcut::on_cuda {

/// Memory, launches, copies, waits and stage times, as host/cpu/device.hpp states them. Any thread may make
/// the next call, and finds its current GPU unchanged after it.
class Queue {
 public:
  explicit Queue(unsigned which = 0);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  std::string name() const;

  void* allocate(std::size_t bytes);
  void release(void* block) noexcept;

  void copy_in(void* device, const void* host, std::size_t bytes);
  void copy_out(void* host, const void* device, std::size_t bytes);
  void wait();
  void abandon() noexcept;

  void begin_stage(const char* stage);
  std::vector<Lap> finish_stages();

 protected:
  int ordinal() const { return ordinal_; }
  /// Queues a __global__ function on blocks of kBlockThreads.
  template <class Argument>
  void launch(void (*entry)(Argument), u32 blocks, const Argument& argument) {
    hold(reinterpret_cast<const void*>(entry), blocks, std::as_bytes(std::span(&argument, 1)));
  }
  /// For work that is queued right away, behind all launches so far. The GPU must be current.
  const Stream& caught_up() const;
  /// For a library that keeps the stream and queues work at times of its own. No launch is held back any
  /// more.
  const Stream& stream() const;
  /// How many threads the GPU holds at once.
  u32 resident_threads() const;
  /// Queues Device::gemm's products with cuBLAS, unless that is not installed.
  bool multiply_by_library(u32 rows, u32 columns, u32 depth, const float* a, const float* b, float* products);

 private:
  struct Parts;

  void hold(const void* entry, u32 blocks, std::span<const std::byte> argument);

  int ordinal_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace roomcut::on_cuda
