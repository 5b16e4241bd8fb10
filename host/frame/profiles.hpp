// A sketch counted by height, along each of its main directions.
#pragma once

#include <array>
#include <vector>

#include "host/frame/sketch.hpp"

namespace roomcut {

/// Heights are counted in steps of half a voxel, with the origin in the middle.
constexpr i32 kProfileSteps = 2048;
using StepCounts = std::vector<float>;

/// A plane across a direction, three steps thick, that holds a fair share of the surfels.
struct ProfileSheet {
  i32 step;
  float surfels, columns;
};

/// What lies at each step along a direction.
struct StepProfile {
  StepCounts all = StepCounts(kProfileSteps);
  StepCounts level = StepCounts(kProfileSteps);    ///< the surfels that face along it
  StepCounts content = StepCounts(kProfileSteps);  ///< those on no great sheet of any direction
  StepCounts feet = StepCounts(kProfileSteps);     ///< the columns that start there
  StepCounts heads = StepCounts(kProfileSteps);    ///< and that end there
  StepCounts by_foot = StepCounts(kProfileSteps);  ///< the surfels of the columns that start there
  StepCounts by_head = StepCounts(kProfileSteps);
  StepCounts span_by_foot = StepCounts(kProfileSteps);  ///< the steps that those columns span, together
  StepCounts span_by_head = StepCounts(kProfileSteps);
  std::vector<ProfileSheet> sheets;  ///< from the lowest
  i32 first = 0, last = 0;           ///< the counts are zero outside these steps
  float turned = 0;  ///< the share of the surfels that face none of the directions which stand upright

  /// Makes it the profile of the opposite direction.
  void reverse();
};

std::array<StepProfile, 3> draw_profiles(const Sketch& sketch, const std::array<Vec3, 3>& directions);

}  // namespace roomcut
