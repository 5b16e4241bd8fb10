#include "host/eval/labelling.hpp"

#include <algorithm>

#include "host/io/failure.hpp"

namespace roomcut::eval {
namespace {

constexpr std::array kStoredLevels{Level::kObject, Level::kPart, Level::kStructure};
/// What other tools call a segment's number.
constexpr std::array<std::string_view, 6> kPlainNames{"instance", "segment", "cluster",
                                                      "label",    "labels",  "mask"};

std::string names_in(const LabelFile& file) {
  constexpr std::size_t kMostNames = 20;
  std::string names;
  for (std::size_t i = 0; i < std::min(file.fields.size(), kMostNames); ++i)
    names += (i == 0 ? "" : ", ") + io::excerpt(file.fields[i].name);
  if (file.fields.empty() || file.fields.front().name.empty()) return "it has no named fields";
  return "its fields are " + names + (file.fields.size() > kMostNames ? " and more" : "");
}

const LabelField& field_named(const LabelFile& file, std::string_view name) {
  const LabelField* const field = file.find(name);
  if (field == nullptr) io::refuse("it has no field {}; {}", io::excerpt(name), names_in(file));
  return *field;
}

Ids read(const LabelField& field) {
  return field.name.empty() ? field.labels() : io::in_place(io::excerpt(field.name), field.labels);
}

void take_named(const LabelFile& file, std::string_view choice, Labelling& made) {
  if (const auto level = level_named_in(choice)) {
    made.levels[*level] = read(field_named(file, choice.substr(choice.find('=') + 1)));
    return;
  }
  made.plain = read(field_named(file, choice));
  made.superpoints = choice == "superpoint";
}

/// An output made from an annotated scan has both sides' labels, and its truth is never its prediction.
void take_usual(const LabelFile& file, bool is_truth, Labelling& made) {
  const auto take_levels = [&](const std::string& prefix) {
    for (const Level level : kStoredLevels) {
      if (const auto* const field = file.find(prefix + std::string(name_of(level))))
        made.levels[level] = read(*field);
    }
    return !made.levels.empty();
  };
  if ((is_truth && take_levels("truth_")) || take_levels("")) return;
  if (!is_truth && file.find("superpoint") != nullptr) return take_named(file, "superpoint", made);
  if (file.fields.size() == 1) {
    made.plain = read(file.fields.front());
    return;
  }
  for (const std::string_view name : kPlainNames) {
    if (file.find(name) != nullptr) return take_named(file, name, made);
  }
  io::refuse("it has no labels under a usual name; {}; name one with {}", names_in(file),
             is_truth ? "--truth-field" : "--field");
}

Labelling read_file(const Path& path, bool is_truth, const EvalOptions& options) {
  const LabelFile file = open_labels(path, options.threads);
  const auto& chosen = (is_truth ? options.truth : options.predicted).fields;
  return io::in_place(path.string(), [&] {
    Labelling made;
    made.cloud = file.cloud;
    for (const std::string& choice : chosen) take_named(file, choice, made);
    if (chosen.empty()) take_usual(file, is_truth, made);
    if (!is_truth && !options.confidence_field.empty())
      made.confidence = field_named(file, options.confidence_field).numbers();
    return made;
  });
}

Labelling read_side(const Side& side, bool is_truth, const EvalOptions& options) {
  Labelling made = side.whole.empty() ? Labelling{} : read_file(side.whole, is_truth, options);
  for (const auto& [level, path] : side.levels) {
    if (made.levels.contains(level)) continue;
    Labelling more = read_file(path, is_truth, options);
    if (more.plain) more.levels.emplace(level, std::move(*more.plain));
    made.levels.merge(more.levels);
    if (made.confidence.empty()) made.confidence = std::move(more.confidence);
  }
  return made;
}

}  // namespace

std::optional<Level> level_named_in(std::string_view field) {
  for (std::size_t i = 0; i < kLevelNames.size(); ++i) {
    if (field.starts_with(std::string(kLevelNames[i]) + '=')) return static_cast<Level>(i);
  }
  return std::nullopt;
}

Labelling read_prediction(const Side& side, const EvalOptions& options) {
  return read_side(side, false, options);
}
Labelling read_truth(const Side& side, const EvalOptions& options) { return read_side(side, true, options); }

}  // namespace roomcut::eval
