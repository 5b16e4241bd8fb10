// The boundary scores ask for the nearest points at any distance, which the engine's grids do not give. So
// this builds a tree of boxes along a curve, and a leaf's points search it together, one in each lane of a
// vector.
#include "host/eval/nearest.hpp"

#include <algorithm>
#include <bit>

#include "host/cpu/curve.hpp"
#include "host/eval/positions.hpp"
#include "kernels/shapes/space.hpp"

namespace roomcut::eval {
namespace {

using shapes::Extent;

constexpr u32 kLanes = 16;

struct Node {
  Extent box;
  u32 begin, end;  ///< among the points
  u32 parent;
  u32 children;  ///< the first of two; 0 for a leaf
};

class Tree {
 public:
  Tree(const CloudView& cloud, Buffer<u32> points, on_cpu::Device& device)
      : cloud_(cloud), points_(std::move(points)) {
    const auto count = static_cast<u32>(points_.size());
    const Buffer<u64> keys = sort_along_curve(device);
    nodes_.reserve(count / 4);
    nodes_.push_back({{}, 0, count, 0, 0});
    split(0, keys);
    device.for_each(static_cast<u32>(leaves_.size()), [&](u32 leaf) {
      Node& node = nodes_[leaves_[leaf]];
      node.box = box_of(node.begin, node.end);
    });
    for (std::size_t n = nodes_.size() - 1; n > 0; --n) {
      Extent& box = nodes_[nodes_[n].parent].box;
      box.add(nodes_[n].box.low);
      box.add(nodes_[n].box.high);
    }
  }

  const std::vector<u32>& leaves() const { return leaves_; }
  const Node& node(u32 n) const { return nodes_[n]; }
  u32 point(u32 i) const { return points_[i]; }
  Vec3d position(u32 i) const { return position_of(cloud_, points_[i]); }

 private:
  Extent box_of(u32 begin, u32 end) const {
    Extent box;
    for (u32 i = begin; i < end; ++i) box.add(position(i));
    return box;
  }

  Buffer<u64> sort_along_curve(on_cpu::Device& device) {
    // Cells that hold a few points of a surface are fine enough, and each 8 bits cost the sort a pass.
    const auto count = static_cast<u32>(points_.size());
    const u32 bits = std::min<u32>(kCurveBits, std::bit_width(count) / 2 + 3);
    const Extent box = box_of(0, count);
    const double cells = ((1 << bits) - 1) / std::max({box.size().x, box.size().y, box.size().z, 1e-300});
    Buffer<u64> keys(count);
    device.for_each(count, [&](u32 i) {
      const auto cell = ((position(i) - box.low) * cells).as<i32>();
      keys[i] = curve_key(cell.x, cell.y, cell.z);
    });
    device.sort_pairs({keys.data(), count}, {points_.data(), count}, 3 * bits);
    return keys;
  }

  /// Where the curve cannot tell the points apart, as beside a far stray.
  u32 part_at_median(u32 begin, u32 end) {
    const Vec3d size = box_of(begin, end).size();
    const Vec3d axis = size.x >= std::max(size.y, size.z) ? Vec3d{1, 0, 0}
                       : size.y >= size.z                 ? Vec3d{0, 1, 0}
                                                          : Vec3d{0, 0, 1};
    const u32 middle = begin + (end - begin) / 2;
    std::ranges::nth_element(points_.data() + begin, points_.data() + middle, points_.data() + end, {},
                             [&](u32 point) { return dot(axis, position_of(cloud_, point)); });
    return middle;
  }

  void split(u32 n, const Buffer<u64>& keys) {
    const u32 begin = nodes_[n].begin, end = nodes_[n].end;
    if (end - begin <= kLanes) return leaves_.push_back(n);
    const u64 bit = std::bit_floor(keys[begin] ^ keys[end - 1]);
    const auto is_low = [bit](u64 key) { return (key & bit) == 0; };
    const u32 middle =
        bit == 0 ? part_at_median(begin, end)
                 : std::partition_point(keys.begin() + begin, keys.begin() + end, is_low) - keys.begin();
    const u32 children = nodes_[n].children = nodes_.size();
    nodes_.push_back({{}, begin, middle, n, 0});
    nodes_.push_back({{}, middle, end, n, 0});
    split(children, keys);
    split(children + 1, keys);
  }

