// The scalar names and function markers that all kernels use.
#pragma once

#include <cstddef>
#include <cstdint>

// ROOMCUT_HD marks pure arithmetic, callable anywhere. ROOMCUT_KERNEL marks code that touches device
// memory, which only a launch may run.
#ifdef __CUDACC__
#define ROOMCUT_HD __host__ __device__
#define ROOMCUT_KERNEL __device__
#else
#define ROOMCUT_HD
#define ROOMCUT_KERNEL
#endif

// Before a loop that indexes a local array, which a GPU can then keep in registers.
#ifdef __CUDA_ARCH__
#define ROOMCUT_UNROLL_ON_GPU _Pragma("unroll")
#else
#define ROOMCUT_UNROLL_ON_GPU
#endif

namespace roomcut {

using u8 = std::uint8_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

/// The index of nothing.
constexpr u32 kNone = 0xFFFFFFFFU;

/// std::array's members are host functions, which a CUDA kernel cannot call.
template <class T, u32 N>
struct Array {
  T items[N];
  ROOMCUT_HD constexpr T& operator[](u32 i) { return items[i]; }
  ROOMCUT_HD constexpr const T& operator[](u32 i) const { return items[i]; }
};

}  // namespace roomcut
