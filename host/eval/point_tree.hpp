#pragma once

#include <array>
#include <span>

#include "host/cpu/curve.hpp"
#include "kernels/core/device.hpp"
#include "kernels/shapes/space.hpp"
#include "roomcut/buffer.hpp"
#include "roomcut/cloud_view.hpp"

namespace roomcut::eval {

/// Boxes around ever shorter runs of points along a curve. It holds their coordinates in that order.
class PointTree {
 public:
  /// The most points in a leaf.
  static constexpr u32 kLanes = 16;
  /// A level for each bit of a key, and for each halving where keys are equal.
  static constexpr std::size_t kMostDepth = 3 * kCurveBits + 32;
  template <class T>
  using Lanes = std::array<T, kLanes>;

  struct Node {
    shapes::Extent box;
    u32 begin, end;  ///< among the points
    u32 parent;
    u32 children;  ///< the first of two; 0 for a leaf
  };

  struct Places {
    alignas(64) Lanes<float> x, y, z;
  };

  /// There must be a point.
  PointTree(const CloudView& cloud, Buffer<u32> points, on_cpu::Device& device);

  /// Each stands behind its parent.
  const Buffer<Node>& nodes() const { return nodes_; }
  const std::vector<u32>& leaves() const { return leaves_; }
  u32 point(u32 i) const { return points_[i]; }
  static u32 sibling(u32 node) { return node % 2 == 1 ? node + 1 : node - 1; }

  /// Of the points from `first` on. Floats from a near origin are as fine anywhere.
  Places places(u32 first, Vec3d origin) const {
    Places out;
    const auto place = [&](const auto& axes) {
#pragma omp simd
      for (u32 lane = 0; lane < kLanes; ++lane) {
        out.x[lane] = static_cast<float>((axes[0] + first)[lane] - origin.x);
        out.y[lane] = static_cast<float>((axes[1] + first)[lane] - origin.y);
        out.z[lane] = static_cast<float>((axes[2] + first)[lane] - origin.z);
      }
    };
    doubles_[0] != nullptr ? place(doubles_) : place(floats_);
    return out;
  }

 private:
  void sort_along_curve(const CloudView& cloud, on_cpu::Span<u64> keys);
  u32 part_at_median(const CloudView& cloud, u32 begin, u32 end);
  void split(const CloudView& cloud, u32 n, const u64* keys);
  template <class T>
  void fill_leaves(const CloudView& cloud, std::array<T*, 3>& axes);

  on_cpu::Arena arena_;
  Buffer<u32> points_;
  Buffer<Node> nodes_;
  std::vector<u32> leaves_;
  // One of these is set, in the cloud's precision.
  std::array<float*, 3> floats_{};
  std::array<double*, 3> doubles_{};
};

}  // namespace roomcut::eval
