#pragma once

#include "kernels/pixels/samples.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// A sensor bends a plane by about 1% of the range, and noise adds to that.
ROOMCUT_HD constexpr float floor_slack_m(float z) { return 0.012F * z + 1.5F * noise_m(z); }

/// Whether a facet is a piece of the floor whose plane this is.
ROOMCUT_HD inline bool lies_on_floor(const Facet& facet, CameraPlane floor) {
  constexpr float kMostTiltDeg = 41;
  const Fit& fit = facet.fit;
  const float off_m2 = fit.squared_distance_from(floor.normal * -floor.offset_m, floor.normal);
  // Noise averages out of the centre, which so tells the floor from the foot of a step.
  return -floor.height_of(fit.centre) < 0.01F + 0.012F * fit.centre.z &&
         off_m2 < squared(floor_slack_m(fit.centre.z)) &&
         dot(fit.normal, floor.normal) > cos_deg(kMostTiltDeg);
}

/// The floor that the frame shows, or else the one that the hints or the last frame give.
View<Stance> find_floor(Arena& arena, const Facets& facets, const Samples& samples, View<Vec3> up,
                        const StanceHints& hints, const Recall& recall, const Past& past);

}  // namespace roomcut::ROOMCUT_TARGET
