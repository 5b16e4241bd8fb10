// From files to scores.
#include <algorithm>
#include <stdexcept>

#include "host/cpu/thread_pool.hpp"
#include "host/eval/labelling.hpp"
#include "host/eval/masks.hpp"
#include "host/eval/scorer.hpp"
#include "host/io/failure.hpp"
#include "host/view/position.hpp"
#include "roomcut/truth.hpp"

namespace roomcut {
namespace {

using namespace eval;

/// Whether each side's plain arrays are floor masks. All files have a say, since a few objects can look like
/// one.
struct Masks {
  bool predicted = false, truth = false;
};

template <class Read>
bool all_are_masks(const std::vector<Pair>& pairs, Side Pair::* side, const EvalOptions& options,
                   const Read& read) {
  if (options.level) return options.level == Level::kFloorMask;
  return std::ranges::all_of(pairs, [&](const Pair& pair) {
    const Path& path = (pair.*side).whole;
    if (!is_raster(path)) return false;
    const std::optional<Ids> plain = read(pair.*side, options).plain;
    return plain && plain->width != 0 && plain->all(is_mask_value);
  });
}

Ids mask_of(const Ids& structure) {
  Buffer<i64> mask(structure.size);
  structure.for_each([&](std::size_t i, i64 code) {
    mask[i] = code == kFloor ? kMaskFloor : code == kNotScored || code < 0 ? kMaskUnknown : 0;
  });
  return Ids::owning(std::move(mask), structure.width);
}

/// Gives each plain array its level, and a floor mask to the side that has only structure.
void settle_levels(Labelling& predicted, Labelling& truth, Masks masks, const EvalOptions& options) {
  if (truth.plain)
    truth.levels.emplace(options.level.value_or(masks.truth ? Level::kFloorMask : Level::kObject),
                         std::move(*truth.plain));
  if (predicted.plain) {
    const bool may_be_floor = truth.levels.contains(Level::kStructure) && masks.predicted;
    if (options.level || may_be_floor || truth.levels.contains(Level::kFloorMask)) {
      const Level level = options.level.value_or(Level::kFloorMask);
      // Beside a structure, the plain labels are the objects.
      if (level != Level::kFloorMask || !predicted.levels.contains(Level::kStructure))
        predicted.levels.emplace(level, *predicted.plain);
    }
  }
  if (options.level == Level::kFloorMask || predicted.levels.contains(Level::kFloorMask) ||
      truth.levels.contains(Level::kFloorMask)) {
    for (auto* const levels : {&predicted.levels, &truth.levels}) {
      if (levels->contains(Level::kStructure))
        levels->emplace(Level::kFloorMask, mask_of(levels->at(Level::kStructure)));
    }
  }
}

/// Refuses clouds whose points are not in one order. One may be shifted, and rounded by its format.
void check_order(const CloudView& a, const CloudView& b) {
  constexpr std::size_t kSamples = 1000;
  constexpr double kSlack = 0.25;
  std::size_t steps = 0;
  std::size_t unlike = 0;
  for (std::size_t i = 0; a.size == b.size && i < a.size / 2; i += (a.size / kSamples) + 1) {
    const Vec3d step = position_of(a, i + (a.size / 2)) - position_of(a, i);
    const Vec3d gap = position_of(b, i + (a.size / 2)) - position_of(b, i) - step;
    steps += within(gap, HUGE_VAL);
    unlike += dot(gap, gap) > kSlack * kSlack * dot(step, step);
  }
  if (2 * unlike > steps) {
    throw std::invalid_argument(
        "their points differ, and labels are compared in order; write the prediction in the truth's order "
        "or, if it was only turned or scaled, give --no-points");
  }
}

/// The truth's, or else the scan's, or else the prediction's.
std::optional<Cloud> points_of(const Pair& pair, const Labelling& predicted, const Labelling& truth,
                               bool needed, const EvalOptions& options) {
  if (!options.use_points) return {};
  std::optional<Cloud> cloud = truth.cloud;
  if (!pair.scan.empty() && (!cloud || !options.scan.empty()) && (needed || predicted.cloud))
    cloud = read_cloud(pair.scan, options.threads);
  if (cloud && predicted.cloud) check_order(cloud->view(), predicted.cloud->view());
  return cloud ? cloud : predicted.cloud;
}

bool holds_ids(Level level) { return level == Level::kObject || level == Level::kPart; }

std::string levels_of(const Labelling& labelling, const char* plain) {
  std::string names = plain;
  for (const auto& entry : labelling.levels)
    names.append(names.empty() ? "" : ", ").append(name_of(entry.first));
  return names;
}

void score_labels(const Pair& pair, Masks masks, const EvalOptions& options, Scorer& scorer) {
  Labelling predicted = read_prediction(pair.predicted, options);
  Labelling truth = read_truth(pair.truth, options);
  settle_levels(predicted, truth, masks, options);
  const bool superpoints = options.superpoints || predicted.superpoints;
  const bool plain_ids = predicted.plain && !predicted.levels.contains(Level::kFloorMask);

  std::vector<Comparison> scored;
  for (const auto& [level, true_ids] : truth.levels) {
    if (level != options.level.value_or(level) || (superpoints && !holds_ids(level))) continue;
    const bool named = predicted.levels.contains(level);
    if (!named && !(plain_ids && holds_ids(level))) continue;
    const bool takes_none = holds_ids(level) || level == options.level;
    scored.push_back({level,
                      {named ? predicted.levels.at(level) : *predicted.plain,
                       takes_none ? options.predicted.none : std::nullopt, predicted.confidence},
                      {true_ids, takes_none ? options.truth.none : std::nullopt, {}}});
  }
  if (scored.empty()) {
    throw std::invalid_argument(
        fmt::format("nothing can be scored, as the prediction has {} and the truth {}; say what a plain "
                    "array holds with --level, or name a field with --field LEVEL=NAME",
                    levels_of(predicted, predicted.plain ? "a plain array" : ""), levels_of(truth, "")));
  }

  const auto cloud = points_of(pair, predicted, truth, holds_ids(scored.front().level), options);
  const CloudView view = cloud ? cloud->view() : CloudView();
  const CloudView* const points = cloud ? &view : nullptr;
  superpoints ? scorer.add_superpoints(scored, points) : scorer.add(scored, points);
}

Scorer score(const Pair& pair, Masks masks, const EvalOptions& options) {
  const Path& predicted = pair.predicted.first();
  const Path& truth = pair.truth.first();
  Scorer scorer(options.threads);
  try {
    if (is_graph(predicted) != is_graph(truth))
      throw std::invalid_argument(
          "a graph is scored against a graph; make one of the labels with `roomcut graph`");
    if (is_graph(truth)) {
      scorer.add(read_graph(predicted), read_graph(truth));
    } else {
      score_labels(pair, masks, options, scorer);
    }
  } catch (const std::invalid_argument& error) {
    io::refuse("{} against {}: {}", predicted.string(), truth.string(), error.what());
  }
  return scorer;
}

void check(const std::vector<Path>& truths, const EvalOptions& options) {
  if (truths.empty()) throw std::invalid_argument("name a truth");
  if (options.threads > 1024) throw std::invalid_argument("threads must be at most 1024");
  for (const LabelSource* const source : {&options.predicted, &options.truth}) {
    if (std::ranges::count_if(source->fields,
                              [](const std::string& field) { return !level_named_in(field); }) > 1)
      throw std::invalid_argument(
          "two fields are named with no level; give them as object=NAME, part=NAME or structure=NAME");
  }
}

}  // namespace

EvalResult evaluate(const Path& predicted, const std::vector<Path>& truths, const EvalOptions& options) {
  check(truths, options);
  EvalResult result;
  std::vector<Pair> pairs;
  for (const Path& truth : truths) {
    for (Pair& pair : pair_files(predicted, truth, options, result.notes)) {
      if (truths.size() > 1) pair.name = pair.truth.first().string();
      pairs.push_back(std::move(pair));
    }
  }
  const Masks masks{all_are_masks(pairs, &Pair::predicted, options, read_prediction),
                    all_are_masks(pairs, &Pair::truth, options, read_truth)};

  ThreadPool pool(options.threads);
  EvalOptions each = options;
  each.threads = std::max<std::size_t>(1, pool.threads() / pairs.size());
  std::vector<Scorer> scorers(pairs.size());
  pool.run(pairs.size(), [&](std::size_t i) { scorers[i] = score(pairs[i], masks, each); });

  Scorer pooled;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pooled.add(scorers[i]);
    for (const Side* const side : {&pairs[i].predicted, &pairs[i].truth}) {
      if (!side->whole.empty()) result.files.push_back(side->whole);
      for (const auto& entry : side->levels) result.files.push_back(entry.second);
    }
    result.cases.push_back({pairs[i].name, scorers[i].scores()});
    if (result.cases.back().scores.empty())
      result.notes.push_back(pairs[i].truth.first().string() + ": it has no label to score");
  }
  result.scores = pooled.scores();
  return result;
}

}  // namespace roomcut
