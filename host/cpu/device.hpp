// The CPU device. Its comments are the contract that the CUDA and strict devices keep too.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "host/cpu/memory_pool.hpp"
#include "host/cpu/thread_pool.hpp"
#include "kernels/core/span.hpp"
#include "kernels/core/stage_clock.hpp"
#include "kernels/core/sums.hpp"
#include "kernels/core/where.hpp"

#if defined(__x86_64__) && !defined(__AVX2__)
#define ROOMCUT_DISPATCH_AVX2
#endif

namespace roomcut::on_cpu {

struct Memory {
  static constexpr auto kRelaxed = std::memory_order_relaxed;

  template <class T>
  static void touch(const T* /*data*/, std::size_t /*size*/, std::size_t /*first*/, std::size_t /*count*/,
                    Touch /*how*/) {}
  template <class T>
  static T load(T* at) {
    return std::atomic_ref(*at).load(kRelaxed);
  }
  template <class T>
  static T add(T* at, T value) {
    return std::atomic_ref(*at).fetch_add(value, kRelaxed);
  }
  /// Each atomic add takes about 30 cycles, so many words are added under a lock, which is a value in the
  /// first. That word holds a count or a sum of small numbers, and never comes near this value by itself.
  template <class T, u32 kWords>
  static void add_words(T* at, const Array<T, kWords>& words) {
    if constexpr (sizeof(T) == sizeof(u64) && kWords > 2) {
      constexpr T kTaken = 0x9E3779B9FFFFFFFF;
      const std::atomic_ref first(*at);
      T held = kTaken;
      while ((held = first.exchange(kTaken, std::memory_order_acquire)) == kTaken) std::this_thread::yield();
      for (u32 w = 1; w < kWords; ++w) at[w] += words[w];
      first.store(held + words[0], std::memory_order_release);
    } else {
      for (u32 w = 0; w < kWords; ++w) add(at + w, words[w]);
    }
  }
  template <class T>
  static T cas(T* at, T expected, T value) {
    std::atomic_ref(*at).compare_exchange_strong(expected, value, kRelaxed);
    return expected;
  }
  template <class T>
  static void set_bits(T* at, T bits) {
    std::atomic_ref(*at).fetch_or(bits, kRelaxed);
  }
  template <class T>
  static void raise(T* at, T value) {
    for (T seen = load(at);
         seen < value && !std::atomic_ref(*at).compare_exchange_weak(seen, value, kRelaxed);) {
    }
  }
  template <class T>
  static void lower(T* at, T value) {
    for (T seen = load(at);
         seen > value && !std::atomic_ref(*at).compare_exchange_weak(seen, value, kRelaxed);) {
    }
  }
};

template <class T>
using Span = BasicSpan<T, Memory>;
using Count = BasicCount<Memory>;

/// The lanes that share one element of `for_each_group`: a warp on CUDA, one vectorisable loop here.
/// Every lane runs the group's body and must make the same calls in the same order, so the body
/// writes memory only inside `for_each` and `once`. Each call is a barrier on entry and on exit.
class Group {
 public:
  static constexpr u32 kScratchWords = 512;

  /// Storage that the lanes share. It starts with unspecified contents.
  Span<i32> scratch() { return {scratch_.items, kScratchWords}; }

  template <class Body>
  void for_each(u32 count, const Body& body) {
    for (u32 i = 0; i < count; ++i) body(i);
  }
  template <class Body>
  void once(const Body& body) {
    body();
  }
  /// The sum of the i32 that `value(i)` gives, on every lane.
  template <class Value>
  i32 sum(u32 count, const Value& value) {
    i32 total = 0;
    for (u32 i = 0; i < count; ++i) total += value(i);
    return total;
  }
  /// The largest of `least` and each `value(i)`, on every lane. T is a 32 or 64-bit integer.
  template <class T, class Value>
  T max(u32 count, T least, const Value& value) {
    for (u32 i = 0; i < count; ++i) least = std::max<T>(least, value(i));
    return least;
  }

