// A view of device memory. Reads, writes and atomics are spelled apart, so that the strict device
// can tell a race from a shared read.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/core/sums.hpp"
#include "kernels/core/types.hpp"

namespace roomcut {

enum class Touch : u8 { kRead, kWrite, kAtomic };

/// `Memory` is the device's access policy: `touch` hears of every access to elements
/// [first, first + count) of a span, and the rest are its relaxed atomics on 32 and 64-bit integers.
template <class T, class Memory>
class BasicSpan {
 public:
  using Value = std::remove_const_t<T>;

  BasicSpan() = default;
  ROOMCUT_HD BasicSpan(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class U>
    requires std::is_same_v<const U, T>
  ROOMCUT_HD BasicSpan(BasicSpan<U, Memory> other) : data_(other.data()), size_(other.size()) {}

  ROOMCUT_HD T* data() const { return data_; }
  ROOMCUT_HD std::size_t size() const { return size_; }
  /// The size as a launch counts it. Only a span of bytes may be longer than this can tell.
  ROOMCUT_HD u32 count() const { return static_cast<u32>(size_); }
  ROOMCUT_HD bool empty() const { return size_ == 0; }
  ROOMCUT_HD BasicSpan slice(std::size_t first, std::size_t size) const { return {data_ + first, size}; }

  ROOMCUT_KERNEL const Value& operator[](std::size_t i) const { return *at(i, Touch::kRead); }
  ROOMCUT_KERNEL void set(std::size_t i, Value value) const { *at(i, Touch::kWrite) = value; }

  /// Reads a `V` that starts at element `i`, at any alignment.
  template <class V>
  ROOMCUT_KERNEL V read_as(std::size_t i) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    Memory::touch(data_, size_, i, sizeof(V) / sizeof(T), Touch::kRead);
    V value;
    memcpy(&value, data_ + i, sizeof(V));
    return value;
  }

  ROOMCUT_KERNEL Value atomic_load(std::size_t i) const { return Memory::load(at(i, Touch::kAtomic)); }
  /// Returns what was there before.
  ROOMCUT_KERNEL Value atomic_add(std::size_t i, Value value) const {
    return Memory::add(at(i, Touch::kAtomic), value);
  }
  /// Adds a summable value word by word; the element is whole again when the launch ends. A GPU's thread need
  /// not wait for this, as it must for `atomic_add`.
  ROOMCUT_KERNEL void atomic_sum(std::size_t i, const Value& value) const {
    auto* const words = reinterpret_cast<typename WordOf<Value>::Type*>(at(i, Touch::kAtomic));
    Memory::add_words(words, bits_as<Words<Value>>(value));
  }
  /// Stores `value` if `expected` is there, and returns what was there before.
  ROOMCUT_KERNEL Value atomic_cas(std::size_t i, Value expected, Value value) const {
    return Memory::cas(at(i, Touch::kAtomic), expected, value);
  }

  // These look first: most calls change nothing, and a load is far cheaper than an atomic write.
  ROOMCUT_KERNEL void atomic_or(std::size_t i, Value bits) const {
    if ((atomic_load(i) & bits) != bits) Memory::set_bits(data_ + i, bits);
  }
  ROOMCUT_KERNEL void atomic_max(std::size_t i, Value value) const {
    if (atomic_load(i) < value) Memory::raise(data_ + i, value);
  }
  ROOMCUT_KERNEL void atomic_min(std::size_t i, Value value) const {
    if (atomic_load(i) > value) Memory::lower(data_ + i, value);
  }

 private:
  ROOMCUT_KERNEL T* at(std::size_t i, Touch how) const {
    Memory::touch(data_, size_, i, 1, how);
    return data_ + i;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// How many elements a launch covers: a number that the host knows, or one that an earlier launch
/// left on the device, cut to `capacity`. The second form saves a host wait.
template <class Memory>
struct BasicCount {
  BasicCount(u32 known) : capacity(known) {}
  BasicCount(BasicSpan<const u32, Memory> on_device, u32 at_most) : held(on_device), capacity(at_most) {}

  ROOMCUT_KERNEL u32 value() const { return held.empty() || held[0] > capacity ? capacity : held[0]; }

  BasicSpan<const u32, Memory> held;
  u32 capacity;
};

}  // namespace roomcut
