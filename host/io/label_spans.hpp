#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "roomcut/labels.hpp"

namespace roomcut::io {

/// `Labels` that stay where their owner has them, as in NumPy's arrays.
struct LabelSpans {
  std::span<const std::int32_t> part, object;
  std::span<const std::uint8_t> structure;
  Frame frame;

  static LabelSpans of(const Labels& labels) {
    return {labels.part, labels.object, labels.structure, labels.frame};
  }

  Labels copy() const {
    Labels labels{{}, {}, {}, frame};
    const auto fill = [](auto& buffer, auto values) {
      buffer.resize(values.size());
      std::ranges::copy(values, buffer.begin());
    };
    fill(labels.part, part);
    fill(labels.object, object);
    fill(labels.structure, structure);
    return labels;
  }
};

}  // namespace roomcut::io
