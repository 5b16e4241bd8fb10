#include "host/eval/scorer.hpp"

namespace roomcut {
namespace {

std::array<eval::Comparison, 1> one_level(Level level, const LabelView& predicted, const LabelView& truth) {
  const auto side = [](const LabelView& view) {
    return eval::Labelled{eval::Ids::viewing(view.values, view.width), view.none, view.confidence};
  };
  return {{{level, side(predicted), side(truth)}}};
}

}  // namespace

struct Evaluation::Tallies : eval::Scorer {
  using Scorer::Scorer;
};

Evaluation::Evaluation(unsigned threads) : tallies_(std::make_unique<Tallies>(threads)) {}
Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

void Evaluation::add(Level level, const LabelView& predicted, const LabelView& truth,
                     const CloudView* points) {
  tallies_->add(one_level(level, predicted, truth), points);
}

void Evaluation::add_superpoints(Level level, const LabelView& predicted, const LabelView& truth,
                                 const CloudView* points) {
  tallies_->add_superpoints(one_level(level, predicted, truth), points);
}

void Evaluation::add(const SceneGraph& predicted, const SceneGraph& truth) {
  tallies_->add(predicted, truth);
}

void Evaluation::add(const Evaluation& other) { tallies_->add(*other.tallies_); }

Scores Evaluation::scores() const { return tallies_->scores(); }

}  // namespace roomcut
