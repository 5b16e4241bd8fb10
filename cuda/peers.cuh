// Neighbouring elements mostly change the same value, where atomics would queue up. So the lanes that
// arrive together with one target first fold their values, and one of them makes the change.
#pragma once

#include "kernels/core/types.hpp"

namespace roomcut::on_cuda {

// Blocks are one-dimensional and hold whole warps.
constexpr u32 kLanes = 32;

__device__ inline u32 lane() { return threadIdx.x % kLanes; }

/// The lanes that have this lane's target, of those that are present. All of those must make each call.
class Peers {
 public:
  template <class Target>
  __device__ explicit Peers(Target target)
      : present_(__activemask()), peers_(__match_any_sync(present_, target)) {}

  /// Leaves each lane with the fold of its own words and those of its peers on lower lanes.
  template <class Word, u32 kWords, class Fold>
  __device__ void fold(Array<Word, kWords>& words, Fold fold) const {
    // `from` is the highest peer that this lane's fold lacks, so each round doubles what it holds.
    for (int from = highest(peers_ & ((1U << lane()) - 1)); __any_sync(present_, from >= 0);) {
      const int source = from >= 0 ? from : static_cast<int>(lane());
      ROOMCUT_UNROLL_ON_GPU
      for (u32 w = 0; w < kWords; ++w) {
        const Word taken = __shfl_sync(present_, words[w], source);
        if (from >= 0) words[w] = fold(taken, words[w]);
      }
      from = __shfl_sync(present_, from, source);
    }
  }
  /// Whether this lane's fold is that of all.
  __device__ bool is_last() const { return peers_ >> lane() == 1; }
  template <class Word>
  __device__ Word of_last(Word word) const {
    return __shfl_sync(present_, word, highest(peers_));
  }
  /// So that a lane that reads the target next finds its own change.
  __device__ void publish() const { __syncwarp(present_); }

 private:
  /// -1 of none.
  __device__ static int highest(u32 lanes) { return 31 - __clz(static_cast<int>(lanes)); }

  u32 present_, peers_;
};

}  // namespace roomcut::on_cuda
