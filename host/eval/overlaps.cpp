#include "host/eval/overlaps.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace roomcut::eval {
namespace {

using Cell = Overlaps::Cell;

u64 union_of(const Overlaps& overlaps, const Cell& cell) {
  return overlaps.predicted_size[cell.predicted] + overlaps.true_size[cell.truth] - cell.shared;
}

bool exceeds_iou(const Overlaps& overlaps, const Cell& cell, u64 percent) {
  return 100 * cell.shared > percent * union_of(overlaps, cell);
}

bool exceeds_80(u64 part, u64 whole) { return 5 * part > 4 * whole; }

/// How many segments are over 80% made of several of the other side's, each over 80% inside, and match none.
class Splits {
 public:
  explicit Splits(const std::vector<u64>& sizes)
      : sizes_(sizes), inside_(sizes.size()), matched_(sizes.size()) {}

  void add(u32 segment, u64 shared, u64 other_size) {
    if (!exceeds_80(shared, other_size)) return;
    inside_[segment] += shared;
    if (exceeds_80(shared, sizes_[segment])) matched_[segment] = true;
  }

  double count() const {
    double splits = 0;
    for (std::size_t i = 1; i < sizes_.size(); ++i)
      splits += !matched_[i] && exceeds_80(inside_[i], sizes_[i]);
    return splits;
  }

 private:
  const std::vector<u64>& sizes_;
  std::vector<u64> inside_;
  std::vector<bool> matched_;
};

std::vector<double> ranks_of(const Overlaps& overlaps, const Regions& predicted,
                             std::span<const double> confidence) {
  if (confidence.empty()) return {overlaps.predicted_size.begin(), overlaps.predicted_size.end()};
  // A running mean, so that segments with one and the same confidence tie exactly.
  std::vector<double> mean(predicted.count + 1);
  std::vector<double> seen(predicted.count + 1);
  for (std::size_t i = 0; i < confidence.size(); ++i) {
    const u32 p = predicted.of_point[i];
    mean[p] += (confidence[i] - mean[p]) / ++seen[p];
  }
  return mean;
}

}  // namespace

Regions number_regions(const Labelled& labels, bool zero_is_none) {
  const std::size_t size = labels.ids.size;
  Regions regions{Buffer<u32>(size)};
  std::vector<u32> of_small;
  std::unordered_map<i64, u32> of_large;
  bool any_negative = false;
  const auto look_up = [&](i64 value) {
    const bool small = static_cast<u64>(value) <= size;
    if (small && value >= std::ssize(of_small)) of_small.resize(value + 1, kNone);
    u32& number = small ? of_small[value] : of_large.try_emplace(value, kNone).first->second;
    if (number != kNone) return number;
    any_negative |= value < 0;
    const bool is_none =
        labels.none ? labels.lists_as_none(value) : value < 0 || (value == 0 && zero_is_none);
    return number = is_none ? 0 : ++regions.count;
  };
  labels.ids.for_each([&, out = regions.of_point.data()](std::size_t i, i64 value) {
    const u32 known = static_cast<u64>(value) < of_small.size() ? of_small[value] : kNone;
    out[i] = known != kNone ? known : look_up(value);
  });
  const bool dropped_zero = !labels.none && !of_small.empty() && of_small[0] == 0;
  if (!dropped_zero || !any_negative) return regions;
  regions = {};
  return number_regions(labels, false);
}

Overlaps::Overlaps(const Regions& predicted, const Regions& truth)
    : predicted_size(predicted.count + 1), true_size(truth.count + 1), unscored(predicted.count + 1) {
  std::unordered_map<u64, u32> cell_of_pair;
  std::vector<u32> last_cell(predicted.count + 1, kNone);  // most of a segment lies on one true segment
  for (std::size_t i = 0; i < truth.of_point.size(); ++i) {
    const u32 p = predicted.of_point[i];
    const u32 t = truth.of_point[i];
    if (t == 0) {
      ++unscored[p];
      continue;
    }
    if (last_cell[p] == kNone || cells[last_cell[p]].truth != t) {
      const auto [entry, added] = cell_of_pair.try_emplace(u64{p} << 32 | t, cells.size());
      if (added) cells.push_back({p, t, 0});
      last_cell[p] = entry->second;
    }
    ++cells[last_cell[p]].shared;
  }
  for (const Cell& cell : cells) {
    predicted_size[cell.predicted] += cell.shared;
    true_size[cell.truth] += cell.shared;
    points += cell.shared;
  }
}

