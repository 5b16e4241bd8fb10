#include "host/view/dots.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "host/cpu/curve.hpp"
#include "host/view/batches.hpp"
#include "kernels/core/device.hpp"

namespace roomcut::view {
namespace {

constexpr std::size_t kRunDots = 64;  // neighbours that share a radius
constexpr std::size_t kProbes = 5;    // in each run
// The sixth neighbour lies 1.4 spacings away, on a grid and among random points alike.
constexpr std::size_t kNeighbour = 6;
constexpr float kRadiusShare = 0.8F;     // of that distance
constexpr float kLoneRadiusM = 0.01F;    // where no object has enough dots to tell
constexpr float kSparseRadiusM = 0.07F;  // wider gaps stay open, unless most of the scan has them
constexpr float kSparseFactor = 2.5F;    // of the usual radius

/// By object, and then along a Morton curve through the region.
std::span<const u32> sort_along_curve(const CloudView& cloud, const Labels& labels,
                                      const Placement& placement, std::span<const u32> points,
                                      on_cpu::Arena& arena) {
  Device& device = arena.device();
  u32 any_object = 0;
  for (const u32 point : points) any_object |= labels.object[point];
  const u32 object_bits = std::bit_width(any_object);
  const u32 bits = std::min(kCurveBits, (64 - object_bits) / 3);
  const Bounds region = placement.region();
  const float steps_per_metre = ((1 << bits) - 1) / region.longest();
  u64* const keys = arena.make<u64>(points.size()).data();
  u32* const order = arena.make<u32>(points.size()).data();
  for_each_batch(
      device, cloud, placement, points.size(), [=](std::size_t i) { return points[i]; },
      [&](std::size_t first, const Places& places) {
        for (std::size_t i = 0; i < places.count; ++i) {
          const auto steps = [&](std::size_t k) {
            return static_cast<i32>((places.along[k][i] - region.axes[k].low) * steps_per_metre);
          };
          keys[first + i] = curve_key(steps(0), steps(1), steps(2));
        }
        for (std::size_t i = 0; i < places.count; ++i) {
          order[first + i] = places.point[i];
          keys[first + i] |= u64{static_cast<u32>(labels.object[places.point[i]])} << 3 * bits;
        }
      });
  device.sort_pairs({keys, points.size()}, {order, points.size()}, 3 * bits + object_bits);
  return {order, points.size()};
}

Buffer<Dot> gather(const CloudView& cloud, const Labels& labels, const Placement& placement,
                   std::span<const u32> points, Device& device) {
  Buffer<Dot> dots(points.size());
  for_each_batch(
      device, cloud, placement, points.size(), [=](std::size_t i) { return points[i]; },
      [&](std::size_t first, const Places& places) {
        const auto& [x, y, z] = places.along;
        for (std::size_t i = 0; i < places.count; ++i) {
          const std::size_t point = places.point[i];
          Dot& dot = dots[first + i];
          dot = {{x[i], y[i], z[i]},
                 0,
                 labels.part[point],
                 labels.object[point],
                 labels.structure[point],
                 {},
                 false,
                 0};
          if (cloud.rgb != nullptr) std::memcpy(dot.rgb.data(), cloud.rgb + point * cloud.rgb_stride, 3);
        }
      });
  const auto repeats = std::ranges::unique(
      dots, [](const Dot& a, const Dot& b) { return a.place == b.place && a.object == b.object; });
  dots.erase(repeats.begin(), repeats.end());
  return dots;
}

/// The value that `rank` others are below. Counting takes no branches, so it beats selection on so few.
template <std::size_t kSize>
float ranked(const std::array<float, kSize>& values, i32 rank) {
  std::array<i32, kSize> below{};
  for (const float other : values) {
#pragma omp simd
    for (std::size_t i = 0; i < kSize; ++i) below[i] += other < values[i] ? 1 : 0;
  }
  i32 found = 0;  // floats that are not negative sort as their bits do
  for (std::size_t i = 0; i < kSize; ++i)
    found = greatest(found, below[i] <= rank ? std::bit_cast<i32>(values[i]) : 0);
  return std::bit_cast<float>(found);
}

/// From the neighbours of a few dots within the run. The median passes over those at its rim.
float radius_of(std::span<const Dot> run) {
  std::array<std::array<float, kRunDots>, 3> along;
  for (std::size_t k = 0; k < 3; ++k) {
    along[k].fill(INFINITY);
    for (std::size_t i = 0; i < run.size(); ++i) along[k][i] = run[i].place[k];
  }
  std::array<float, kProbes> reaches{};
  for (std::size_t probe = 0; probe < kProbes; ++probe) {
    const auto [x, y, z] = run[(2 * probe + 1) * run.size() / (2 * kProbes)].place;
    std::array<float, kRunDots> squares;
    for (std::size_t i = 0; i < kRunDots; ++i)
      squares[i] = squared(along[0][i] - x) + squared(along[1][i] - y) + squared(along[2][i] - z);
    reaches[probe] = ranked(squares, kNeighbour);
  }
  return kRadiusShare * std::sqrt(ranked(reaches, kProbes / 2));
}

void set_radii(Buffer<Dot>& dots, Device& device) {
  std::vector<std::span<Dot>> runs;
  for_each_object(dots, [&](std::span<Dot> object) {
    const std::size_t count = (object.size() + kRunDots - 1) / kRunDots;
    for (std::size_t r = 0; r < count; ++r) {
      const std::size_t begin = r * object.size() / count;
      runs.push_back(object.subspan(begin, (r + 1) * object.size() / count - begin));
    }
  });
  const auto count = static_cast<u32>(runs.size());
  std::vector<float> radii(count);
  device.for_each(count, [&](u32 r) { radii[r] = runs[r].size() > kNeighbour ? radius_of(runs[r]) : 0; });

  std::vector<float> known = radii;
  std::erase(known, 0.0F);
  if (known.empty()) known.push_back(kLoneRadiusM);
  const auto middle = known.begin() + known.size() / 2;
  std::ranges::nth_element(known, middle);
  const float usual = *middle;
  const float widest = std::max(kSparseRadiusM, kSparseFactor * usual);
  device.for_each(count, [&](u32 r) {
    // Unlabelled dots are scattered, and would otherwise swell.
    const float radius = radii[r] == 0 ? usual : std::min(radii[r], runs[r][0].object == 0 ? usual : widest);
    for (Dot& dot : runs[r]) dot.radius_m = radius;
  });
}

}  // namespace

Buffer<Dot> make_dots(const CloudView& cloud, const Labels& labels, const Placement& placement,
                      std::span<const u32> points, Device& device) {
  on_cpu::Arena arena(device);
  auto dots =
      gather(cloud, labels, placement, sort_along_curve(cloud, labels, placement, points, arena), device);
  set_radii(dots, device);
  return dots;
}

}  // namespace roomcut::view