  const CloudView& cloud_;
  Buffer<u32> points_;
  std::vector<Node> nodes_;  ///< each behind its parent
  std::vector<u32> leaves_;
};

/// Places are floats from the leaf's middle, so they are as fine anywhere.
class Search {
 public:
  Search(const Tree& tree, u32 leaf) : tree_(tree), leaf_(leaf), origin_(tree.node(leaf).box.middle()) {
    const Node& node = tree.node(leaf);
    for (u32 lane = 0; lane < kLanes; ++lane) {
      // Spare lanes repeat the last point.
      own_[lane] = std::min(node.begin + lane, node.end - 1);
      const Vec3 place = placed(tree.position(own_[lane]));
      x_[lane] = place.x;
      y_[lane] = place.y;
      z_[lane] = place.z;
    }
    for (auto& lanes : squares_) lanes.fill(INFINITY);
    nearest_.fill(own_);
  }

  void run() {
    offer(tree_.node(leaf_));
    for (u32 n = leaf_; n != 0; n = tree_.node(n).parent) descend(n % 2 == 1 ? n + 1 : n - 1);
  }

  void list(std::span<Neighbours> lists) const {
    const Node& node = tree_.node(leaf_);
    for (u32 i = node.begin; i < node.end; ++i) {
      for (std::size_t k = 0; k < kNeighbours; ++k)
        lists[tree_.point(i)][k] = tree_.point(nearest_[k][i - node.begin]);
    }
  }

 private:
  template <class T>
  using Lanes = std::array<T, kLanes>;
  // A level for each bit of a key, and for each halving where keys are equal.
  static constexpr std::size_t kMostDepth = 3 * kCurveBits + 32;

  Vec3 placed(Vec3d position) const { return (position - origin_).as<float>(); }

  bool reaches(const Extent& box) const {
    const Vec3 low = placed(box.low), high = placed(box.high);
    const auto gap = [](float from, float to, float at) {
      return squared(greatest(greatest(from - at, at - to), 0.0F));
    };
    u32 any = 0;
#pragma omp simd reduction(| : any)
    for (u32 lane = 0; lane < kLanes; ++lane) {
      const float square =
          gap(low.x, high.x, x_[lane]) + gap(low.y, high.y, y_[lane]) + gap(low.z, high.z, z_[lane]);
      any |= square < squares_.back()[lane] ? 1 : 0;
    }
    return any != 0;
  }

  void descend(u32 top) {
    std::array<u32, kMostDepth + 1> waiting;
    waiting[0] = top;
    for (std::size_t count = 1; count > 0;) {
      const Node& node = tree_.node(waiting[--count]);
      if (!reaches(node.box)) continue;
      if (node.children == 0) {
        offer(node);
        continue;
      }
      const auto distance = [&](u32 n) {
        const Vec3d way = tree_.node(n).box.middle() - origin_;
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
    std::array<Lanes<float>, kLanes> offers;
    Lanes<u32> offered;
    u32 count = 0;
    for (u32 i = leaf.begin; i < leaf.end; ++i) {
      const Vec3 place = placed(tree_.position(i));
      u32 any = 0;
#pragma omp simd reduction(| : any)
      for (u32 lane = 0; lane < kLanes; ++lane) {
        const float square =
            squared(place.x - x_[lane]) + squared(place.y - y_[lane]) + squared(place.z - z_[lane]);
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

  alignas(32) Lanes<float> x_, y_, z_;
  Lanes<u32> own_;
  std::array<Lanes<float>, kNeighbours> squares_;  ///< rising
  std::array<Lanes<u32>, kNeighbours> nearest_;
  const Tree& tree_;
  u32 leaf_;
  Vec3d origin_;
};

}  // namespace

void list_nearest(const CloudView& cloud, Buffer<u32> points, std::span<Neighbours> lists,
                  on_cpu::Device& device) {
  if (points.empty()) return;
  const Tree tree(cloud, std::move(points), device);
  device.for_each(static_cast<u32>(tree.leaves().size()), [&](u32 leaf) {
    Search search(tree, tree.leaves()[leaf]);
    search.run();
    search.list(lists);
  });
}

}  // namespace roomcut::eval
