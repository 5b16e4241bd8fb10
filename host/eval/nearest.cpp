// The boundary scores ask for the nearest points at any distance, which the engine's grids do not give. So a
// leaf's points search a tree together, one in each lane of a vector, and give up once it is clear that they
// will find only their own labels.
#include "host/eval/nearest.hpp"

#include <algorithm>
#include <bit>

#include "host/cpu/curve.hpp"
#include "host/eval/point_tree.hpp"

namespace roomcut::eval {
namespace {

using Node = PointTree::Node;
using Labellings = std::span<const u32* const>;
template <class T>
using Lanes = PointTree::Lanes<T>;
constexpr u32 kLanes = PointTree::kLanes;

/// A digest of the labels that all of a node's points have.
using Kind = u64;
constexpr Kind kMixed = 0;

Buffer<Kind> find_kinds(const PointTree& tree, Labellings labellings, on_cpu::Device& device) {
  const auto& nodes = tree.nodes();
  Buffer<Kind> kinds(nodes.size());
  device.for_each(static_cast<u32>(tree.leaves().size()), [&](u32 leaf) {
    const Node& node = nodes[tree.leaves()[leaf]];
    Lanes<u32> points;
    for (u32 lane = 0; lane < kLanes; ++lane)
      points[lane] = tree.point(least(node.begin + lane, node.end - 1));
    Kind kind = 0;
    u32 differing = 0;
    for (const u32* const labels : labellings) {
      for (const u32 point : points) differing |= labels[point] ^ labels[points[0]];
      kind = std::rotl((kind ^ labels[points[0]]) * 0x9e3779b97f4a7c15, 29);
    }
    kinds[tree.leaves()[leaf]] = differing != 0 ? kMixed : kind << 1 | 1;
  });
  for (std::size_t n = nodes.size(); n-- > 0;) {
    if (const u32 first = nodes[n].children; first != 0)
      kinds[n] = kinds[first] == kinds[first + 1] ? kinds[first] : kMixed;
  }
  return kinds;
}

class Search {
 public:
  Search(const PointTree& tree, const Kind* kinds, u32 leaf)
      : tree_(tree),
        nodes_(tree.nodes().data()),
        kinds_(kinds),
        leaf_(leaf),
        origin_(nodes_[leaf].box.middle()) {
    const Node& node = nodes_[leaf];
    const u32 last = node.end - node.begin - 1;
    const PointTree::Places places = tree.places(node, origin_);
    const Vec3 spare{places.x[last], places.y[last], places.z[last]};
#pragma omp simd
    for (u32 lane = 0; lane < kLanes; ++lane) {
      own_[lane] = node.begin + least(lane, last);
      at_.x[lane] = lane < last ? places.x[lane] : spare.x;
      at_.y[lane] = lane < last ? places.y[lane] : spare.y;
      at_.z[lane] = lane < last ? places.z[lane] : spare.z;
    }
    for (auto& lanes : squares_) lanes.fill(INFINITY);
    nearest_.fill(own_);
  }

  /// False if it gave up.
  bool run() {
    u32 n = leaf_;
    offer(nodes_[n]);
    for (; n != 0 && nodes_[n].end - nodes_[n].begin <= kNeighbours; n = nodes_[n].parent)
      descend(PointTree::sibling(n));
    if (kinds_[n] != kMixed && !reaches_other_kind(n)) return false;
    for (; n != 0; n = nodes_[n].parent) descend(PointTree::sibling(n));
    return true;
  }

  /// Returns the end of what it has written.
  Neighbourhood* list(Labellings labellings, Neighbourhood* out) const {
    for (u32 lane = 0; lane < nodes_[leaf_].end - nodes_[leaf_].begin; ++lane) {
      Neighbourhood found{tree_.point(own_[lane]), {}};
      for (std::size_t k = 0; k < kNeighbours; ++k) found.others[k] = tree_.point(nearest_[k][lane]);
      u32 differs = 0;
      for (const u32* const labels : labellings) differs |= static_cast<u32>(found.differs_in(labels));
      *out = found;
      out += differs;
    }
    return out;
  }

 private:
  // A level for each bit of a key, and for each halving where keys are equal.
  static constexpr std::size_t kMostDepth = 3 * kCurveBits + 32;
  using Stack = std::array<u32, kMostDepth + 1>;

  bool reaches(const shapes::Extent& box) const {
    const Vec3 low = (box.low - origin_).as<float>(), high = (box.high - origin_).as<float>();
    const auto gap = [](float from, float to, float at) {
      return squared(greatest(greatest(from - at, at - to), 0.0F));
    };
    u32 any = 0;
#pragma omp simd reduction(| : any)
    for (u32 lane = 0; lane < kLanes; ++lane) {
      const float square =
          gap(low.x, high.x, at_.x[lane]) + gap(low.y, high.y, at_.y[lane]) + gap(low.z, high.z, at_.z[lane]);
      any |= square < squares_.back()[lane] ? 1 : 0;
    }
    return any != 0;
  }

