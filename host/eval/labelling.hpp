// Which of a scene's fields are its labels, and of what level.
#pragma once

#include <map>

#include "host/eval/label_files.hpp"
#include "host/eval/pairing.hpp"

namespace roomcut::eval {

struct Labelling {
  std::map<Level, Ids> levels;
  std::optional<Ids> plain;  ///< labels of which nothing says what they are
  bool superpoints = false;  ///< whether the plain ones are
  Buffer<double> confidence;
  std::optional<Cloud> cloud;
};

/// That of "object=instance", and none for "instance".
std::optional<Level> level_named_in(std::string_view field);

/// Throws Error, naming the file, if it has no labels or not those that the options name.
Labelling read_prediction(const Side& side, const EvalOptions& options);
Labelling read_truth(const Side& side, const EvalOptions& options);

}  // namespace roomcut::eval
