// The points of one leaf look for their nearest others together, one in each lane of a vector. gcc
// vectorises a loop over the lanes only if it has not unrolled it first.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "host/eval/nearest.hpp"
#include "host/eval/point_tree.hpp"

namespace roomcut::eval {

/// The square of the way from a place to a box. It never exceeds that to a point in the box.
inline float square_gap(Vec3 at, Vec3 low, Vec3 high) {
  const auto along = [](float value, float from, float to) {
    return squared(value - least(greatest(value, from), to));
  };
  return along(at.x, low.x, high.x) + along(at.y, low.y, high.y) + along(at.z, low.z, high.z);
}

/// A point of the tree, placed from a search's origin.
struct Candidate {
  Vec3 place;
  u32 i;
};

class LeafSearch {
 public:
  using Node = PointTree::Node;

  /// `origin` must be near enough for floats to tell the leaf's points apart.
  LeafSearch(const PointTree& tree, u32 leaf, Vec3d origin)
      : tree_(tree), leaf_(leaf), size_(node(leaf).end - node(leaf).begin), origin_(origin) {
    const PointTree::Places places = tree.places(node(leaf).begin, origin);
    const u32 last = size_ - 1, begin = node(leaf).begin;
    const Vec3 spare{places.x[last], places.y[last], places.z[last]};
#pragma GCC unroll 1
    for (u32 lane = 0; lane < kLanes; ++lane) {
      own_[lane] = begin + least(lane, last);
      at_.x[lane] = lane < last ? places.x[lane] : spare.x;
      at_.y[lane] = lane < last ? places.y[lane] : spare.y;
      at_.z[lane] = lane < last ? places.z[lane] : spare.z;
    }
    for (auto& lanes : squares_) lanes.fill(kUnfound);
    nearest_.fill(own_);
  }

  /// None may be offered twice.
  void offer(std::span<const Candidate> candidates) {
    for (u32 first = 0; first < size_; first += kVector) offer(candidates, first);
  }

  /// Offers all that can be near, in place of any other offer.
  void walk_tree() {
    offer(node(leaf_));
    for (u32 n = leaf_; n != 0; n = node(n).parent) descend(PointTree::sibling(n));
  }

  /// Whether each point has enough others among these, within the root of `square`.
  bool has_enough_within(std::span<const Candidate> candidates, float square) const {
    Lanes<u32> counts{};
    for (const Candidate& other : candidates) {
#pragma GCC unroll 1
      for (u32 lane = 0; lane < kLanes; ++lane)
        counts[lane] += square_to(other.place, lane) <= square ? 1 : 0;
    }
    return std::ranges::min(counts) > kNeighbours;
  }

  /// The square of the longest way from a point to the last of its nearest so far.
  float reach() const { return std::bit_cast<float>(std::ranges::max(squares_.back())); }

  /// About the geometric mean of those squares, as a float's bits are about its logarithm.
  float usual_reach() const {
    u32 mean = 0;
    for (const u32 bits : squares_.back()) mean += bits / kLanes;
    return std::bit_cast<float>(mean);
  }

  /// Writes the points that have a neighbour of another label, and returns their end.
  Neighbourhood* list(Labellings labellings, Neighbourhood* out) const {
    for (u32 lane = 0; lane < size_; ++lane) {
      out->point = tree_.point(own_[lane]);
      for (std::size_t k = 0; k < kNeighbours; ++k) out->others[k] = tree_.point(nearest_[k][lane]);
      u32 differs = 0;
      for (const u32* const labels : labellings) differs |= static_cast<u32>(out->differs_in(labels));
      out += differs;
    }
    return out;
  }

 private:
  template <class T>
  using Lanes = PointTree::Lanes<T>;
  static constexpr u32 kLanes = PointTree::kLanes;
  /// The lanes whose lists fit the registers.
  static constexpr u32 kVector = 8;
  static constexpr i32 kUnfound = std::bit_cast<i32>(INFINITY);

