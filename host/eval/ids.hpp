#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "host/io/scalar.hpp"
#include "kernels/core/types.hpp"
#include "roomcut/buffer.hpp"

namespace roomcut::eval {

/// A whole number for each point or pixel, left where it lies: a file's labels, widened to 64 bits, would
/// take more memory than all else.
struct Ids {
  static constexpr std::size_t kBatch = 512;

  /// The values must outlive the result.
  static Ids viewing(std::span<const i64> values, std::size_t width) {
    return {{}, std::as_bytes(values).data(), values.size(), sizeof(i64), io::Scalar::kInt64, width};
  }
  static Ids owning(Buffer<i64> values, std::size_t width);

  /// Returns those from `begin` on, as far as there are any, in `room`.
  std::span<const i64> read(std::size_t begin, std::array<i64, kBatch>& room) const;

  /// Calls `visit(i, value)` in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::array<i64, kBatch> room;
    for (std::size_t i = 0; i < size;) {
      for (const i64 value : read(i, room)) visit(i++, value);
    }
  }

  /// Stops at the first batch that fails.
  template <class Test>
  bool all(const Test& test) const {
    std::array<i64, kBatch> room;
    for (std::size_t i = 0; i < size; i += kBatch) {
      if (!std::ranges::all_of(read(i, room), test)) return false;
    }
    return true;
  }

  std::shared_ptr<const void> owner;
  const std::byte* first = nullptr;
  std::size_t size = 0;
  std::size_t stride = 0;
  io::Scalar type = io::Scalar::kInt64;  ///< one that an i64 holds
  std::size_t width = 0;                 ///< of an image; 0 for a list
};

}  // namespace roomcut::eval
