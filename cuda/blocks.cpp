#include "cuda/blocks.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cuda/limits.hpp"

namespace roomcut::on_cuda {
namespace {

/// Few sizes, so that scans of any size share their small blocks.
std::size_t rounded(std::size_t bytes) {
  constexpr std::size_t kSmallest = 256;
  return bytes > kLargestKeptBlockBytes ? bytes : std::bit_ceil(std::max(bytes, kSmallest));
}

}  // namespace

void* Blocks::reuse(std::size_t bytes) {
  for (auto [at, end] = by_size_.equal_range(rounded(bytes)); at != end; ++at) {
    if (!std::exchange(at->second.taken, true)) return at->second.memory.get();
  }
  return nullptr;
}

void* Blocks::allocate(std::size_t bytes) {
  Block& block = by_size_.emplace(rounded(bytes), Block{stream_.allocate(rounded(bytes)), true})->second;
  by_address_[block.memory.get()] = &block;
  return block.memory.get();
}

void Blocks::release(void* block) noexcept {
  if (const auto found = by_address_.find(block); found != by_address_.end()) found->second->taken = false;
}

void Blocks::trim() noexcept {
  for (auto at = by_size_.upper_bound(kLargestKeptBlockBytes); at != by_size_.end();) {
    if (!at->second.taken) by_address_.erase(at->second.memory.get());
    at = at->second.taken ? std::next(at) : by_size_.erase(at);
  }
}

}  // namespace roomcut::on_cuda
