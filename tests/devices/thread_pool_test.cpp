#include "host/cpu/thread_pool.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <latch>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace roomcut {
namespace {

/// Returns only if every thread of the pool takes a task at the same time.
void gather_all_threads(ThreadPool& pool) {
  std::latch all(pool.threads());
  pool.run(pool.threads(), [&](std::size_t) { all.arrive_and_wait(); });
}

TEST(ThreadPool, RunsEachTaskOnceInJobAfterJob) {
  for (const unsigned threads : {0U, 1U, 2U, 5U}) {
    ThreadPool pool(threads);
    for (std::size_t tasks = 0; tasks < 100; ++tasks) {
      std::vector<int> runs(tasks);
      pool.run(tasks, [&](std::size_t i) { ++runs[i]; });
      ASSERT_EQ(runs, std::vector<int>(tasks, 1)) << threads;
    }
  }
}

TEST(ThreadPool, RethrowsTheLowestTasksExceptionAndGoesOn) {
  for (const unsigned threads : {1U, 4U}) {
    ThreadPool pool(threads);
    try {
      pool.run(50, [](std::size_t i) {
        if (i == 7) std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (i % 10 == 7) throw std::runtime_error(std::to_string(i));
      });
      ADD_FAILURE() << "nothing was thrown";
    } catch (const std::runtime_error& error) {
      EXPECT_STREQ(error.what(), "7");
    }
    EXPECT_NO_THROW(gather_all_threads(pool));
  }
}

TEST(ThreadPoolDeathTest, ForkedChildGetsWorkersOfItsOwnOrJustLetsThePoolGo) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the thread sanitizer lets no forked child start threads";
#endif
  constexpr unsigned kPatienceSeconds = 30;
  auto pool = std::make_unique<ThreadPool>(3);
  gather_all_threads(*pool);
  const auto child = [&](bool works) {
    alarm(kPatienceSeconds);
    if (works) gather_all_threads(*pool);
    pool.reset();
    std::_Exit(0);
  };
  EXPECT_EXIT(child(true), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(child(false), testing::ExitedWithCode(0), "");
  gather_all_threads(*pool);
}

}  // namespace
}  // namespace roomcut
