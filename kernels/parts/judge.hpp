// The small network that says whether two clusters are one part.
#pragma once

#include "kernels/parts/evidence.hpp"

namespace roomcut::ROOMCUT_TARGET {

constexpr u32 kUnits = 32;
using Row = Array<float, kUnits>;

/// Two layers of rectified units and an output. Each layer has a row for each input, then one of biases.
struct Judge {
  static constexpr u32 kSecond = kClues + 1;
  static constexpr u32 kOutput = kSecond + kUnits + 1;
  static constexpr u32 kRows = kOutput + 2;

  View<Row> rows;

  /// Each unit sums its even inputs in order, and its odd ones, so vector code and a GPU round alike.
  template <u32 kInputs>
  ROOMCUT_KERNEL Row layer(u32 first_row, const Array<float, kInputs>& inputs) const {
    Array<Row, 2> sums{{rows[first_row + kInputs], {}}};
    const auto take = [&](u32 i, Row& sum) {
      const Row& row = rows[first_row + i];
      for (u32 k = 0; k < kUnits; ++k) sum[k] += inputs[i] * row[k];
    };
    ROOMCUT_UNROLL_ON_GPU
    for (u32 i = 0; i + 1 < kInputs; i += 2) {
      take(i, sums[0]);
      take(i + 1, sums[1]);
    }
    if (kInputs % 2 != 0) take(kInputs - 1, sums[0]);
    Row units;
    for (u32 k = 0; k < kUnits; ++k) units[k] = greatest(sums[0][k] + sums[1][k], 0.F);
    return units;
  }
  ROOMCUT_KERNEL float output(const Row& units) const {
    const Row& row = rows[kOutput];
    Array<float, 8> sums{};
    for (u32 first = 0; first < kUnits; first += 8) {
      for (u32 k = 0; k < 8; ++k) sums[k] += units[first + k] * row[first + k];
    }
    float sum = rows[kOutput + 1][0];
    for (u32 k = 0; k < 8; ++k) sum += sums[k];
    return sum;
  }
  /// The logarithm of the odds for one part.
  ROOMCUT_KERNEL float odds(const Clues& clues) const { return output(layer(kSecond, layer(0, clues))); }
};

/// The contraction's rule. The surest joins come first, so doubtful ones are judged between grown clusters.
struct OnePart {
  using Node = Bulk;
  using Shape = Cluster;
  static constexpr u32 kRounds = 28;
  static constexpr float kSlightGrowth = 0.1F;
  // Most scraps are one part with the neighbour at their longest, smoothest seam, and the judge is soon sure
  // of it. Asking only about that seam at first spares it two thirds of the questions.
  static constexpr u32 kHastyRounds = 6;
  static constexpr float kHastyScore = 8, kPlainHastyScore = 11, kHastyFall = 0.6F;
  static constexpr float kRoughSeamWeight = 1.5F;
  // After them, what a join must score follows a line that falls from this to 0 over these rounds.
  static constexpr float kFirstScore = 3;
  static constexpr float kWaryRounds = 14;
  // Added to the odds: a scrap that stays alone is one more wrong part, but one that is joined wrongly does
  // little harm. The second is shared among the smaller side's voxels, and ten more.
  static constexpr float kLeaning = 0.75F;
  static constexpr float kScrapLeaning = 65;
  // With no colour, only a few noisy normals can set a scrap apart.
  static constexpr float kPlainScrapLeaning = 110;
  // With fewer voxels it joins its likeliest neighbour in the end, whatever the odds.
  static constexpr u32 kLeastPartVoxels = 5;

  Atoms atoms;
  Judge judge;

  float least_score(u32 round) const {
    const auto past = static_cast<float>(round);
    if (round >= kHastyRounds) return kFirstScore * (1 - past / kWaryRounds);
    return (atoms.colored ? kHastyScore : kPlainHastyScore) - kHastyFall * past;
  }
  ROOMCUT_HD static float promise(const WideBorder& border) {
    const auto seam = bits_as<Seam>(border);
    const auto pairs = static_cast<float>(seam.pairs);
    const auto roughness = static_cast<float>(seam.hue_step + seam.light_step + seam.bend);
    return rough_log2(pairs) - kRoughSeamWeight * roughness / (pairs * kSumSteps);
  }

  ROOMCUT_KERNEL Bulk node(u32 atom) const { return atoms.bulk[atom]; }
  ROOMCUT_KERNEL Cluster shape(const Bulk& sum, u32 root) const {
    return cluster_of(sum, atoms.whole[root], atoms.voxel_m);
  }
  ROOMCUT_KERNEL Clues clues(const Cluster& heavy, const Cluster& light, const WideBorder& border) const {
    return clues_of(heavy, light, bits_as<Seam>(border), atoms.voxel_m, atoms.colored);
  }
  ROOMCUT_HD float score_of(float odds, const Cluster& light) const {
    const float scrap_leaning = atoms.colored ? float{kScrapLeaning} : float{kPlainScrapLeaning};
    const float score = odds + kLeaning + scrap_leaning / static_cast<float>(light.weight + 10);
    return light.weight < kLeastPartVoxels ? greatest(score, 0.2F / (1 + fabsf(score))) : score;
  }
  ROOMCUT_KERNEL float score(const Cluster& heavy, const Cluster& light, const WideBorder& border) const {
    return score_of(judge.odds(clues(heavy, light, border)), light);
  }
};

}  // namespace roomcut::ROOMCUT_TARGET
