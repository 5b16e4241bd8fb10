// Spans on a GPU.
#pragma once

#include <type_traits>

#include "cuda/peers.cuh"
#include "kernels/core/span.hpp"

namespace roomcut::on_cuda {

struct Memory {
  template <class T>
  __device__ static void touch(const T* /*data*/, std::size_t /*size*/, std::size_t /*first*/,
                               std::size_t /*count*/, Touch /*how*/) {}
  /// PTX gives a volatile load the meaning of a relaxed atomic one.
  template <class T>
  __device__ static std::remove_const_t<T> load(T* at) {
    return *static_cast<const volatile T*>(at);
  }
  template <class T>
  __device__ static T add(T* at, T value) {
    const Peers peers(reinterpret_cast<unsigned long long>(at));
    Array<Bits<T>, 1> sum{{static_cast<Bits<T>>(value)}};
    peers.fold(sum, Plus{});
    const Bits<T> before = peers.is_last() ? atomicAdd(reinterpret_cast<Bits<T>*>(at), sum[0]) : 0;
    peers.publish();
    return static_cast<T>(peers.of_last(before) + sum[0] - static_cast<Bits<T>>(value));
  }
  template <class T, u32 kWords>
  __device__ static void add_words(T* at, Array<T, kWords> words) {
    const Peers peers(reinterpret_cast<unsigned long long>(at));
    add_words(peers, at, words);
    peers.publish();
  }
  /// `peers` are the lanes with the same `at`.
  template <class T, u32 kWords>
  __device__ static void add_words(const Peers& peers, T* at, Array<T, kWords> words) {
    peers.fold(words, Plus{});
    ROOMCUT_UNROLL_ON_GPU
    for (u32 w = 0; w < kWords; ++w) {
      if (peers.is_last() && words[w] != 0) atomicAdd(reinterpret_cast<Bits<T>*>(at + w), Bits<T>{words[w]});
    }
  }
  template <class T>
  __device__ static T cas(T* at, T expected, T value) {
    return static_cast<T>(atomicCAS(reinterpret_cast<Bits<T>*>(at), static_cast<Bits<T>>(expected),
                                    static_cast<Bits<T>>(value)));
  }
  template <class T>
  __device__ static void set_bits(T* at, T bits) {
    change<Bits<T>>(
        at, bits, [](auto a, auto b) { return a | b; }, [](auto* to, auto all) { atomicOr(to, all); });
  }
  template <class T>
  __device__ static void raise(T* at, T value) {
    change<Ordered<T>>(
        at, value, [](auto a, auto b) { return a < b ? b : a; },
        [](auto* to, auto all) { atomicMax(to, all); });
  }
  template <class T>
  __device__ static void lower(T* at, T value) {
    change<Ordered<T>>(
        at, value, [](auto a, auto b) { return b < a ? b : a; },
        [](auto* to, auto all) { atomicMin(to, all); });
  }

 private:
  // CUDA's 64-bit atomics take `long long`, which is not the type that std::int64_t names.
  template <class T>
    requires std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)
  using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  template <class T>
  using Ordered = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits<T>>, Bits<T>>;

  struct Plus {
    template <class Word>
    __device__ Word operator()(Word a, Word b) const {
      return a + b;
    }
  };

  template <class Word, class T, class Fold, class Atomic>
  __device__ static void change(T* at, T value, Fold fold, Atomic atomic) {
    const Peers peers(reinterpret_cast<unsigned long long>(at));
    Array<Word, 1> folded{{static_cast<Word>(value)}};
    peers.fold(folded, fold);
    if (peers.is_last()) atomic(reinterpret_cast<Word*>(at), folded[0]);
    peers.publish();
  }
};

template <class T>
using Span = BasicSpan<T, Memory>;
using Count = BasicCount<Memory>;

/// nvcc reads a memcpy's source byte by byte, whatever its type.
template <class V>
__device__ V read_words(const void* at) {
  Array<u32, sizeof(V) / sizeof(u32)> words;
  ROOMCUT_UNROLL_ON_GPU
  for (u32 w = 0; w < sizeof(V) / sizeof(u32); ++w) words[w] = static_cast<const u32*>(at)[w];
  return bits_as<V>(words);
}

}  // namespace roomcut::on_cuda

namespace roomcut {

template <>
template <class V>
__device__ V BasicSpan<const float, on_cuda::Memory>::read_as(std::size_t i) const {
  return on_cuda::read_words<V>(data_ + i);
}

/// A scan's records are nearly always aligned.
template <>
template <class V>
__device__ V BasicSpan<const u8, on_cuda::Memory>::read_as(std::size_t i) const {
  if constexpr (sizeof(V) % sizeof(u32) == 0) {
    if (reinterpret_cast<std::uintptr_t>(data_ + i) % sizeof(u32) == 0)
      return on_cuda::read_words<V>(data_ + i);
  }
  V value;
  memcpy(&value, data_ + i, sizeof(V));
  return value;
}

}  // namespace roomcut
