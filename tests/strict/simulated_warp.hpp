// Stands in for CUDA's warp intrinsics and atomics, so that cuda/warp.cuh runs on the CPU. Include it first.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "kernels/core/types.hpp"
#include "tests/strict/fault.hpp"
#include "tests/strict/fiber.hpp"

namespace roomcut::on_strict {

/// The lanes that are present take turns, from one intrinsic to the next.
class SimulatedWarp {
 public:
  static constexpr u32 kLanes = 32;
  using Values = std::array<u64, kLanes>;

  void run(u32 lanes, const std::function<void(u32 lane)>& body) {
    present = lanes;
    atomics = 0;
    u32 running = lanes;
    for_each_lane([&] {
      fibers_[lane].start([&, own = lane] {
        body(own);
        running &= ~(1U << own);
      });
    });
    for (; running != 0; met_ = offered_) {
      for_each_lane([&] { fibers_[lane].resume(); });
      if (running != 0 && running != present) throw Fault("a lane has ended while others wait for it");
    }
  }
  /// What each lane has given, once all have.
  const Values& meet(u32 mask, u64 value) {
    if (mask != present) throw Fault("a mask is not that of the lanes present");
    offered_[lane] = value;
    fibers_[lane].pause();
    return met_;
  }
  u32 lanes_with(u32 mask, u64 value, u64 wanted) {
    const Values& values = meet(mask, value);
    u32 lanes = 0;
    for (u32 other = 0; other < kLanes; ++other) lanes |= u32{values[other] == wanted} << other;
    return lanes & mask;
  }
  template <class T, class Change>
  T change(T* at, const Change& changed) {
    ++atomics;
    T before;
    std::memcpy(&before, at, sizeof(T));
    const T after = changed(before);
    std::memcpy(at, &after, sizeof(T));
    return before;
  }

  u32 present = 0, lane = 0, atomics = 0;

 private:
  template <class Step>
  void for_each_lane(const Step& step) {
    for (lane = 0; lane < kLanes; ++lane) {
      if ((present >> lane & 1) != 0) step();
    }
  }

  std::array<Fiber, kLanes> fibers_;
  Values offered_{}, met_{};
};

inline SimulatedWarp simulated_warp;

}  // namespace roomcut::on_strict

// NOLINTBEGIN(readability-identifier-naming)
#define __device__

namespace roomcut::on_cuda {

using on_strict::simulated_warp;

inline const struct {
  const u32& x = simulated_warp.lane;
} threadIdx;

inline int __clz(int bits) { return std::countl_zero(static_cast<u32>(bits)); }
inline u32 __activemask() { return simulated_warp.present; }
inline void __syncwarp(u32 mask = ~0U) { simulated_warp.meet(mask, 0); }
inline bool __any_sync(u32 mask, bool vote) { return simulated_warp.lanes_with(mask, vote ? 1 : 0, 1) != 0; }
inline u32 __match_any_sync(u32 mask, u64 value) { return simulated_warp.lanes_with(mask, value, value); }
template <class T>
T __shfl_sync(u32 mask, T value, int source) {
  if ((mask >> source & 1) == 0) throw on_strict::Fault("a shuffle reads a lane that is absent");
  return static_cast<T>(simulated_warp.meet(mask, static_cast<u64>(value))[source]);
}
template <class T>
T __shfl_xor_sync(u32 mask, T value, int apart) {
  return __shfl_sync(mask, value, static_cast<int>(threadIdx.x) ^ apart);
}

template <class T>
T atomicAdd(T* at, T value) {
  return simulated_warp.change(at, [=](T old) { return old + value; });
}
template <class T>
T atomicOr(T* at, T value) {
  return simulated_warp.change(at, [=](T old) { return old | value; });
}
template <class T>
T atomicMax(T* at, T value) {
  return simulated_warp.change(at, [=](T old) { return std::max(old, value); });
}
template <class T>
T atomicMin(T* at, T value) {
  return simulated_warp.change(at, [=](T old) { return std::min(old, value); });
}
template <class T>
T atomicCAS(T* at, T expected, T value) {
  return simulated_warp.change(at, [=](T old) { return old == expected ? value : old; });
}

}  // namespace roomcut::on_cuda
// NOLINTEND(readability-identifier-naming)
