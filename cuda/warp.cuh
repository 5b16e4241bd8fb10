// What the lanes of a warp do together.
#pragma once

#include "cuda/memory.cuh"
#include "kernels/core/sums.hpp"

namespace roomcut::on_cuda {

constexpr u32 kAllLanes = 0xFFFFFFFFU;

/// A warp. Shuffles order no memory, so every call has a __syncwarp on either side.
class Group {
 public:
  static constexpr u32 kScratchWords = 512;

  __device__ explicit Group(i32* scratch) : scratch_(scratch) {}

  __device__ Span<i32> scratch() { return {scratch_, kScratchWords}; }

  template <class Body>
  __device__ void for_each(u32 count, const Body& body) {
    __syncwarp();
    for (u32 i = lane(); i < count; i += kLanes) body(i);
    __syncwarp();
  }
  template <class Body>
  __device__ void once(const Body& body) {
    for_each(1, [&](u32 /*i*/) { body(); });
  }
  template <class Value>
  __device__ i32 sum(u32 count, const Value& value) {
    u32 total = 0;
    for_each(count, [&](u32 i) { total += static_cast<u32>(value(i)); });
#if __CUDA_ARCH__ >= 800
    total = __reduce_add_sync(kAllLanes, total);
#else
    for (int apart = kLanes / 2; apart != 0; apart /= 2) total += __shfl_xor_sync(kAllLanes, total, apart);
#endif
    return static_cast<i32>(total);
  }
  template <class T, class Value>
  __device__ T max(u32 count, T least, const Value& value) {
    const auto keep = [&](T other) { least = other > least ? other : least; };
    for_each(count, [&](u32 i) { keep(value(i)); });
    for (int apart = kLanes / 2; apart != 0; apart /= 2) keep(__shfl_xor_sync(kAllLanes, least, apart));
    return least;
  }

 private:
  i32* scratch_;
};

template <class T>
class Adder {
 public:
  explicit Adder(T* totals) : totals_(totals) {}

  __device__ void operator()(u32 target, const T& value) const {
    auto* const total = reinterpret_cast<typename WordOf<T>::Type*>(totals_ + target);
    Memory::add_words(Peers(target), total, bits_as<Words<T>>(value));
  }

 private:
  T* totals_;
};

}  // namespace roomcut::on_cuda
