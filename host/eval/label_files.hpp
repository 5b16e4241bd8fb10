// Columns of numbers, out of whatever file a tool keeps its labels in.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/eval/ids.hpp"
#include "roomcut/graph.hpp"
#include "roomcut/io.hpp"

namespace roomcut::eval {

/// A field of a file, which is read only when it is asked for. Reading throws Error with the cause.
struct LabelField {
  std::string name;  ///< empty for a plain array
  std::function<Ids()> labels;
  std::function<Buffer<double>()> numbers;
};

struct LabelFile {
  std::vector<LabelField> fields;
  std::optional<Cloud> cloud;  ///< if the file has points too

  /// Whatever the letter case, and with or without CloudCompare's prefix. Null if there is none.
  const LabelField* find(std::string_view name) const;
};

/// By the extension. Throws Error, naming the file.
LabelFile open_labels(const std::filesystem::path& path, unsigned threads);

/// The nodes' kinds and boxes, and the edges, of a graph's JSON. Throws Error, naming the file.
SceneGraph read_graph(const std::filesystem::path& path);

}  // namespace roomcut::eval
