#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roomcut::eval {

/// Text with a row of labels for each point, and no coordinates. It points into the text.
class LabelTable {
 public:
  /// None if the last row has enough cells for coordinates and a label.
  static std::optional<LabelTable> of(std::string_view text);

  /// Those of the header, or else "column1" and so on. A lone column has an empty one.
  const std::vector<std::string>& names() const { return names_; }
  /// Throws Error with the line.
  std::vector<double> read(std::size_t column) const;

 private:
  void split(std::string_view line, std::vector<std::string_view>& cells) const;
  void read_head();

  std::string_view rows_;
  std::size_t first_line_ = 1;
  std::string_view separators_;
  bool indexed_ = false;  // pandas puts an unnamed column of row numbers first
  std::vector<std::string> names_;
};

}  // namespace roomcut::eval
