#include "host/io/column_names.hpp"
#include "host/io/failure.hpp"
#include "host/io/formats.hpp"
#include "host/io/number_table.hpp"
#include "host/io/text_columns.hpp"
#include "host/io/text_layout.hpp"
#include "host/io/units.hpp"
#include "host/io/words.hpp"

namespace roomcut::io {
namespace {

void append_word(std::string_view cell, std::vector<std::byte>& records) {
  const std::size_t length_at = records.size();
  const std::size_t word_at = length_at + sizeof(std::uint32_t);
  records.resize(word_at);
  for (std::size_t i = 0; i < cell.size(); ++i) {
    records.push_back(static_cast<std::byte>(cell[i]));
    if (cell.substr(i).starts_with("\"\"")) ++i;  // CSV doubles a quote
  }
  store(&records[length_at], static_cast<std::uint32_t>(records.size() - word_at));
}

/// Words become lists of bytes. In an element of their own, they leave the points a stride, which many
/// readers need.
Element gather_words(const RowIndex& index, const TextLayout& layout, ThreadPool& pool) {
  Element words{std::string(kWordsElement), index.rows(), {}, {}};
  for (const std::string& name : layout.word_names)
    words.properties.push_back({name, Scalar::kUint8, Scalar::kUint32});
  const auto append = [&](const Row& row, std::vector<std::byte>& records) {
    const auto cells = split_cells(row.text, layout.dialect.separator);
    for (const std::size_t column : layout.dialect.word_columns) append_word(cells.at(column), records);
  };
  words.records = gather_records(index, {0, index.rows()}, append, pool);
  return words;
}

/// Holds the rows to the count above them. Further scans may follow, each with a count, whose lines are
/// returned.
std::vector<std::size_t> check_counts(const RowIndex& index, const TextLayout& layout) {
  std::vector<std::size_t> count_lines;
  RowIndex::Cursor cursor(index);
  std::size_t promised = layout.promised_points.value_or(index.rows());
  for (std::size_t first = 0; promised != index.rows() - first;) {
    const std::size_t left = index.rows() - first;
    if (left < promised) refuse_cut_short(promised, "points", left);
    const Row next = cursor.advance_to(first + promised);
    const auto count = parse_count(trimmed(next.text));
    if (!count) {
      refuse("the count above line {} promises {} points but {} follow; correct or remove it",
             count_lines.empty() ? layout.first_line : count_lines.back() + 1, grouped(promised),
             grouped(left));
    }
    count_lines.push_back(next.line);
    first += promised + 1;
    promised = *count;
  }
  return count_lines;
}

}  // namespace

Contents read_text(const InputFile& file, ColumnHint hint, ThreadPool& pool) {
  const TextLayout layout = find_text_layout(file.text());
  RowIndex index(file, layout.body, layout.first_line, pool);
  index.leave_out(check_counts(index, layout));

  Contents contents;
  const auto name_by_values = [&](Table& points) {
    if (!layout.has_header) name_columns_by_values(points, hint, "add a header line");
  };
  contents.points = parse_columns(index, layout.dialect, layout.names, pool, name_by_values);
  if (!layout.word_names.empty()) contents.others.push_back(gather_words(index, layout, pool));
  contents.unit = layout.unit;
  if (layout.unit != Unit::kAuto) contents.comments.push_back(unit_comment(layout.unit));
  return contents;
}

}  // namespace roomcut::io
