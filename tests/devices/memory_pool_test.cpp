#include "host/cpu/memory_pool.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <iterator>
#include <map>
#include <random>

namespace roomcut {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

TEST(MemoryPool, LiveBlocksAreAlignedAndNeverOverlap) {
  MemoryPool pool;
  std::mt19937 random(1);
  std::map<std::byte*, std::size_t> live;
  for (int step = 0; step < 2000; ++step) {
    if (random() % 40 < live.size()) {
      const auto victim = std::next(live.begin(), random() % live.size());
      pool.release(victim->first);
      live.erase(victim);
      continue;
    }
    const std::size_t bytes = random() % (std::size_t{1} << random() % 28);
    auto* const block = static_cast<std::byte*>(pool.allocate(bytes));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block) % 64, 0U);
    for (const auto& [other, size] : live)
      ASSERT_TRUE(other < block ? other + size <= block : block + bytes <= other);
    ASSERT_TRUE(live.emplace(block, bytes).second);
  }
}

TEST(MemoryPool, RepeatedJobGetsTheSameBlocks) {
  MemoryPool pool;
  const auto job = [&] {
    std::vector<void*> blocks;
    for (const std::size_t mebibytes : {1, 40, 100, 3})
      blocks.push_back(pool.allocate(mebibytes * kMebibyte));
    for (void* block : blocks) pool.release(block);
    return blocks;
  };
  const auto cold = job();
  const std::size_t reserved = pool.reserved_bytes();
  EXPECT_EQ(job(), cold);
  EXPECT_EQ(pool.reserved_bytes(), reserved);
}

TEST(MemoryPool, EverLargerJobsDoNotPileUp) {
  MemoryPool pool;
  for (std::size_t mebibytes = 100; mebibytes <= 200; mebibytes += 10)
    pool.release(pool.allocate(mebibytes * kMebibyte));
  EXPECT_EQ(pool.reserved_bytes() / kMebibyte, 200U);
}

TEST(MemoryPool, GivesBackIdleMemoryPastAGigabyte) {
  constexpr std::size_t kBlock = 600 * kMebibyte;
  MemoryPool pool;
  void* const first = pool.allocate(kBlock);
  pool.release(pool.allocate(kBlock));
  EXPECT_EQ(pool.reserved_bytes() / kMebibyte, 600U);
  pool.release(first);
  EXPECT_EQ(pool.reserved_bytes() / kMebibyte, 600U);
}

#ifdef __SANITIZE_ADDRESS__
TEST(MemoryPool, SanitizerSeesOverrunsAndReleasedBlocks) {
  MemoryPool pool;
  void* const first = pool.allocate(64);
  pool.allocate(64);
  volatile char* const bytes = static_cast<char*>(first);
  bytes[63] = 1;
  EXPECT_DEATH(bytes[64] = 1, "use-after-poison");
  pool.release(first);
  EXPECT_DEATH(bytes[0] = 1, "use-after-poison");
}
#endif

}  // namespace
}  // namespace roomcut
