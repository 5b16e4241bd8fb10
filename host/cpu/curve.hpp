// An order of places that keeps neighbours together.
#pragma once

#include "kernels/core/types.hpp"

namespace roomcut {

/// Along each axis.
constexpr u32 kCurveBits = 16;

/// How far along a Morton curve a cell lies. It works in halves of 32 bits, which make wider vectors.
constexpr u64 curve_key(u32 x, u32 y, u32 z) {
  const auto spread = [](u32 byte) {
    byte = (byte | byte << 8) & 0x00f00f;
    byte = (byte | byte << 4) & 0x0c30c3;
    return (byte | byte << 2) & 0x249249;
  };
  const u32 fine = spread(x & 0xff) | spread(y & 0xff) << 1 | spread(z & 0xff) << 2;
  return u64{spread(x >> 8) | spread(y >> 8) << 1 | spread(z >> 8) << 2} << 24 | fine;
}

}  // namespace roomcut
