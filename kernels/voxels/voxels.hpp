#pragma once

#include "kernels/core/ranges.hpp"
#include "kernels/voxels/bricks.hpp"
#include "kernels/voxels/survey.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The voxel for a room that is scanned densely. Finer ones cut it no better, at several times the cost.
constexpr double kRoomVoxelM = 0.035;

/// A point is placed to this many steps of a voxel.
constexpr i32 kStepsPerVoxel = 256;

struct Voxels {
  u32 count = 0;
  u32 valid_points = 0;
  /// How many of a brick's 16 columns hold a voxel, averaged by area and with lone voxels aside; 0
  /// with none but those. Surfaces with no holes give 11 or more.
  float fill = 0;
  float size_m = 0;
  Vec3d origin{};  ///< positions from here on are relative to this, in metres
  Bricks bricks;
  View<u32> of_point;   ///< kNone for an invalid point, or one over 4 million voxels from the origin
  View<u32> steps;      ///< each point's place in its voxel, in the low three bytes
  View<u32> brick;      ///< the number of each voxel's brick, above its bit in the low six bits
  View<Vec3> position;  ///< the mean of the voxel's points
  View<Triple<u8>> color;
  View<u32> points;

  /// Roughly how much surface `voxels` of them hold. A surface that is slanted or noisy meets more
  /// voxels than one that lies along the grid.
  ROOMCUT_HD float area_m2(u32 voxels) const { return 0.75F * static_cast<float>(voxels) * size_m * size_m; }
};

/// Memory that `Voxels::of_point` and `Voxels::steps` are to be in. What is empty comes from the arena.
struct PointStorage {
  Span<u32> of_point, steps;
};

/// Two passes over the points, with no sort of them, and one host wait; one more each time that the
/// survey's area proves eight times too small.
Voxels voxelize(Arena& arena, const Points& points, const Survey& survey, double size_m,
                PointStorage storage = {});

}  // namespace roomcut::ROOMCUT_TARGET
