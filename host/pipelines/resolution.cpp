#include "host/pipelines/resolution.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

// A surface then fills nearly every voxel that it crosses, so neighbours stay neighbours.
constexpr double kVoxelPerSpacing = 1.25;
// Past a room's voxel that would blur small things, so there it is only the spacing, and bridges cross the
// holes.
constexpr double kCoarseVoxelPerSpacing = 1;
// Only points in even rows fill such voxels this well. Those would skip a whole row, and cut the surface.
constexpr double kLatticeFill = 13.7;
// A scan too small to have this many of a room's voxels is a thing, and gets finer ones.
constexpr double kLeastVoxels = 10000;
constexpr double kPatchVoxels = 3;
constexpr double kPublishedVoxelM = 0.01;
constexpr double kPublishedPatchM = 0.07;

// The spacing is a mean, which one dense spot or overlapping passes make far too small. The voxels
// then have holes between them, and their fill says by about how much to widen them.
constexpr double kLeastFill = 10.5;
constexpr double kLeastCoarseFill = 9;
constexpr double kSoundFill = 14;
constexpr double kMostWidening = 3;
constexpr double kWidestVoxelM = 0.2;
constexpr int kWidenings = 2;

/// To within 2%, so that the survey's own small errors seldom change the grid.
double rounded(double size_m) {
  int exponent = 0;
  const double fraction = std::frexp(size_m, &exponent);
  return std::ldexp(std::round(fraction * 48) / 48, exponent);
}

/// The nearest size that goes with the patch size, if one is given.
double allowed(double voxel_m, const SegmentOptions& options) {
  voxel_m = least(voxel_m, kWidestVoxelM);
  if (options.patch_m != 0)
    voxel_m = clamped(voxel_m, options.patch_m / SegmentOptions::kMostPatchVoxels, options.patch_m);
  return greatest(voxel_m, SegmentOptions::kLeastVoxelM);
}

}  // namespace

double finest_voxel_m(const Survey& survey) {
  return least(kRoomVoxelM, rounded(sqrt(survey.area_m2 / kLeastVoxels)));
}

Voxels voxelize_to_suit(Arena& arena, const Points& points, const Survey& survey, SegmentOptions& settings,
                        PointStorage storage) {
  const bool published = settings.rules == Rules::kPaper;
  const bool given = settings.voxel_m != 0;
  const double tight_m = kVoxelPerSpacing * survey.spacing_m;
  const bool coarse = !published && tight_m > kRoomVoxelM;
  if (!given) {
    double finest = published ? kPublishedVoxelM : finest_voxel_m(survey);
    if (settings.patch_m != 0) finest = least(finest, settings.patch_m / kPatchVoxels);
    const double suited_m =
        coarse ? greatest(kRoomVoxelM, rounded(kCoarseVoxelPerSpacing * survey.spacing_m)) : rounded(tight_m);
    settings.voxel_m = allowed(greatest(finest, suited_m), settings);
  }
  for (int widened = 0;; ++widened) {
    Arena attempt(arena.device());
    const Voxels voxels = voxelize(attempt, points, survey, settings.voxel_m, storage);
    double wider = settings.voxel_m;
    if (voxels.fill > 0 && voxels.fill < (coarse ? kLeastCoarseFill : kLeastFill))
      wider *= least(kSoundFill / voxels.fill, kMostWidening);
    if (coarse && voxels.fill > kLatticeFill) wider = rounded(tight_m);
    if (!given && widened < kWidenings && allowed(wider, settings) > settings.voxel_m) {
      settings.voxel_m = allowed(wider, settings);
      continue;
    }
    if (settings.patch_m == 0)
      settings.patch_m = greatest(published ? kPublishedPatchM : 0, kPatchVoxels * settings.voxel_m);
    arena.adopt(attempt);
    return voxels;
  }
}

}  // namespace roomcut::ROOMCUT_TARGET
