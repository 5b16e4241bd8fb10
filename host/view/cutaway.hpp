// What to leave out so that a camera sees into the rooms: the ceiling, each wall that has a room
// behind it, and whatever hangs on those.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "host/view/dots.hpp"

namespace roomcut::view {

/// Sector s holds the azimuths from s to s + 1 sixteenths of a turn, anticlockwise from x.
constexpr int kSectors = 16;

/// The bit of `Dot::hidden_from` for a camera at this azimuth, in radians.
inline std::uint16_t sector_bit(float azimuth) {
  const auto sector = static_cast<int>(std::floor(azimuth / (2 * std::numbers::pi_v<float>)*kSectors));
  return 1U << (sector % kSectors + kSectors) % kSectors;
}

inline bool shows(const Dot& dot, std::uint16_t sector) {
  return !dot.overhead && (dot.hidden_from & sector) == 0;
}

/// Sets `overhead` and `hidden_from` in the dots of one storey.
void mark_cutaway(std::span<Dot> dots);

}  // namespace roomcut::view
