// What `Evaluation` does, for labels in any layout and for all of a scene's levels at once, which share work.
#pragma once

#include "host/eval/overlaps.hpp"

namespace roomcut::eval {

struct Comparison {
  Level level;
  Labelled predicted, truth;
};

class Scorer {
 public:
  explicit Scorer(unsigned threads = 0) : threads_(threads) {}

  void add(std::span<const Comparison> scene, const CloudView* points);
  void add_superpoints(std::span<const Comparison> scene, const CloudView* points);
  void add(const SceneGraph& predicted, const SceneGraph& truth);
  void add(const Scorer& other);

  Scores scores() const;

 private:
  Tally& of(Level level) { return levels_.at(static_cast<std::size_t>(level)); }

  unsigned threads_;
  std::array<Tally, kLevelNames.size()> levels_{};
  Tally graph_;
};

}  // namespace roomcut::eval