  const Node& node(u32 n) const { return tree_.nodes()[n]; }

  float square_to(Vec3 place, std::size_t lane) const {
    return squared(place.x - at_.x[lane]) + squared(place.y - at_.y[lane]) + squared(place.z - at_.z[lane]);
  }

  void offer(std::span<const Candidate> candidates, std::size_t first) {
    std::array<std::array<i32, kVector>, kNeighbours> squares;
    std::array<std::array<u32, kVector>, kNeighbours> nearest;
    for (std::size_t k = 0; k < kNeighbours; ++k) {
      std::memcpy(&squares[k], &squares_[k][first], sizeof squares[k]);
      std::memcpy(&nearest[k], &nearest_[k][first], sizeof nearest[k]);
    }
    for (const Candidate& candidate : candidates) {
      const auto [x, y, z] = candidate.place;
      const u32 i = candidate.i;
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kVector; ++lane) {
        i32 square = std::bit_cast<i32>(square_to({x, y, z}, first + lane));
        square = own_[first + lane] == i ? kUnfound : square;
        u32 other = i;
#pragma GCC unroll 5
        for (std::size_t k = 0; k < kNeighbours; ++k) {
          const i32 held = squares[k][lane];
          const u32 swap = (other ^ nearest[k][lane]) & (square < held ? ~0U : 0U);
          nearest[k][lane] ^= swap;
          other ^= swap;
          squares[k][lane] = least(held, square);
          square = greatest(square, held);
        }
      }
    }
    for (std::size_t k = 0; k < kNeighbours; ++k) {
      std::memcpy(&squares_[k][first], &squares[k], sizeof squares[k]);
      std::memcpy(&nearest_[k][first], &nearest[k], sizeof nearest[k]);
    }
    // Spare lanes repeat the last point, also where they are not searched.
    if (size_ <= kVector) std::fill_n(&squares_.back()[kVector], kVector, squares.back().back());
  }

  void offer(const Node& leaf) {
    const PointTree::Places places = tree_.places(leaf.begin, origin_);
    Lanes<Candidate> candidates;
    for (u32 lane = 0; lane < kLanes; ++lane)
      candidates[lane] = {{places.x[lane], places.y[lane], places.z[lane]}, leaf.begin + lane};
    offer(std::span(candidates).first(leaf.end - leaf.begin));
  }

  bool reaches(const shapes::Extent& box) const {
    const Vec3 low = (box.low - origin_).as<float>(), high = (box.high - origin_).as<float>();
    u32 any = 0;
#pragma GCC unroll 1
    for (u32 lane = 0; lane < kLanes; ++lane) {
      const float square = square_gap({at_.x[lane], at_.y[lane], at_.z[lane]}, low, high);
      any |= std::bit_cast<i32>(square) < squares_.back()[lane] ? 1 : 0;
    }
    return any != 0;
  }

  void descend(u32 top) {
    std::array<u32, PointTree::kMostDepth + 1> waiting;
    waiting[0] = top;
    for (std::size_t count = 1; count > 0;) {
      const Node& next = node(waiting[--count]);
      if (!reaches(next.box)) continue;
      if (next.children == 0) {
        offer(next);
        continue;
      }
      const auto distance = [&](u32 n) {
        const Vec3d way = node(n).box.middle() - origin_;
        return dot(way, way);
      };
      const u32 farther = distance(next.children) < distance(next.children + 1) ? 1 : 0;
      waiting[count++] = next.children + farther;
      waiting[count++] = next.children + 1 - farther;
    }
  }

  PointTree::Places at_;
  Lanes<u32> own_;
  std::array<Lanes<i32>, kNeighbours> squares_;  ///< rising; the bits of floats, which sort as those do
  std::array<Lanes<u32>, kNeighbours> nearest_;
  const PointTree& tree_;
  u32 leaf_, size_;
  Vec3d origin_;
};

}  // namespace roomcut::eval