 private:
  Array<i32, kScratchWords> scratch_;
};

/// What a `sum_by` kernel adds through. An element may add any number of times, or never.
template <class T>
class Adder {
 public:
  explicit Adder(T* totals) : totals_(totals) {}
  void operator()(u32 target, const T& value) const { add_into(totals_[target], value); }

 private:
  T* totals_;
};

/// Work runs in the order that it was queued, at some time before the next `wait` returns.
class Device {
 public:
  static constexpr bool kSharesHostMemory = true;
  /// How many neighbouring values one thread should take, where a kernel has the choice.
  static constexpr u32 kStrip = 64;
  /// Leaving elements out does not shorten a launch of at most this many.
  static constexpr u32 kElementsAtOnce = 0;

  /// `which` is the number of threads here (0 for all cores), and the GPU's ordinal on CUDA.
  explicit Device(unsigned which = 0) : threads_(which) {}

  std::string name() const;

  /// Aligned to 64 bytes at least. Work already queued may still use a released block.
  void* allocate(std::size_t bytes) { return pool_.allocate(bytes); }
  void release(void* block) noexcept { pool_.release(block); }

  /// `host` has been read when this returns.
  static void copy_in(void* device, const void* host, std::size_t bytes) { copy(device, host, bytes); }
  /// `host` must live until the next wait or `abandon`, and holds the bytes only after a wait. Copies between
  /// two waits must not overlap there.
  static void copy_out(void* host, const void* device, std::size_t bytes) { copy(host, device, bytes); }
  static void wait() {}
  /// After an exception: ends queued work, perhaps without its copies to the host, and leaves the device
  /// usable.
  void abandon() noexcept { clock_ = {}; }

  /// Charges the work queued from here on to `stage`, a string literal.
  void begin_stage(const char* stage) { clock_.begin(stage); }
  /// Waits, and returns the times of the stages begun since the last call.
  std::vector<Lap> finish_stages() { return clock_.finish(); }

  /// Calls `kernel(i)` for each i below `count`, in any order and at once.
  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    split(count.value(), kElementGrain, kernel);
  }

  /// Calls `kernel(group, i)` likewise, with a group of lanes for each i.
  template <class Kernel>
  void for_each_group(Count count, const Kernel& kernel) {
    split(count.value(), kGroupGrain, [kernel](u32 i) {
      Group group;
      kernel(group, i);
    });
  }

  /// Calls `kernel(i, add)` likewise; `add(target, value)` adds to what `totals[target]` holds. The
  /// kernel may not touch `totals` in any other way.
  template <class T, class Kernel>
  void sum_by(Count count, Span<T> totals, const Kernel& kernel) {
    // Each further thread sums into a table of its own, so no add is atomic; a thread joins only if
    // it has enough elements to repay clearing and merging that table.
    const u64 size = count.value();
    const u64 repaid = size / (totals.size() / 2 + 4 * kElementGrain);
    const u64 affordable =
        std::max(kTableBytes, kTableBytesPerElement * size) / (totals.size() * sizeof(T) + 1);
    const u64 shares = 1 + std::min<u64>({threads_.threads() - 1, repaid, affordable});
    const std::size_t stride = totals.size() + kCacheLine;
    const Lease spare(*this, (shares - 1) * stride * sizeof(T));
    T* const tables = static_cast<T*>(spare.block);
    const u64 tasks = shares == 1 ? 1 : shares * kTasksPerThread;
    const Lease cursors(*this, shares * sizeof(u64));
    u64* const claimed = static_cast<u64*>(cursors.block);
    std::fill_n(claimed, shares, 0);
    threads_.run(shares, [&](u64 share) {
      T* const table = share == 0 ? totals.data() : tables + (share - 1) * stride;
      if (share != 0) std::fill_n(table, totals.size(), T{});
      // A thread that has ended its own tasks helps with the others'.
      for (u64 turn = 0; turn < shares; ++turn) {
        const u64 owner = (share + turn) % shares, own = tasks / shares;
        for (u64 k = 0; (k = Memory::add(claimed + owner, u64{1})) < own;) {
          loop(size, owner * own + k, tasks, [kernel, add = Adder<T>(table)](u32 i) { kernel(i, add); });
        }
      }
    });
    if (shares == 1) return;
    for_each(totals.count(), [=](u32 i) {
      for (u64 share = 1; share < shares; ++share)
        add_into(totals.data()[i], tables[(share - 1) * stride + i]);
    });
  }

