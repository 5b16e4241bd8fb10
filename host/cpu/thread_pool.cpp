#include "host/cpu/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace roomcut {
namespace {

// Launches follow each other within microseconds, and waking a sleeping thread takes about 50.
constexpr std::chrono::microseconds kSpinTime{500};

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());  // more cores than a cpu_set_t holds
}

/// How many forks lie between this process and the one that first asked.
unsigned fork_depth() {
  static std::atomic<unsigned> depth{0};
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

/// Waits a moment for another thread: at first on the core, and then by offering it to others.
void idle(unsigned turn) {
  constexpr unsigned kTurnsOnCore = 200;
  if (turn >= kTurnsOnCore) return std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

class ThreadPool::Crew {
 public:
  explicit Crew(unsigned threads) : shares_(threads) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    stopping_ = true;
    announce();
    for (auto& worker : workers_) worker.join();
  }

  void hire(std::size_t workers) {
    while (workers_.size() < workers)
      workers_.emplace_back([this, own = workers_.size() + 1] { serve(own); });
  }

  bool lost_in_fork() const { return fork_depth_ != fork_depth(); }

  void run(std::size_t tasks, Call call, const void* task) {
    call_ = call;
    task_ = task;
    unfinished_.store(tasks, std::memory_order_relaxed);
    const std::size_t sharers = std::min(tasks, shares_.size());
    sharers_.store(sharers, std::memory_order_relaxed);
    for (std::size_t s = 0; s < sharers; ++s) {
      shares_[s].end = tasks * (s + 1) / sharers;
      shares_[s].unclaimed.store(shares_[s].end - tasks * s / sharers, std::memory_order_release);
    }
    announce();
    work(0);
    for (unsigned turn = 0; unfinished_ != 0; ++turn) idle(turn);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  /// The run of tasks that a thread takes first. It is the same run in each job, so that the thread finds its
  /// data in its own core's cache.
  struct alignas(64) Share {
    std::atomic<std::size_t> unclaimed{0};
    std::size_t end = 0;
  };

  // A worker counts itself among the sleepers before its last look at the calls, so one of the two sees the
  // other.
  void announce() {
    ++calls_;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  // The job's fields are read only after a claim, and a job cannot end while a claim is open, so a
  // worker that comes late never sees half of two jobs.
  void work(std::size_t own) {
    std::size_t finished = 0;
    const std::size_t sharers = sharers_.load(std::memory_order_relaxed);
    for (std::size_t turn = 0; turn < sharers; ++turn) {
      Share& share = shares_[(own + turn) % sharers];
      for (std::size_t left = share.unclaimed; left != 0;) {
        if (!share.unclaimed.compare_exchange_weak(left, left - 1)) continue;
        attempt(share.end - left--);
        ++finished;
      }
    }
    if (finished != 0) unfinished_ -= finished;
  }

  void attempt(std::size_t i) {
    try {
      call_(task_, i);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_ || i < failed_task_) {
        failure_ = std::current_exception();
        failed_task_ = i;
      }
    }
  }

  void serve(std::size_t own) {
    for (std::size_t answered = calls_; !stopping_; answered = await_call(answered)) work(own);
  }

  std::size_t await_call(std::size_t answered) {
    const auto called = [&] { return calls_ != answered; };
    const auto until = std::chrono::steady_clock::now() + kSpinTime;
    for (unsigned turn = 0; !called() && std::chrono::steady_clock::now() < until; ++turn) idle(turn);
    if (!called()) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, called);
      --sleepers_;
    }
    return calls_;
  }

  const unsigned fork_depth_ = fork_depth();
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_{false};
  std::atomic<unsigned> sleepers_{0};
  std::vector<Share> shares_;
  std::atomic<std::size_t> calls_{0};
  std::atomic<std::size_t> sharers_{0};
  std::atomic<std::size_t> unfinished_{0};
  Call call_ = nullptr;
  const void* task_ = nullptr;
  std::exception_ptr failure_;
  std::size_t failed_task_ = 0;
};

ThreadPool::ThreadPool(unsigned threads) : threads_(threads != 0 ? threads : usable_cores()) {}

ThreadPool::~ThreadPool() { forget_parents_crew(); }

// A child has the crew's memory but none of its threads, so it can neither join them nor take their lock.
void ThreadPool::forget_parents_crew() {
  if (crew_ && crew_->lost_in_fork()) [[maybe_unused]]
    const Crew* abandoned = crew_.release();
}

void ThreadPool::run(std::size_t tasks, Call call, const void* task) {
  if (tasks <= 1 || threads_ == 1) {
    for (std::size_t i = 0; i < tasks; ++i) call(task, i);
    return;
  }
  forget_parents_crew();
  if (!crew_) crew_ = std::make_unique<Crew>(threads_);
  crew_->hire(std::min<std::size_t>(threads_, tasks) - 1);
  crew_->run(tasks, call, task);
}

}  // namespace roomcut
