// The CUDA device. host/cpu/device.hpp states the contract.
#pragma once

#include <algorithm>

#include "cuda/limits.hpp"
#include "cuda/memory.cuh"
#include "cuda/queue.hpp"
#include "cuda/warp.cuh"

namespace roomcut::on_cuda {

__device__ inline u64 thread_in_grid() { return u64{blockIdx.x} * kBlockThreads + threadIdx.x; }
__device__ inline u64 threads_in_grid() { return u64{gridDim.x} * kBlockThreads; }

template <class Kernel>
struct Job {
  Count count;
  Kernel kernel;
};

// As a __grid_constant__ the kernel is read where it lies, even if it indexes an array that it captured.
// Unless told that one block on a multiprocessor will do, ptxas spills registers to make room for more.
template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, 1) run_elements(const __grid_constant__ Job<Kernel> job) {
  const u32 size = job.count.value();
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid()) job.kernel(static_cast<u32>(i));
}

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, 1) run_groups(const __grid_constant__ Job<Kernel> job) {
  __shared__ i32 scratch[kBlockThreads / kLanes][Group::kScratchWords];
  Group group(scratch[threadIdx.x / kLanes]);
  const u32 size = job.count.value();
  for (u64 i = thread_in_grid() / kLanes; i < size; i += threads_in_grid() / kLanes) {
    job.kernel(group, static_cast<u32>(i));
  }
}

template <class Kernel, class T>
struct WithAdder {
  __device__ void operator()(u32 i) const { kernel(i, add); }
  Kernel kernel;
  Adder<T> add;
};

class Device : public Queue, public GpuTraits {
 public:
  using Queue::Queue;

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    cover(run_elements<Kernel>, 1, count, kernel);
  }
  template <class Kernel>
  void for_each_group(Count count, const Kernel& kernel) {
    cover(run_groups<Kernel>, kLanes, count, kernel);
  }
  template <class T, class Kernel>
  void sum_by(Count count, Span<T> totals, const Kernel& kernel) {
    for_each(count, WithAdder<Kernel, T>{kernel, Adder<T>(totals.data())});
  }

  void exclusive_scan(Span<u32> values);
  void sort_pairs(Span<u64> keys, Span<u32> values, u32 key_bits);
  void gemm(Count rows, u32 depth, Span<const float> a, Span<const float> b, Span<float> products);

 private:
  template <class Kernel>
  void cover(void (*entry)(Job<Kernel>), u32 lanes_each, Count count, const Kernel& kernel) {
    if (count.capacity == 0) return;
    // A count on the device may be far below its capacity, so that grid only fills the GPU, and strides.
    u64 threads = u64{count.capacity} * lanes_each;
    if (!count.held.empty()) threads = std::min<u64>(threads, resident_threads());
    launch(entry, static_cast<u32>((threads + kBlockThreads - 1) / kBlockThreads),
           Job<Kernel>{count, kernel});
  }
};

}  // namespace roomcut::on_cuda
