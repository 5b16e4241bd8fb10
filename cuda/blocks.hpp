// The memory that stages ask for. The stream's pool would take a call in the stream for each block, which
// would end a run of launches, and it does not promise the next frame the same addresses.
#pragma once

#include <map>
#include <unordered_map>

#include "cuda/runtime.hpp"

namespace roomcut::on_cuda {

/// All work on the blocks is in one stream, so a block may be handed on while earlier work is still to come.
/// The same calls give the same addresses again, for blocks of up to kLargestKeptBlockBytes.
class Blocks {
 public:
  explicit Blocks(const Stream& stream) : stream_(stream) {}

  /// Null if none is idle. Calls no CUDA.
  void* reuse(std::size_t bytes);
  void* allocate(std::size_t bytes);
  /// Calls no CUDA.
  void release(void* block) noexcept;
  /// Gives large released blocks back to the pool. The work that uses them must be in the stream by now.
  void trim() noexcept;

 private:
  struct Block {
    Stream::Lease memory;
    bool taken;
  };

  const Stream& stream_;
  std::multimap<std::size_t, Block> by_size_;  ///< those of one size in the order of their making
  std::unordered_map<void*, Block*> by_address_;
};

}  // namespace roomcut::on_cuda