  /// Replaces each value by the sum of those before it.
  void exclusive_scan(Span<u32> values);

  /// Sorts both spans by the keys' low `key_bits` bits, above which keys are zero. Equal keys keep their
  /// order.
  void sort_pairs(Span<u64> keys, Span<u32> values, u32 key_bits);

  /// For each i below `rows`, sets `products[i * n + j]` to the dot product of row i of `a` and row j of
  /// the n in `b`. A row is `depth` consecutive values. They must be integers within +-2048 whose
  /// products' magnitudes sum to at most 2^24: then no order of adding, and no GPU's short floats, can
  /// round. CUDA's library cannot read a count on the device, so `a` must hold such rows up to the
  /// count's capacity, and the products of those past the count are unspecified.
  void gemm(Count rows, u32 depth, Span<const float> a, Span<const float> b, Span<float> products);

 private:
  static constexpr u64 kElementGrain = 512;
  static constexpr u64 kGroupGrain = 16;
  static constexpr u64 kTasksPerThread = 8;
  // What the further tables of a sum_by may take together: the larger of these.
  static constexpr u64 kTableBytes = 16 << 20;
  static constexpr u64 kTableBytesPerElement = 8;
  static constexpr std::size_t kCacheLine = 64;

  struct Lease {
    Lease(Device& device, std::size_t bytes) : owner(device), block(device.allocate(bytes)) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { owner.release(block); }
    Device& owner;
    void* block;
  };

  static void copy(void* to, const void* from, std::size_t bytes) {
    if (to != from && bytes != 0) std::memcpy(to, from, bytes);
  }

  template <class Kernel>
  void split(u64 size, u64 grain, const Kernel& kernel) {
    const u64 tasks = std::min((size + grain - 1) / grain, threads_.threads() * kTasksPerThread);
    threads_.run(tasks, [&](u64 task) { loop(size, task, tasks, kernel); });
  }

  // gcc 14 can drop the stack's alignment in a function that calls nothing, and then store vectors to
  // the stack as if it were aligned. One call that it cannot see through prevents that.
  static void keep_stack_aligned();

  // The kernel is copied so that the compiler knows that no store changes what it captured.
  template <class Kernel>
  [[gnu::flatten]] static void plain_loop(u32 begin, u32 end, const Kernel& shared) {
    keep_stack_aligned();
    const Kernel kernel = shared;
    for (u32 i = begin; i < end; ++i) kernel(i);
  }

  template <class Test, class Body>
  [[gnu::flatten]] static void plain_loop(u32 begin, u32 end, const Where<Test, Body>& shared) {
    constexpr u32 kRun = 512;
    keep_stack_aligned();
    const Where<Test, Body> kernel = shared;
    Array<u32, kRun> chosen;
    while (begin < end) {
      u32 count = 0;
      for (const u32 last = begin + std::min(kRun, end - begin); begin < last; ++begin) {
        chosen[count] = begin;
        count += kernel.test(begin) ? 1 : 0;
      }
      for (u32 k = 0; k < count; ++k) kernel.body(chosen[k]);
    }
  }

#ifdef ROOMCUT_DISPATCH_AVX2
  template <class Kernel>
  [[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt")]] static void avx2_loop(u32 begin, u32 end,
                                                                              const Kernel& kernel) {
    plain_loop(begin, end, kernel);
  }
#endif

  /// Runs one of `tasks` equal runs of the elements.
  template <class Kernel>
  static void loop(u64 size, u64 task, u64 tasks, const Kernel& kernel) {
    const auto begin = static_cast<u32>(size * task / tasks);
    const auto end = static_cast<u32>(size * (task + 1) / tasks);
#ifdef ROOMCUT_DISPATCH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
      return avx2_loop(begin, end, kernel);
#endif
    plain_loop(begin, end, kernel);
  }

  ThreadPool threads_;
  MemoryPool pool_;
  StageClock clock_;
};

}  // namespace roomcut::on_cpu
