#include "host/frame/sketching.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace roomcut {
namespace {

constexpr u32 kFirstSample = 32'000;
constexpr u32 kLargestSample = 4'000'000;
constexpr double kSampleGrowth = 6;
constexpr double kLeastGrowth = 1.7;
constexpr std::size_t kLeastPoints = 500;
// Few voxels of a surface then stay empty.
constexpr double kPointsPerVoxel = 4;
constexpr int kResizings = 3;
// A sketch shows the rooms of a building once this much of it is flat, and it is this many voxels thick.
constexpr double kLeastFlatShare = 0.3;
constexpr double kLeastVoxelsAcross = 14;

constexpr std::size_t kBoxSample = 1000;
constexpr std::size_t kCentresTried = 16;
constexpr std::size_t kClusterSample = 200;
constexpr double kClusterGrowth = 2.5;
constexpr std::size_t kFewInARing = 15;

/// Within 55 degrees of +Z, each way.
bool is_before_camera(Vec3d p) { return std::abs(p.x) < 1.43 * p.z && std::abs(p.y) < 1.43 * p.z; }

/// Drops what lies far from the densest cluster of the points, which may be as little as a third of them.
void drop_strays(Buffer<Vec3d>& points) {
  Vec3d centre{};
  double radius = HUGE_VAL;
  for (std::size_t guess = 0; guess < points.size(); guess += points.size() / kCentresTried + 1) {
    std::vector<double> squares;
    for (std::size_t i = 0; i < points.size(); i += points.size() / kClusterSample + 1) {
      const Vec3d offset = points[i] - points[guess];
      if (dot(offset, offset) > 0) squares.push_back(dot(offset, offset));
    }
    if (squares.empty()) continue;
    const auto third = squares.begin() + std::ssize(squares) * 3 / 10;
    std::ranges::nth_element(squares, third);
    if (std::sqrt(*third) >= radius) continue;
    radius = std::sqrt(*third);
    centre = points[guess];
  }
  // A tripod or the ceiling over it may hold that third, so the scan goes on until a ring is about empty.
  const auto count_within = [&](double bound) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < points.size(); i += points.size() / kBoxSample + 1)
      count += within(points[i] - centre, bound) ? 1 : 0;
    return count;
  };
  radius *= kClusterGrowth;
  while (count_within(kClusterGrowth * radius) > count_within(radius) + kFewInARing) radius *= kClusterGrowth;
  std::erase_if(points, [&](Vec3d p) { return !within(p - centre, kClusterGrowth * radius); });
}

/// A median of some of the points, and about the size of their box, without strays.
std::pair<Vec3d, Vec3d> middle_and_box(const Buffer<Vec3d>& points) {
  Vec3d middle{};
  Vec3d box{};
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    std::vector<double> values;
    for (std::size_t i = 0; i < points.size(); i += points.size() / kBoxSample + 1)
      values.push_back(points[i].*axis);
    std::ranges::sort(values);
    middle.*axis = values[values.size() / 2];
    box.*axis = values[values.size() * 9 / 10] - values[values.size() / 10];
  }
  return {middle, box * 1.15};
}

}  // namespace

Sketcher::Sketcher(Backend& holder, Backend& cpu, const CloudView& cloud)
    : holder_(holder),
      cpu_(cpu),
      cloud_(cloud),
      most_(static_cast<u32>(least<std::size_t>(cloud.size, kLargestSample))) {
  for (double growth = draw(kFirstSample); growth > 1 && 2 * count_ < most_;) growth = draw(growth * count_);
}

bool Sketcher::refine(double voxel) {
  const double count = least<double>(count_ * (first_.voxel / voxel) * (first_.voxel / voxel), most_);
  if (count < kLeastGrowth * count_) return false;
  draw(count);
  return true;
}

Sketch Sketcher::another(double factor) const {
  Sketch sketch = first_;
  sketch.voxel = static_cast<float>(first_.voxel * factor);
  sketch.surfels = surfels(sketch.voxel);
  std::erase_if(sketch.surfels, std::mem_fn(&Surfel::lone));
  return sketch;
}

double Sketcher::draw(double count) {
  count_ = static_cast<u32>(least<double>(count, most_));
  first_ = {};
  points_ = holder_.sample(cloud_, count_);
  // Scanners write a missing return as (0, 0, 0).
  std::erase_if(points_, [](Vec3d p) { return !within(p, Placement::kFarthestM) || dot(p, p) == 0; });
  if (points_.empty()) return kSampleGrowth;
  drop_strays(points_);
  const auto [middle, box] = middle_and_box(points_);
  first_ = {.middle = middle,
            .size = std::max({box.x, box.y, box.z}),
            .from_camera = std::ranges::all_of(points_, is_before_camera)};
  const double wanted = static_cast<double>(points_.size()) / kPointsPerVoxel;
  double voxel = std::sqrt(2 * (box.x * box.y + box.y * box.z + box.z * box.x) / wanted);
  if (points_.size() < kLeastPoints || voxel < 1 / Placement::kFarthestM) return kSampleGrowth;

  for (Vec3d& point : points_) point = point - middle;
  auto& found = first_.surfels = surfels(voxel);
  // The box tells little of the area where there are many rooms, or few walls.
  for (int resized = 0; resized < kResizings; ++resized) {
    const double excess = static_cast<double>(found.size()) / wanted;
    if (excess > 0.4 && excess < 1.7) break;
    voxel *= excess > 1 ? std::sqrt(excess) * 1.15 : greatest(std::sqrt(excess), 0.1);
    found = surfels(voxel);
  }
  const double valid = static_cast<double>(cloud_.size) * static_cast<double>(points_.size()) / count_;
  first_.voxel = static_cast<float>(voxel);
  first_.spacing = static_cast<float>(voxel * std::sqrt(static_cast<double>(found.size()) / valid));
  std::erase_if(found, std::mem_fn(&Surfel::lone));
  const auto flat = static_cast<double>(std::ranges::count_if(found, &Surfel::flat));
  const double thickness = std::min({box.x, box.y, box.z});
  const bool sheet = thickness < voxel * std::sqrt(static_cast<double>(count_) / most_);  // in any sample
  if (flat <= kLeastFlatShare * static_cast<double>(found.size())) return kSampleGrowth;
  if (sheet || thickness > kLeastVoxelsAcross * voxel) return 1;
  const double finer = kLeastVoxelsAcross * voxel / thickness;
  return least(kLeastGrowth * finer * finer, kSampleGrowth);
}

std::vector<Surfel> Sketcher::surfels(double voxel) const {
  CloudView view;
  view.size = points_.size();
  view.xyz = points_.data();
  view.xyz_stride = sizeof(Vec3d);
  view.precision = Precision::kFloat64;
  return cpu_.surfels(view, voxel);
}

}  // namespace roomcut
