#include "host/cpu/memory_pool.hpp"

#include <algorithm>
#include <functional>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace roomcut {
namespace {

constexpr std::size_t kAlignment = 64;
// Pages count only once touched, so a roomy slab costs a small scan nothing.
constexpr std::size_t kSlabBytes = std::size_t{64} << 20;
// Past this, memory is dearer than the page faults of getting it again, so idle slabs are given back.
constexpr std::size_t kKeptBytes = std::size_t{1} << 30;

// To the address sanitizer a slab is one block, so it is told which bytes are in use.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kGuardBytes = 64;
void allow(void* begin, std::size_t bytes) { __asan_unpoison_memory_region(begin, bytes); }
void forbid(void* begin, std::size_t bytes) { __asan_poison_memory_region(begin, bytes); }
#else
constexpr std::size_t kGuardBytes = 0;
void allow(void* /*begin*/, std::size_t /*bytes*/) {}
void forbid(void* /*begin*/, std::size_t /*bytes*/) {}
#endif

}  // namespace

void* MemoryPool::allocate(std::size_t bytes) {
  const std::size_t length =
      (std::max<std::size_t>(bytes, 1) + kGuardBytes + kAlignment - 1) / kAlignment * kAlignment;
  for (Slab& slab : slabs_) {
    std::size_t gap = 0;
    auto next = slab.taken.begin();
    for (; next != slab.taken.end() && next->begin - gap < length; ++next) gap = next->end;
    if (gap + length > slab.bytes) continue;
    slab.taken.insert(next, {gap, gap + length});
    allow(slab.memory.get() + gap, bytes);
    return slab.memory.get() + gap;
  }
  // Idle slabs have just proved too small; keeping them would let ever larger scans pile up memory.
  std::erase_if(slabs_, [](const Slab& slab) { return slab.taken.empty(); });
  const std::size_t room = std::max(length, kSlabBytes);
  slabs_.push_back({{static_cast<std::byte*>(allocate_pages(room)), free_pages}, room, {{0, length}}});
  forbid(slabs_.back().memory.get() + bytes, room - bytes);
  return slabs_.back().memory.get();
}

void MemoryPool::release(void* block) noexcept {
  for (Slab& slab : slabs_) {
    const auto taken = std::ranges::find(
        slab.taken, block, [&](const Block& b) -> void* { return slab.memory.get() + b.begin; });
    if (taken == slab.taken.end()) continue;
    forbid(block, taken->end - taken->begin);
    slab.taken.erase(taken);
  }
  if (reserved_bytes() > kKeptBytes)
    std::erase_if(slabs_, [](const Slab& slab) { return slab.taken.empty(); });
}

std::size_t MemoryPool::reserved_bytes() const {
  std::size_t bytes = 0;
  for (const Slab& slab : slabs_) bytes += slab.bytes;
  return bytes;
}

}  // namespace roomcut
