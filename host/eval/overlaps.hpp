// The contingency table of two labellings, and the scores that follow from it alone.
#pragma once

#include "host/eval/ids.hpp"
#include "host/eval/tally.hpp"

namespace roomcut::eval {

/// As a `LabelView`.
struct Labelled {
  Ids ids;
  std::optional<std::vector<i64>> none;
  std::span<const double> confidence;

  bool lists_as_none(i64 value) const { return none && std::ranges::count(*none, value) != 0; }
};

/// Labels, numbered from 1 as they first appear; 0 is none.
struct Regions {
  Buffer<u32> of_point;
  u32 count = 0;
};

/// `zero_is_none` holds only if `labels` lists no such values and has no negative one.
Regions number_regions(const Labelled& labels, bool zero_is_none);

/// Only points with a true label count.
struct Overlaps {
  struct Cell {
    u32 predicted, truth;
    u64 shared;
  };

  Overlaps(const Regions& predicted, const Regions& truth);

  /// A predicted segment that lies on unlabelled points by half or more is neither right nor wrong.
  bool counts(u32 predicted) const {
    return predicted != 0 && predicted_size[predicted] > unscored[predicted];
  }

  std::vector<Cell> cells;  ///< those that are not empty, with the predicted region 0 among them
  std::vector<u64> predicted_size, true_size;
  std::vector<u64> unscored;  ///< how many more points each predicted region has
  u64 points = 0;
};

/// Precision, recall and F1 by both rules, the rates of over- and under-segmentation, and coverage.
void score_matches(const Overlaps& overlaps, Tally& tally);
void score_ranking(const Overlaps& overlaps, const Regions& predicted, std::span<const double> confidence,
                   Tally& tally);
/// The Rand index, the variation of information and the global consistency error.
void score_agreement(const Overlaps& overlaps, Tally& tally);
void score_purity(const Overlaps& overlaps, Tally& tally);

}  // namespace roomcut::eval