void score_matches(const Overlaps& overlaps, Tally& tally) {
  const auto& [cells, predicted_size, true_size, unscored, points] = overlaps;
  const double wanted = true_size.size() - 1;
  double found = 0;
  for (u32 p = 1; p < predicted_size.size(); ++p) found += overlaps.counts(p);
  double hits_50 = 0;
  double hits_80 = 0;
  std::vector<double> best_iou(true_size.size());
  Splits over(true_size);
  Splits under(predicted_size);
  for (const Cell& cell : cells) {
    const auto [p, t, shared] = cell;
    if (!overlaps.counts(p)) continue;
    hits_50 += exceeds_iou(overlaps, cell, 50);
    hits_80 += exceeds_80(shared, std::max(predicted_size[p], true_size[t]));
    best_iou[t] = std::max(best_iou[t], static_cast<double>(shared) / union_of(overlaps, cell));
    over.add(t, shared, predicted_size[p]);
    under.add(p, shared, true_size[t]);
  }
  for (const auto& [rule, hits] : {std::pair<std::string, double>("50", hits_50), {"80", hits_80}}) {
    tally.add_percent("f1_" + rule, 2 * hits, found + wanted);
    tally.add_percent("precision_" + rule, hits, found);
    tally.add_percent("recall_" + rule, hits, wanted);
  }
  tally.add_percent("over", over.count(), wanted);
  tally.add_percent("under", under.count(), found);
  double cover = 0;
  double covered_points = 0;
  for (std::size_t t = 1; t < true_size.size(); ++t) {
    cover += best_iou[t];
    covered_points += best_iou[t] * true_size[t];
  }
  tally.add_percent("cover", cover, wanted);
  tally.add_percent("wcover", covered_points / points, 1);
  tally.add_percent("unlabelled", predicted_size[0], points);
}

void score_ranking(const Overlaps& overlaps, const Regions& predicted, std::span<const double> confidence,
                   Tally& tally) {
  const std::vector<double> rank = ranks_of(overlaps, predicted, confidence);
  std::vector<Cell> candidates;
  for (const Cell& cell : overlaps.cells) {
    if (overlaps.counts(cell.predicted) && exceeds_iou(overlaps, cell, kApOverlaps.front()))
      candidates.push_back(cell);
  }
  // In the order of their ranks, segments take the best true one that is still free.
  std::ranges::stable_sort(candidates, std::greater(), [&](const Cell& cell) {
    return std::pair(rank[cell.predicted], static_cast<double>(cell.shared) / union_of(overlaps, cell));
  });
  std::vector<u32> hits(rank.size());
  std::vector<u32> taken(overlaps.true_size.size());
  for (const Cell& cell : candidates) {
    u32 passed = 0;
    for (std::size_t k = 0; k < kApOverlaps.size(); ++k)
      passed |= u32{exceeds_iou(overlaps, cell, kApOverlaps[k])} << k;
    passed &= ~(hits[cell.predicted] | taken[cell.truth]);
    hits[cell.predicted] |= passed;
    taken[cell.truth] |= passed;
  }
  std::vector<Detection> detections;
  for (u32 p = 1; p < rank.size(); ++p) {
    if (overlaps.counts(p)) detections.push_back({rank[p], hits[p]});
  }
  tally.add_detections(detections, overlaps.true_size.size() - 1);
}

void score_agreement(const Overlaps& overlaps, Tally& tally) {
  const double points = overlaps.points;
  double split_pairs = 0;  // ordered pairs that are together on one side only
  double information = 0;
  double predicted_error = 0;
  double true_error = 0;
  for (const Cell& cell : overlaps.cells) {
    const double shared = cell.shared;
    const double p = overlaps.predicted_size[cell.predicted];
    const double t = overlaps.true_size[cell.truth];
    split_pairs += shared * ((p - shared) + (t - shared));
    information += shared * (std::log2(p / shared) + std::log2(t / shared));
    predicted_error += shared * (p - shared) / p;
    true_error += shared * (t - shared) / t;
  }
  tally.add("pri", points > 1 ? 1 - (split_pairs / (points * (points - 1))) : 1);
  tally.add("vi", information / points);
  tally.add("gce", std::min(predicted_error, true_error) / points);
}

void score_purity(const Overlaps& overlaps, Tally& tally) {
  std::vector<u64> majority(overlaps.predicted_size.size());
  for (const Cell& cell : overlaps.cells)
    majority[cell.predicted] = std::max(majority[cell.predicted], cell.shared);
  double pure = 0;
  for (std::size_t p = 1; p < majority.size(); ++p) pure += majority[p];
  tally.add("superpoints", majority.size() - 1);
  tally.add_percent("purity", pure, overlaps.points);
}

}  // namespace roomcut::eval
