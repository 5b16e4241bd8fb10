// Checks each access that a launch makes.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include "kernels/core/span.hpp"
#include "tests/strict/heap.hpp"

namespace roomcut::on_strict {

class Traffic;

/// A launch runs as a series of turns: an element of `for_each`, one item of a group's call, or a
/// lane's way from one call to the next. On a GPU two turns of a launch may overlap unless they
/// belong to one group with a barrier between them. Turns are numbered as they run, so a record's
/// turn alone tells whether it was left by an earlier launch, element, barrier interval or lane.
class Watch {
 public:
  explicit Watch(Heap& heap) : heap_(heap) {}

  /// The watch whose launch this thread is running. Throws Fault if there is none.
  static Watch& running();

  void begin_launch();
  void end_launch() noexcept;
  void begin_element(u32 element);
  void barrier() { interval_start_ = ++turn_; }
  void begin_turn(bool may_write) {
    ++turn_;
    may_write_ = may_write;
  }
  /// The element that is running or that failed, or kNone.
  u32 element() const { return element_; }

  /// Makes any access to `totals` in this launch a fault.
  void reserve_for_sums(std::span<const std::byte> totals) { totals_ = totals; }

  void touch(const void* data, std::size_t element_bytes, std::size_t size, std::size_t first,
             std::size_t count, Touch how);
  /// Turns the last touch, which was atomic, from a load into a change.
  void change_atomically();

  /// The element's so far, less those that were discounted for being made beside others.
  u64 accesses() const { return accesses_; }
  void discount(u64 accesses) { accesses_ -= accesses; }
  /// Until the launch ends.
  void count_into(Traffic& traffic) { traffic_ = &traffic; }
  /// The turn is a lane's, beside those of its group that are given the same `round` since the last barrier.
  void count_as_lane(u32 round);
  void count_add(const void* at);

 private:
  enum Access : u8 { kRead = 1, kWrite = 2, kAtomicLoad = 4, kAtomicChange = 8 };

  /// Where the records of a span lie.
  struct Route {
    const void* data = nullptr;
    std::size_t element_bytes = 0;
    std::size_t elements = 0;  ///< up to the end of the allocation
    const Block* block = nullptr;
    Record* records = nullptr;
    std::size_t records_per_element = 0;
  };
  static constexpr u32 kRouteBits = 8;

  const Route& route_to(const void* data, std::size_t element_bytes);
  Route find_route(const void* data, std::size_t element_bytes);
  void note(Access access);
  [[noreturn]] void fail(Access access, const std::string& cause) const;

  Heap& heap_;
  std::array<Route, 1U << kRouteBits> routes_;
  std::span<const std::byte> totals_;

  u64 turn_ = 0, launch_start_ = 0, element_start_ = 0, interval_start_ = 0;
  u32 element_ = kNone;
  bool may_write_ = true;

  u64 accesses_ = 0;
  Traffic* traffic_ = nullptr;

  std::span<Record> touched_;
  std::size_t touched_index_ = 0, touched_size_ = 0, touched_element_bytes_ = 0;
};

/// The spans' access policy. Turns never overlap here, so the atomics are plain arithmetic.
struct Memory {
  template <class T>
  static void touch(const T* data, std::size_t size, std::size_t first, std::size_t count, Touch how) {
    Watch::running().touch(data, sizeof(T), size, first, count, how);
  }
  template <class T>
  static T load(T* at) {
    static_assert(std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8), "a GPU has no such atomic");
    return *at;
  }
  template <class T>
  static T add(T* at, T value) {
    Watch::running().count_add(at);
    using Wrapping = std::make_unsigned_t<T>;
    return exchange(at, static_cast<T>(static_cast<Wrapping>(*at) + static_cast<Wrapping>(value)));
  }
  template <class T, u32 kWords>
  static void add_words(T* at, const Array<T, kWords>& words) {
    Watch::running().count_add(at);
    for (u32 w = 0; w < kWords; ++w) exchange<T>(at + w, at[w] + words[w]);
  }
  template <class T>
  static T cas(T* at, T expected, T value) {
    return exchange(at, *at == expected ? value : *at);
  }
  template <class T>
  static void set_bits(T* at, T bits) {
    exchange<T>(at, *at | bits);
  }
  template <class T>
  static void raise(T* at, T value) {
    exchange(at, *at < value ? value : *at);
  }
  template <class T>
  static void lower(T* at, T value) {
    exchange(at, *at > value ? value : *at);
  }

 private:
  template <class T>
  static T exchange(T* at, T value) {
    Watch::running().change_atomically();
    const T before = load(at);
    *at = value;
    return before;
  }
};

template <class T>
using Span = BasicSpan<T, Memory>;
using Count = BasicCount<Memory>;

}  // namespace roomcut::on_strict
