// Shape contexts (Belongie, Malik and Puzicha 2002), from a bounded number of a profile's samples.
#pragma once

#include "kernels/slices/curves.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// For some points of a profile, a histogram of where its other points lie, in a group's scratch words.
struct ShapeContexts {
  static constexpr u32 kMostPoints = 16;
  static constexpr u32 kMostOthers = 64;
  static constexpr u32 kAngles = 12;
  static constexpr u32 kRadii = 5;
  static constexpr u32 kBins = kAngles * kRadii;
  /// A histogram has a byte for each bin, and then the share of one count as a float.
  static constexpr u32 kWords = kBins / 4 + 1;
  /// Costs are summed in these units, so that their order does not matter.
  static constexpr float kCostOne = 1 << 24;

  Span<i32> words;
  u32 points;

  /// The radii end at 1/8, 1/4, 1/2, 1 and 2; what lies farther is in no bin.
  ROOMCUT_HD static u32 bin_of(Vec3 offset) {
    u32 radius = 0;
    while (radius < kRadii && 64 * squared(offset) > static_cast<float>(1U << 2 * radius)) ++radius;
    const Vec3 upper = offset * (offset.y < 0 ? -1.F : 1.F);
    u32 angle = offset.y < 0 ? kAngles / 2 : 0;
    for (u32 k = 1; k < kAngles / 2; ++k) angle += cross(half_turn(k, kAngles / 2), upper).z > 0 ? 1 : 0;
    return radius * kAngles + angle;
  }

  /// The radii count mean distances between the profile's points, so its size does not matter.
  ROOMCUT_KERNEL static ShapeContexts of(Group& group, Span<i32> words, const Curves& curves, u32 profile) {
    const u32 size = curves.size(profile);
    const auto pick = [&](u32 k, u32 count) {
      return curves.sample[curves.begin(profile) + u64{2 * k + 1} * size / (u64{2} * count)];
    };
    const ShapeContexts made{words, least(size, kMostPoints)};
    const u32 others = least(size, kMostOthers);
    float distances = 1e-6F;
    for (u32 p = 0; p < made.points; ++p) {
      for (u32 k = 0; k < others; ++k) distances += length(pick(k, others) - pick(p, made.points));
    }
    const float scale = static_cast<float>(made.points * (others - 1)) / distances;
    group.for_each(made.points, [&](u32 p) {
      const auto own = words.slice(p * kWords, kWords);
      for (u32 w = 0; w < kWords; ++w) own.set(w, 0);
      u32 total = 0;
      for (u32 k = 0; k < others; ++k) {
        const Vec3 offset = (pick(k, others) - pick(p, made.points)) * scale;
        const u32 bin = bin_of(offset);
        if (squared(offset) == 0 || bin >= kBins) continue;
        own.set(bin / 4, own[bin / 4] + (1 << 8 * (bin % 4)));
        ++total;
      }
      own.set(kWords - 1, bits_as<i32>(1 / static_cast<float>(greatest(total, 1U))));
    });
    return made;
  }

  /// The chi-squared cost between one of these histograms and one of another profile's, 0 to kCostOne.
  ROOMCUT_KERNEL i32 cost(u32 p, const ShapeContexts& other, u32 q) const {
    const auto share = bits_as<float>(words[(p + 1) * kWords - 1]);
    const auto other_share = bits_as<float>(other.words[(q + 1) * kWords - 1]);
    i32 sum = 0;
    for (u32 shift = 0; shift < 32; shift += 8) {
      for (std::size_t w = 0; w < kWords - 1; ++w) {
        const float a = static_cast<float>(words[p * kWords + w] >> shift & 0xFF) * share;
        const float b = static_cast<float>(other.words[q * kWords + w] >> shift & 0xFF) * other_share;
        sum += round_to_int(squared(a - b) / greatest(a + b, 1e-6F) * (kCostOne / 2));
      }
    }
    return sum;
  }

  /// The mean of each point's least cost to a point of the other profile, 0 to 1.
  ROOMCUT_KERNEL float distance_to(Group& group, const ShapeContexts& other) const {
    const i32 sum = group.sum(points, [&](u32 p) {
      auto best = static_cast<i32>(kCostOne);
      for (u32 q = 0; q < other.points; ++q) best = least(best, cost(p, other, q));
      return best;
    });
    return static_cast<float>(sum) / (kCostOne * static_cast<float>(points));
  }
};

/// 0 to 1, on every lane. The larger of the two ways counts, so no assignment is needed.
ROOMCUT_KERNEL inline float shape_distance(Group& group, const Curves& curves, u32 profile_a, u32 profile_b) {
  constexpr u32 kHalf = ShapeContexts::kMostPoints * ShapeContexts::kWords;
  static_assert(2 * kHalf <= Group::kScratchWords);
  if (curves.size(profile_a) == 0 || curves.size(profile_b) == 0) return 1;
  const auto a = ShapeContexts::of(group, group.scratch().slice(0, kHalf), curves, profile_a);
  const auto b = ShapeContexts::of(group, group.scratch().slice(kHalf, kHalf), curves, profile_b);
  const float one_way = a.distance_to(group, b);
  return greatest(one_way, b.distance_to(group, a));
}

}  // namespace roomcut::ROOMCUT_TARGET
