// What only the C++ API shows. tests/cli/test_eval.py checks each score.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "host/eval/boxes.hpp"
#include "host/eval/nearest.hpp"

namespace roomcut {
namespace {

using Ids = std::vector<std::int64_t>;

LabelView view_of(const Ids& ids, std::size_t width = 0) { return {ids, width, {}, {}}; }

OrientedBox turned_box(Xyz centre, Xyz size, double yaw, double tilt) {
  const auto [c, s, ct, st] = std::array{std::cos(yaw), std::sin(yaw), std::cos(tilt), std::sin(tilt)};
  return {centre, {{{c, s, 0}, {-s * ct, c * ct, st}, {s * st, -c * st, ct}}}, size};
}

bool holds(const OrientedBox& box, const Xyz& point) {
  for (int k = 0; k < 3; ++k) {
    double along = 0;
    for (int j = 0; j < 3; ++j) along += (point[j] - box.centre[j]) * box.axes[k][j];
    if (std::abs(along) > box.size[k] / 2) return false;
  }
  return true;
}

TEST(BoxIou, AgreesWithCountingRandomPoints) {
  std::mt19937 engine(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(engine);
  };
  const auto three = [&](double low, double high) {
    return Xyz{between(low, high), between(low, high), between(low, high)};
  };
  for (int round = 0; round < 10; ++round) {
    const auto box = [&] {
      return turned_box(three(-0.1, 0.1), three(0.6, 1), between(0, 6), between(0, 6));
    };
    const OrientedBox a = box();
    const OrientedBox b = box();
    double both = 0;
    double either = 0;
    for (int i = 0; i < 50'000; ++i) {
      const Xyz point = three(-1, 1);
      both += holds(a, point) && holds(b, point);
      either += holds(a, point) || holds(b, point);
    }
    EXPECT_NEAR(eval::box_iou(a, b), both / either, 0.025);
  }
}

TEST(BoxIou, IsRightWhereFacesCoincideAndFarFromTheOrigin) {
  const auto at = [](double along, double height) {
    return turned_box({691'000 + (along * std::cos(0.4)), 5'334'000 + (along * std::sin(0.4)), 0},
                      {2, 1, height}, 0.4, 0);
  };
  EXPECT_NEAR(eval::box_iou(at(0, 1), at(0, 1)), 1, 1e-6);
  EXPECT_NEAR(eval::box_iou(at(0, 1), at(1, 1)), 1. / 3, 1e-6);
  EXPECT_NEAR(eval::box_iou(at(0, 1), at(2, 1)), 0, 1e-6);
  EXPECT_NEAR(eval::box_iou(at(0, 0), at(1, 0)), 1. / 3, 1e-4);
}

TEST(Evaluation, PoolsCountsAndNotScores) {
  Evaluation first;
  Evaluation second;
  first.add(Level::kPart, view_of({1, 2, 3}), view_of({4, 5, 6}));
  second.add(Level::kPart, view_of({1, 2}), view_of({1, 1}));
  first.add(second);
  EXPECT_EQ(first.scores().front().name, "part.f1_50");
  EXPECT_DOUBLE_EQ(first.scores().front().value, 200. * 3 / (5 + 4));
}

TEST(Evaluation, AWrongCallAddsNothing) {
  const Ids three{0, 255, 7};
  const std::vector<float> one_point(3);
  const CloudView cloud(one_point);
  SceneGraph loose;
  loose.edges.emplace_back();
  Evaluation evaluation;
  EXPECT_THROW(evaluation.add(Level::kObject, view_of(three), view_of({1})), std::invalid_argument);
  EXPECT_THROW(evaluation.add(Level::kObject, view_of(three, 2), view_of(three, 2)), std::invalid_argument);
  EXPECT_THROW(evaluation.add(Level::kObject, view_of(three), view_of(three), &cloud), std::invalid_argument);
  EXPECT_THROW(evaluation.add(Level::kFloorMask, view_of(three), view_of(three)), std::invalid_argument);
  EXPECT_THROW(evaluation.add_superpoints(Level::kStructure, view_of(three), view_of(three)),
               std::invalid_argument);
  EXPECT_THROW(evaluation.add(loose, loose), std::invalid_argument);
  EXPECT_TRUE(evaluation.scores().empty());
}

std::map<u32, eval::Neighbourhood> by_point(const eval::Neighbourhoods& pieces) {
  std::map<u32, eval::Neighbourhood> found;
  for (const auto& piece : pieces) {
    for (const eval::Neighbourhood& one : piece) found[one.point] = one;
  }
  return found;
}

TEST(Nearest, MissNoBorderBetweenLargeSegmentsEvenWhereDistancesTie) {
  constexpr u32 kSide = 60, kSize = kSide * kSide;
  for (const float jitter : {0.0F, 2.0F}) {
    std::minstd_rand random(1);
    std::vector<float> xyz;
    Buffer<u32> points, rings, stripes;
    for (u32 i = 0; i < kSize; ++i) {
      const auto [y, x] = std::div(static_cast<int>(i), static_cast<int>(kSide));
      for (const int along : {x, y, 0})
        xyz.push_back(along + (jitter * std::generate_canonical<float, 24>(random)));
      points.push_back(i);
      rings.push_back(((x * x) + (y * y)) / 2000);
      stripes.push_back(i % 997 == 0 ? 9 : x / 25);
    }
    on_cpu::Device device(2);
    const auto borders = [&](const std::vector<const u32*>& labellings) {
      return by_point(eval::find_borders(CloudView(xyz), points, labellings, device));
    };
    auto wanted = borders({points.data()});
    std::erase_if(wanted, [&](const auto& entry) {
      return !entry.second.differs_in(rings.data()) && !entry.second.differs_in(stripes.data());
    });
    const auto found = borders({rings.data(), stripes.data()});
    ASSERT_EQ(found.size(), wanted.size());
    EXPECT_LT(found.size(), kSize / 4);
    for (const auto& [point, one] : wanted) ASSERT_EQ(found.at(point).others, one.others);
  }
}

TEST(Nearest, AreThoseOfAFullSearchOnMapCoordinatesWithCopiesAndStrays) {
  // A higher power crowds the points into a corner.
  for (const auto& [size, stray_m, power] :
       {std::tuple(1U, 0.0, 4), {4, 0, 4}, {17, 0, 4}, {600, 0, 4}, {600, 1e12, 4}, {1500, 0, 1}}) {
    std::minstd_rand random(size);
    std::vector<double> xyz(std::size_t{3} * size);
    for (std::size_t k = 0; k < xyz.size(); ++k)
      xyz[k] = k >= 60 && k % 30 < 3 ? xyz[k - 30]
                                     : 5e6 + std::pow(std::generate_canonical<double, 53>(random), power);
    xyz[0] += stray_m;
    Buffer<u32> points(size);
    std::iota(points.begin(), points.end(), 0);
    on_cpu::Device device(2);
    const auto lists = by_point(
        eval::find_borders(CloudView(xyz), points, std::array{std::as_const(points).data()}, device));
    ASSERT_EQ(lists.size(), size == 1 ? 0 : size);

    for (std::size_t i = 0; i < lists.size(); ++i) {
      const auto distance = [&](std::size_t j) {
        return j == i ? 1e99
                      : std::hypot(xyz[3 * i] - xyz[3 * j], xyz[3 * i + 1] - xyz[3 * j + 1],
                                   xyz[3 * i + 2] - xyz[3 * j + 2]);
      };
      std::vector<double> all(size + eval::kNeighbours, distance(i));
      std::ranges::transform(points, all.begin(), distance);
      std::partial_sort(all.begin(), all.begin() + eval::kNeighbours, all.end());
      for (std::size_t k = 0; k < eval::kNeighbours; ++k)
        ASSERT_NEAR(distance(lists.at(i).others[k]), all[k], 1e-4 * all[k])
            << size << " points, of which " << i;
    }
  }
}

}  // namespace
}  // namespace roomcut
