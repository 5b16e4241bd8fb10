#pragma once

#include <string>
#include <vector>

#include "host/io/labelled.hpp"

namespace roomcut::io {

/// Groups a scan's points by object, in time linear in their number.
class ObjectSplitter {
 public:
  /// One object as a scan of its own.
  struct Piece {
    Contents contents;
    Labels labels;
    Bytes rgb;

    Labelled labelled() const {
      return {contents, LabelSpans::of(labels), reinterpret_cast<const std::uint8_t*>(rgb.span.data()), 3};
    }
  };

  ObjectSplitter(const Labelled& scan, ThreadPool& pool);

  /// The objects with an id above 0, the largest first.
  std::size_t size() const { return objects_.size(); }
  /// With its points in the scan's order. Several threads may call this at once.
  Piece piece(std::size_t index) const;

 private:
  using Rows = std::span<const std::uint32_t>;

  const Labelled& scan_;
  Buffer<std::uint32_t> rows_;
  std::vector<Rows> objects_;
  Bytes las_records_;
  std::vector<std::size_t> word_starts_;
};

}  // namespace roomcut::io
