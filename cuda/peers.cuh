// Neighbouring elements mostly change the same value, where atomics would queue up. So the lanes that
// arrive together with one target first fold their values, and one of them makes the change.
#pragma once

#include "kernels/core/types.hpp"

namespace roomcut::on_cuda {

// Blocks are one-dimensional and hold whole warps.
constexpr u32 kLanes = 32;

__device__ inline u32 lane() { return threadIdx.x % kLanes; }

/// True on one lane for each target, whose `words` then hold the fold of all of theirs. Each lane in
/// `present` must call it.
template <class Target, class Word, u32 kWords, class Fold>
__device__ bool fold_among_peers(u32 present, Target target, Array<Word, kWords>& words, Fold fold) {
  const u32 peers = __match_any_sync(present, target);
  const u32 rank = __popc(peers & ((1U << lane()) - 1));

  // A binary tree over the ranks: in each round a lane takes the fold of the next peer still in
  // play, and then the peers with that round's bit in their rank, just taken, drop out.
  u32 ahead = peers & (0xFFFFFFFEU << lane());
  for (u32 bit = 1; __any_sync(present, ahead != 0); bit *= 2) {
    const int next = ahead != 0 ? __ffs(static_cast<int>(ahead)) - 1 : static_cast<int>(lane());
#pragma unroll
    for (u32 w = 0; w < kWords; ++w) {
      const Word taken = __shfl_sync(present, words[w], next);
      if (ahead != 0) words[w] = fold(words[w], taken);
    }
    ahead &= ~__ballot_sync(present, (rank & bit) != 0);
  }
  return rank == 0;
}

}  // namespace roomcut::on_cuda
