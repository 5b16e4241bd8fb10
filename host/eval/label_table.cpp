#include "host/eval/label_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "host/io/failure.hpp"
#include "host/io/scalar.hpp"
#include "host/io/words.hpp"

namespace roomcut::eval {
namespace {

constexpr std::size_t kMostColumns = 3;
constexpr std::string_view kPadding = " \t\r\n,;|\"";

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

bool is_number(std::string_view cell) {
  double value = 0;
  return !cell.empty() && std::from_chars(cell.begin(), cell.end(), value).ptr == cell.end();
}

/// The last that is no comment.
std::string_view last_line(std::string_view text) {
  for (;;) {
    text = text.substr(0, text.find_last_not_of(kPadding) + 1);
    const std::string_view line = text.substr(text.find_last_of("\r\n") + 1);
    if (!io::trimmed(line).starts_with('#')) return line;
    text.remove_suffix(line.size());
  }
}

}  // namespace

std::optional<LabelTable> LabelTable::of(std::string_view text) {
  LabelTable table;
  table.rows_ = text;
  table.indexed_ = text.starts_with(',') && !io::trimmed(take_line(text), kPadding).empty();
  const std::string_view last = last_line(table.rows_);
  table.separators_ = last.find_first_of(",;|\t") != std::string_view::npos ? ",;|\t" : " ";
  std::vector<std::string_view> cells;
  table.split(last, cells);
  if (cells.size() > kMostColumns) return std::nullopt;
  for (std::size_t i = 0; i < cells.size(); ++i) table.names_.push_back(fmt::format("column{}", i + 1));
  table.read_head();
  if (cells.size() <= 1) table.names_ = {""};
  return table;
}

void LabelTable::split(std::string_view line, std::vector<std::string_view>& cells) const {
  cells.clear();
  line = line.substr(0, line.find_last_not_of(kPadding) + 1);
  if (const std::size_t end = line.find("\",", 1); indexed_ && line.starts_with('"') && end < line.size())
    line.remove_prefix(end);  // an index may have commas of its own
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view cell = line.substr(at, line.find_first_of(separators_, at) - at);
    if (!cell.empty() || separators_ != " ") cells.push_back(io::trimmed(cell, " \t\""));
    at += cell.size();
  }
  if (indexed_ && !cells.empty()) cells.erase(cells.begin());
}

/// Leaves the titles and the header out of the rows.
void LabelTable::read_head() {
  std::vector<std::string_view> cells;
  for (std::string_view rest = rows_; !rest.empty(); rows_ = rest, ++first_line_) {
    const std::string_view line = io::trimmed(take_line(rest));
    const bool is_comment = line.starts_with('#');
    split(is_comment ? io::trimmed(line, "# ") : line, cells);
    const bool may_be_row = !is_comment && !(indexed_ && first_line_ == 1);
    if (may_be_row && cells.size() <= names_.size() && std::ranges::any_of(cells, is_number)) return;
    if (may_be_row && !cells.empty() && is_number(cells.front())) return;
    if (cells.size() == names_.size()) names_.assign(cells.begin(), cells.end());
  }
}

std::vector<double> LabelTable::read(std::size_t column) const {
  std::vector<double> numbers;
  std::vector<std::string_view> cells;
  std::string_view rest = rows_;
  for (std::size_t number = first_line_; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    split(line, cells);
    if (cells.empty() || io::trimmed(line).starts_with('#')) continue;
    const std::string_view cell = cells.size() == names_.size() ? cells[column] : line;
    double value = 0;
    const auto [end, failure] = std::from_chars(cell.begin(), cell.end(), value);
    if (failure != std::errc() || end != cell.end() || std::abs(value) > io::kExactBelow ||
        cells.size() != names_.size()) {
      io::refuse("line {}: {} is no label; give {}, under 2^53", io::grouped(number), io::excerpt(cell),
                 names_.size() == 1 ? "one whole number a line" : "a whole number in each column");
    }
    numbers.push_back(value);
  }
  return numbers;
}

}  // namespace roomcut::eval
