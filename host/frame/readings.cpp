#include "host/frame/readings.hpp"

#include <numeric>

#include "host/frame/cues.hpp"

namespace roomcut {
namespace {

// The lowest sheet may be a reflection, a stairwell or the ground outside.
constexpr std::size_t kFloorsTried = 3;

// By how well each cue tells rooms, whole or cut off, from the same rooms on their side or in another unit.
constexpr Cues kWeights = [] {
  Cues weights{};
  weights[kBareGround] = -6.4F;
  weights[kBeneath] = -1.5F;
  weights[kDeep] = -2.2F;
  weights[kCloseBy] = -1.2F;
  weights[kSmall] = -5.7F;
  weights[kTowering] = -2.0F;
  weights[kOpen] = 0.5F;
  weights[kOpenLow] = -3.5F;
  weights[kOpenHigh] = -4.4F;
  weights[kCeilingCover] = 0.5F;
  weights[kCeilingLead] = 1.4F;
  weights[kLowCeiling] = -5.0F;
  weights[kHighCeiling] = -1.7F;
  weights[kHallCeiling] = -1.0F;
  weights[kHanging] = -1.0F;
  weights[kTable] = 0.4F;
  weights[kTables] = 2.F;
  weights[kBroadShelf] = -2.5F;
  weights[kLowContent] = 1.3F;
  weights[kTurned] = 1.3F;
  weights[kTallContent] = -2.4F;
  weights[kFlatContent] = -3.2F;
  return weights;
}();
constexpr float kPlainRoom = 3.3F;

/// Scanners seldom leave over 8 cm between points.
float score_spacing(float spacing_m) { return -7 * ramp(spacing_m, 0.085F, 0.25F); }

}  // namespace

std::vector<Reading> weigh_readings(const Sketch& sketch, const std::array<Vec3, 3>& directions) {
  std::vector<Reading> readings;
  const auto weigh = [&](const StepProfile& profile, Vec3 up) {
    for (std::size_t floor = 0; floor < least(profile.sheets.size(), kFloorsTried); ++floor) {
      for (const Unit unit : {Unit::kMetre, Unit::kCentimetre, Unit::kMillimetre, Unit::kFoot, Unit::kInch}) {
        const auto metres = static_cast<float>(metres_in(unit));
        const Cues cues = read_cues(profile, floor, sketch.voxel * metres / 2);
        const float base = kPlainRoom + score_spacing(sketch.spacing * metres);
        readings.push_back({up, unit, std::inner_product(cues.begin(), cues.end(), kWeights.begin(), base)});
      }
    }
  };
  auto profiles = draw_profiles(sketch, directions);
  for (std::size_t d = 0; d < 3; ++d) {
    weigh(profiles[d], directions[d]);
    profiles[d].reverse();
    weigh(profiles[d], -directions[d]);
  }
  return readings;
}

}  // namespace roomcut
