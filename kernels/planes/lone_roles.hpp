// What each plane would be, judged against its space's floor and ceiling alone.
#pragma once

#include "kernels/planes/evidence.hpp"

namespace roomcut::ROOMCUT_TARGET {

constexpr float kWallTiltDeg = 15.F;
/// Ceilings that differ more in height are two.
constexpr float kCeilingStepM = 0.2F;
/// With more of a plane overtopped, something stands behind it.
constexpr float kWallOvertopped = 0.6F;
/// With less of a plane backed, the scan ends right behind it.
constexpr float kBareBacked = 0.1F;

ROOMCUT_HD inline bool is_level(const Plane& plane) {
  constexpr float kFloorTiltDeg = 12.F;
  return fabsf(plane.upward) > cos_deg(kFloorTiltDeg);
}

/// A Structure for each plane. `by_space` has `spaces` groups.
View<u8> judge_each_alone(Arena& arena, View<Plane> planes, const Groups& by_space, u32 spaces);

}  // namespace roomcut::ROOMCUT_TARGET
