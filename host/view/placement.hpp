// Where a scan is drawn: upright, in metres, about an origin of its own.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "host/view/interval.hpp"
#include "kernels/core/math.hpp"
#include "roomcut/cloud_view.hpp"
#include "roomcut/geometry.hpp"
#include "roomcut/labels.hpp"

namespace roomcut::view {

/// In metres along the room's axes, with z up.
using Place = std::array<float, 3>;

/// An index below `size` from the `run`th of `runs` equal runs, where `runs` is at most `size`. The
/// place within the run is random, because any pattern would stripe a scan that is stored in rows.
constexpr std::size_t even_share(std::size_t size, std::size_t runs, std::size_t run) {
  if (runs == size) return run;
  const std::size_t begin = run * size / runs;
  return begin + scaled_to(scrambled(run), (run + 1) * size / runs - begin);
}

/// Where a batch of points are drawn.
struct Places {
  static constexpr std::size_t kMost = 256;
  static constexpr std::size_t batches(std::size_t points) { return (points + kMost - 1) / kMost; }

  std::size_t count;
  std::array<u32, kMost> point;
  std::array<u32, kMost> placed;                  ///< 0 for an invalid point or a far stray, and else 1
  std::array<std::array<float, kMost>, 3> along;  ///< each axis; 0 unless the point is placed
};

class Placement {
 public:
  /// Follows `labels.frame`, and finds the origin and the region that holds all but the far strays.
  Placement(const CloudView& cloud, const Labels& labels);

  /// A direction of the input along the room's axes, at its own length.
  Xyz turn(const Xyz& v) const {
    const auto along = [&](const Xyz& axis) { return axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2]; };
    return {along(frame_.axes[0]), along(frame_.axes[1]), along(frame_.axes[2])};
  }

  /// A point of the input, in metres from the origin along the room's axes.
  Xyz move(const Xyz& p) const {
    return turn(
        {(p[0] - origin_[0]) * metres_, (p[1] - origin_[1]) * metres_, (p[2] - origin_[2]) * metres_});
  }

  /// Fills in the places of `places.point`.
  void place(const CloudView& cloud, Places& places) const {
    if (cloud.precision == Precision::kFloat64) {
      load_offsets<double>(cloud, places);
    } else {
      load_offsets<float>(cloud, places);
    }
    const auto to_room = to_room_;
    const Bounds region = region_;
    auto& [x, y, z] = places.along;
    for (std::size_t i = 0; i < places.count; ++i) {
      Place p;
      u32 placed = 1;
      for (std::size_t k = 0; k < 3; ++k) {
        p[k] = to_room[k][0] * x[i] + to_room[k][1] * y[i] + to_room[k][2] * z[i];
        placed &=
            static_cast<u32>(p[k] >= region.axes[k].low) & static_cast<u32>(p[k] <= region.axes[k].high);
      }
      places.placed[i] = placed;
      for (std::size_t k = 0; k < 3; ++k) places.along[k][i] = placed != 0 ? p[k] : 0;
    }
  }

  /// Holds every place.
  const Bounds& region() const { return region_; }

  /// The z of an elevation, which is dot(up, p) in the input's unit.
  double height_of(double elevation) const { return (elevation - turn(origin_)[2]) * metres_; }

  /// The longest side of the box around the bulk of the points.
  double span_m() const { return span_m_; }

 private:
  template <class T>
  void load_offsets(const CloudView& cloud, Places& places) const {
    const auto* const records = static_cast<const std::byte*>(cloud.xyz);
    const Xyz origin = origin_;
    for (std::size_t i = 0; i < places.count; ++i) {
      for (std::size_t k = 0; k < 3; ++k) {
        T value;
        std::memcpy(&value, records + places.point[i] * cloud.xyz_stride + k * sizeof value, sizeof value);
        places.along[k][i] = static_cast<float>(value - origin[k]);
      }
    }
  }

  Frame frame_;
  double metres_;  ///< in the input's unit
  Xyz origin_{};
  std::array<Place, 3> to_room_{};  ///< the room's axes, times `metres_`
  Bounds region_;
  double span_m_ = 0;
};

}  // namespace roomcut::view
