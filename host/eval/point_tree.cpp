#include "host/eval/point_tree.hpp"

#include <algorithm>
#include <bit>

#include "host/view/position.hpp"

namespace roomcut::eval {
namespace {

using shapes::Extent;

Extent box_of(const CloudView& cloud, std::span<const u32> points) {
  Extent box;
  for (const u32 point : points) box.add(position_of(cloud, point));
  return box;
}

}  // namespace

PointTree::PointTree(const CloudView& cloud, Buffer<u32> points, on_cpu::Device& device)
    : arena_(device), points_(std::move(points)) {
  const auto count = static_cast<u32>(points_.size());
  {
    on_cpu::Arena scratch(device);  // whose memory the coordinates then take
    const auto keys = scratch.make<u64>(count);
    sort_along_curve(cloud, keys);
    nodes_.reserve(count / 4);
    nodes_.push_back({{}, 0, count, 0, 0});
    split(cloud, 0, keys.data());
  }
  cloud.precision == Precision::kFloat64 ? fill_leaves(cloud, doubles_) : fill_leaves(cloud, floats_);
  for (std::size_t n = nodes_.size() - 1; n > 0; --n) {
    Extent& box = nodes_[nodes_[n].parent].box;
    box.add(nodes_[n].box.low);
    box.add(nodes_[n].box.high);
  }
}

void PointTree::sort_along_curve(const CloudView& cloud, on_cpu::Span<u64> keys) {
  // Cells that hold a few points of a surface are fine enough, and the sort takes a pass for each byte.
  const u32 bytes = (3 * (std::bit_width(keys.count()) / 2) + 7) / 8;
  const u32 bits = std::clamp<u32>(8 * bytes / 3, 2, kCurveBits);
  const Extent box = box_of(cloud, points_);
  const double cells = ((1 << bits) - 1) / std::max({box.size().x, box.size().y, box.size().z, 1e-300});
  // In batches, so that the keys are made in vectors.
  constexpr u32 kBatch = 256;
  arena_.device().for_each_group(
      (keys.count() + kBatch - 1) / kBatch, [&](on_cpu::Group& /*group*/, u32 batch) {
        const u32 first = batch * kBatch, count = std::min(kBatch, keys.count() - first);
        std::array<i32, kBatch> x, y, z;
        for (u32 i = 0; i < count; ++i) {
          const auto cell = ((position_of(cloud, points_[first + i]) - box.low) * cells).as<i32>();
          x[i] = cell.x;
          y[i] = cell.y;
          z[i] = cell.z;
        }
        u64* const out = keys.data() + first;
        for (u32 i = 0; i < count; ++i) out[i] = curve_key(x[i], y[i], z[i]);
      });
  arena_.device().sort_pairs(keys, {points_.data(), points_.size()}, 3 * bits);
}

/// Where the curve cannot tell the points apart, as beside a far stray.
u32 PointTree::part_at_median(const CloudView& cloud, u32 begin, u32 end) {
  const auto run = std::span(points_).subspan(begin, end - begin);
  const Vec3d size = box_of(cloud, run).size();
  const Vec3d axis = size.x >= std::max(size.y, size.z) ? Vec3d{1, 0, 0}
                     : size.y >= size.z                 ? Vec3d{0, 1, 0}
                                                        : Vec3d{0, 0, 1};
  std::ranges::nth_element(run, run.begin() + run.size() / 2, {},
                           [&](u32 point) { return dot(axis, position_of(cloud, point)); });
  return begin + run.size() / 2;
}

void PointTree::split(const CloudView& cloud, u32 n, const u64* keys) {
  const u32 begin = nodes_[n].begin, end = nodes_[n].end;
  if (end - begin <= kLanes) return leaves_.push_back(n);
  const u64 bit = std::bit_floor(keys[begin] ^ keys[end - 1]);
  u32 middle = begin;
  if (bit == 0) {
    middle = part_at_median(cloud, begin, end);
  } else {
    // A binary search with no branch on the keys, since none could be predicted.
    for (u32 left = end - begin; left > 1; left -= left / 2)
      middle += (keys[middle + left / 2] & bit) == 0 ? left / 2 : 0;
    ++middle;
  }
  const u32 children = nodes_[n].children = nodes_.size();
  nodes_.push_back({{}, begin, middle, n, 0});
  nodes_.push_back({{}, middle, end, n, 0});
  split(cloud, children, keys);
  split(cloud, children + 1, keys);
}

template <class T>
void PointTree::fill_leaves(const CloudView& cloud, std::array<T*, 3>& axes) {
  const auto count = static_cast<u32>(points_.size());
  for (T*& axis : axes) {
    axis = arena_.make<T>(count + kLanes).data();
    std::fill_n(axis + count, kLanes, 0);
  }
  // Apart from the boxes, whose loops of uneven length would keep the cache misses from overlapping.
  arena_.device().for_each(count, [axes, cloud, points = points_.data()](u32 i) {
    const Triple<T> at = position_of(cloud, points[i]).as<T>();
    axes[0][i] = at.x;
    axes[1][i] = at.y;
    axes[2][i] = at.z;
  });
  arena_.device().for_each(static_cast<u32>(leaves_.size()), [&](u32 leaf) {
    Node& node = nodes_[leaves_[leaf]];
    Extent box;
    for (u32 i = node.begin; i < node.end; ++i) box.add({axes[0][i], axes[1][i], axes[2][i]});
    node.box = box;
  });
}

}  // namespace roomcut::eval
