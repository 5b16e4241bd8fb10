#include "host/view/placement.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/view/position.hpp"

namespace roomcut::view {
namespace {

constexpr std::size_t kSurveyPoints = 10'000;
constexpr double kStrayShare = 0.02;  // of the points, at each end of each axis
constexpr double kMinGapM = 3;        // a smaller gap never makes a stray
constexpr double kMaxReachM = 1e5;    // a float resolves 1 cm there

/// Some valid points, and only labelled ones if there are any, since strays have no label.
std::vector<Xyz> survey(const CloudView& cloud, const Labels& labels) {
  std::vector<Xyz> labelled, others;
  const auto take = [&](std::size_t i) {
    if (const auto position = valid_position(cloud, i)) {
      (labels.object[i] != 0 ? labelled : others).push_back(*position);
    }
  };
  const std::size_t runs = std::min(cloud.size, kSurveyPoints);
  for (std::size_t run = 0; run < runs; ++run) take(even_share(cloud.size, runs, run));
  if (labelled.empty() && others.empty()) {
    for (std::size_t i = 0; i < cloud.size && labelled.size() + others.size() < runs; ++i) take(i);
  }
  return labelled.empty() ? others : labelled;
}

Xyz median(std::vector<Xyz> points) {
  Xyz result{};
  const auto middle = points.begin() + points.size() / 2;
  for (std::size_t k = 0; k < 3; ++k) {
    std::ranges::nth_element(points, middle, {}, [&](const Xyz& p) { return p[k]; });
    result[k] = (*middle)[k];
  }
  return result;
}

}  // namespace

Placement::Placement(const CloudView& cloud, const Labels& labels)
    : frame_(labels.frame), metres_(metres_in(labels.frame.unit)) {
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t j = 0; j < 3; ++j) to_room_[k][j] = static_cast<float>(frame_.axes[k][j] * metres_);
  }
  const auto points = survey(cloud, labels);
  if (points.empty()) return;
  origin_ = median(points);

  std::array<std::vector<double>, 3> axes;
  for (const Xyz& point : points) {
    const Xyz p = move(point);
    if (!std::ranges::all_of(p, [](double value) { return std::abs(value) <= kMaxReachM; })) continue;
    for (std::size_t k = 0; k < 3; ++k) axes[k].push_back(p[k]);
  }
  if (axes[0].empty()) return;
  const auto first = static_cast<std::size_t>(kStrayShare * axes[0].size());
  const std::size_t last = axes[0].size() - 1 - first;
  for (auto& values : axes) {
    // Only the two ends are walked.
    const auto low = values.begin() + first, high = values.begin() + last;
    std::nth_element(values.begin(), high, values.end());
    std::nth_element(values.begin(), low, high);
    std::sort(values.begin(), low);
    std::sort(high, values.end());
    span_m_ = std::max(span_m_, values[last] - values[first]);
  }

  // The region grows from the bulk up to a gap as long as the bulk, so it holds a single station's
  // sparse far walls.
  const double gap = std::max(span_m_, kMinGapM);
  for (std::size_t k = 0; k < 3; ++k) {
    const auto& values = axes[k];
    std::size_t low = first, high = last;
    while (low > 0 && values[low] - values[low - 1] <= gap) --low;
    while (high + 1 < values.size() && values[high + 1] - values[high] <= gap) ++high;
    region_.axes[k] = {static_cast<float>(values[low] - gap), static_cast<float>(values[high] + gap)};
  }
}

}  // namespace roomcut::view