  /// Outside a node that has been searched.
  bool reaches_other_kind(u32 searched) const {
    const Kind own = kinds_[searched];
    for (u32 n = searched; n != 0; n = nodes_[n].parent) {
      Stack waiting;
      waiting[0] = PointTree::sibling(n);
      for (std::size_t count = 1; count > 0;) {
        const u32 next = waiting[--count];
        if (kinds_[next] == own || !reaches(nodes_[next].box)) continue;
        if (nodes_[next].children == 0) return true;
        waiting[count++] = nodes_[next].children;
        waiting[count++] = nodes_[next].children + 1;
      }
    }
    return false;
  }

  void descend(u32 top) {
    Stack waiting;
    waiting[0] = top;
    for (std::size_t count = 1; count > 0;) {
      const Node& node = nodes_[waiting[--count]];
      if (!reaches(node.box)) continue;
      if (node.children == 0) {
        offer(node);
        continue;
      }
      const auto distance = [&](u32 n) {
        const Vec3d way = nodes_[n].box.middle() - origin_;
        return dot(way, way);
      };
      const u32 farther = distance(node.children) < distance(node.children + 1) ? 1 : 0;
      waiting[count++] = node.children + farther;
      waiting[count++] = node.children + 1 - farther;
    }
  }

  void offer(const Node& leaf) {
    // Most points are too far for every lane, and sifting them out first spares a branch that nothing
    // predicts.
    const PointTree::Places places = tree_.places(leaf, origin_);
    std::array<Lanes<float>, kLanes> offers;
    Lanes<u32> offered;
    u32 count = 0;
    for (u32 i = leaf.begin; i < leaf.end; ++i) {
      const Vec3 place{places.x[i - leaf.begin], places.y[i - leaf.begin], places.z[i - leaf.begin]};
      u32 any = 0;
#pragma omp simd reduction(| : any)
      for (u32 lane = 0; lane < kLanes; ++lane) {
        const float square =
            squared(place.x - at_.x[lane]) + squared(place.y - at_.y[lane]) + squared(place.z - at_.z[lane]);
        offers[count][lane] = own_[lane] == i ? INFINITY : square;
        any |= square < squares_.back()[lane] ? 1 : 0;
      }
      offered[count] = i;
      count += any;
    }
    for (u32 c = 0; c < count; ++c) insert(offers[c], offered[c]);
  }

  void insert(const Lanes<float>& squares, u32 i) {
#pragma omp simd
    for (u32 lane = 0; lane < kLanes; ++lane) {
      float square = squares[lane];
      u32 other = i;
#pragma GCC unroll 5
      for (std::size_t k = 0; k < kNeighbours; ++k) {
        const float held = squares_[k][lane];
        const u32 swap = (other ^ nearest_[k][lane]) & (square < held ? ~0U : 0U);
        nearest_[k][lane] ^= swap;
        other ^= swap;
        squares_[k][lane] = least(held, square);
        square = greatest(square, held);
      }
    }
  }

  PointTree::Places at_;  ///< from the leaf's middle; spare lanes repeat its last point
  Lanes<u32> own_;
  std::array<Lanes<float>, kNeighbours> squares_;  ///< rising
  std::array<Lanes<u32>, kNeighbours> nearest_;
  const PointTree& tree_;
  const Node* nodes_;
  const Kind* kinds_;
  u32 leaf_;
  Vec3d origin_;
};

}  // namespace

Neighbourhoods find_borders(const CloudView& cloud, Buffer<u32> points, Labellings labellings,
                            on_cpu::Device& device) {
  constexpr std::size_t kPieceLeaves = 64;
  if (points.empty()) return {};
  const PointTree tree(cloud, std::move(points), device);
  const Buffer<Kind> kinds = find_kinds(tree, labellings, device);
  const std::size_t leaves = tree.leaves().size();
  Neighbourhoods borders((leaves + kPieceLeaves - 1) / kPieceLeaves);
  device.for_each_group(static_cast<u32>(borders.size()), [&](on_cpu::Group& /*group*/, u32 piece) {
    std::array<Neighbourhood, kPieceLeaves * kLanes> found;
    Neighbourhood* end = found.data();
    for (std::size_t i = piece * kPieceLeaves; i < std::min(leaves, (piece + 1) * kPieceLeaves); ++i) {
      Search search(tree, kinds.data(), tree.leaves()[i]);
      if (search.run()) end = search.list(labellings, end);
    }
    borders[piece].assign(found.data(), end);
  });
  return borders;
}

}  // namespace roomcut::eval
