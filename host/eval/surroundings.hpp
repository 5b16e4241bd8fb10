#pragma once

#include "host/eval/leaf_search.hpp"
#include "host/io/scalar.hpp"

namespace roomcut::eval {

/// The points in and around one node of the tree, for its leaves to sift.
class Surroundings {
 public:
  explicit Surroundings(const PointTree& tree) : tree_(tree) {}

  /// Takes all whose gap to the node's box has a square of at most `reach`. False if they are too many, or
  /// if the box is so long that floats from its middle would be coarse.
  bool gather(u32 node, float reach) {
    constexpr double kMostWays = 200;
    const auto& nodes = tree_.nodes();
    const shapes::Extent& box = nodes[node].box;
    const double way = std::sqrt(reach);
    if (!within(box.size(), kMostWays * way)) return false;
    origin_ = box.middle();
    count_ = 0;

    std::array<u32, PointTree::kMostDepth + 2> waiting;
    std::size_t count = 0;
    const auto visit = [&, wanted = box.grown({way, way, way})](u32 n) {
      const Vec3d under = wanted.low - nodes[n].box.high, over = nodes[n].box.low - wanted.high;
      const Vec3d apart{greatest(under.x, over.x), greatest(under.y, over.y), greatest(under.z, over.z)};
      waiting[count] = n;
      count += greatest(greatest(apart.x, apart.y), apart.z) <= 0 ? 1 : 0;
    };
    for (u32 n = node; n != 0; n = nodes[n].parent) visit(PointTree::sibling(n));
    // The deepest goes on top, so that no more wait than the tree has levels.
    std::reverse(waiting.begin(), waiting.begin() + count);
    const Vec3 low = placed(box.low), high = placed(box.high);
    take(nodes[node], low, high, reach);
    while (count > 0) {
      const Node& next = nodes[waiting[--count]];
      if (next.end - next.begin > kRunPoints) {
        visit(next.children);
        visit(next.children + 1);
      } else if (count_ + kRunPoints + kGroup <= kRoom) {
        take(next, low, high, reach);
      } else {
        return false;
      }
    }
    return true;
  }

  Vec3d origin() const { return origin_; }

  void measure_from(u32 leaf) {
    const shapes::Extent& box = tree_.nodes()[leaf].box;
    const Vec3 low = placed(box.low), high = placed(box.high);
    for (std::size_t c = 0, all = count_; c < all; ++c)
      gaps_[c] = square_gap({x_[c], y_[c], z_[c]}, low, high);
    std::fill_n(&gaps_[count_], kGroup, NAN);
  }

  /// Those whose gap to that leaf has a square over `from`, up to `to`. They last until the next call.
  std::span<const Candidate> ring(float from, float to) {
    const std::size_t groups = (count_ + kGroup - 1) / kGroup;
    std::array<u8, kRoom> inside;
    for (std::size_t c = 0; c < groups * kGroup; ++c)
      inside[c] = static_cast<u8>(gaps_[c] > from) & static_cast<u8>(gaps_[c] <= to);
    // Neighbours are listed together, so most groups have none.
    std::array<u32, kRoom / kGroup> firsts;
    std::size_t held = 0;
    for (u32 first = 0; first < groups * kGroup; first += kGroup) {
      firsts[held] = first;
      held += io::load<u64>(reinterpret_cast<const std::byte*>(&inside[first])) != 0 ? 1 : 0;
    }
    std::array<u32, kRoom> chosen;
    std::size_t count = 0;
    for (const u32 first : std::span(firsts).first(held)) {
      for (u32 k = 0; k < kGroup; ++k) {
        chosen[count] = first + k;
        count += inside[first + k];
      }
    }
    for (std::size_t k = 0; k < count; ++k)
      ring_[k] = {{x_[chosen[k]], y_[chosen[k]], z_[chosen[k]]}, i_[chosen[k]]};
    return std::span(ring_).first(count);
  }

  /// The node itself must have far fewer points.
  static constexpr u32 kRoom = 1024;

 private:
  using Node = PointTree::Node;
  /// So many points cost less to test than their nodes do.
  static constexpr u32 kRunPoints = 2 * PointTree::kLanes;
  static constexpr u32 kGroup = sizeof(u64);

  Vec3 placed(Vec3d at) const { return (at - origin_).as<float>(); }

  void take(const Node& node, Vec3 low, Vec3 high, float reach) {
    std::size_t count = count_;
    for (u32 first = node.begin; first < node.end; first += PointTree::kLanes) {
      const PointTree::Places places = tree_.places(first, origin_);
      const u32 size = node.end - first;
      PointTree::Lanes<u32> near;
#pragma GCC unroll 1
      for (u32 lane = 0; lane < PointTree::kLanes; ++lane) {
        const float gap = square_gap({places.x[lane], places.y[lane], places.z[lane]}, low, high);
        near[lane] = static_cast<u32>(lane < size) & static_cast<u32>(gap <= reach);
      }
      for (u32 lane = 0; lane < PointTree::kLanes; ++lane) {
        x_[count] = places.x[lane];
        y_[count] = places.y[lane];
        z_[count] = places.z[lane];
        i_[count] = first + lane;
        count += near[lane];
      }
    }
    count_ = count;
  }

  alignas(64) std::array<float, kRoom> x_, y_, z_, gaps_;
  std::array<u32, kRoom> i_;
  std::array<Candidate, kRoom> ring_;
  const PointTree& tree_;
  Vec3d origin_{};
  std::size_t count_ = 0;
};

}  // namespace roomcut::eval
