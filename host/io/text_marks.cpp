#include "host/io/text_marks.hpp"

#include <set>

#include "host/io/failure.hpp"
#include "host/io/words.hpp"

namespace roomcut::io {
namespace {

char first_mark(std::span<const Line> rows) {
  for (const Line& row : rows) {
    for (const std::string_view cell : split_cells(row.comment ? "" : row.text, rows.front().separator)) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark != std::string_view::npos && is_number(cell)) return cell[mark];
    }
  }
  return '.';
}

/// `rows`, then lines from all over `body`, since a scan's first points may all lie in one spot.
std::vector<std::string_view> sample_lines(std::span<const Line> rows, std::string_view body) {
  constexpr std::size_t kPlaces = 256;
  constexpr std::size_t kWindowBytes = 4096;
  std::vector<std::string_view> lines;
  for (const Line& row : rows) lines.push_back(row.text);
  const char newline = newline_of(body);
  for (std::size_t i = 0; i < kPlaces; ++i) {
    std::string_view window = body.substr(i * body.size() / kPlaces, kWindowBytes);
    take_line(window, newline);
    const std::string_view line = take_line(window, newline);
    if (!window.empty()) lines.push_back(line);
  }
  return lines;
}

// A writer of decimals either gives each value of a column three of them, or gives some another number. Only
// thousands separators make "1,234" and "987" neighbours, with nothing else around.
void refuse_thousands(std::span<const Line> rows, std::string_view body, char mark) {
  constexpr std::size_t kGroup = 3;
  const Line& first = rows.front();
  std::vector<std::string_view> marked(first.cells.size());
  std::vector<bool> has_bare(first.cells.size());
  for (const std::string_view line : sample_lines(rows, body)) {
    const auto cells = split_cells(kind_of(line) == LineKind::kRow ? line : "", first.separator);
    for (std::size_t i = 0; i < std::min(cells.size(), marked.size()); ++i) {
      if (!is_number(cells[i])) continue;
      const std::string_view digits = trimmed(cells[i], "+-");
      const std::size_t at = digits.find(mark);
      if (at == std::string_view::npos) {
        // A point is usually a decimal one, so a 0 or a -9999 for a missing value must not cast doubt on it.
        const bool tells = mark == ',' || (digits.size() == kGroup && std::ranges::all_of(digits, is_digit));
        has_bare[i] = has_bare[i] || tells;
        continue;
      }
      if (at == 0 || at > kGroup || digits.size() != at + 1 + kGroup || digits.front() == '0') return;
      if (marked[i].empty()) marked[i] = cells[i];
    }
  }
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (marked[i].empty() || !has_bare[i]) continue;
    refuse(
        "line {}: the {} in {} may mark decimals or thousands; save the file with decimal points and no "
        "thousands separators",
        first.number + std::count(body.begin(), marked[i].begin(), newline_of(body)),
        mark == ',' ? "comma" : "point", excerpt(marked[i]));
  }
}

/// How the cells of a column are written.
struct Spelling {
  bool whole = true;
  bool has_sign = false;
  bool padded = false;  ///< as "007" is
  bool single_digits = true;
  std::set<char> first_digits;
};

Spelling spelling_of(std::span<const Line> rows, std::size_t column) {
  Spelling found;
  for (const Line& row : rows) {
    if (column >= row.cells.size()) continue;
    const std::string_view digits = trimmed(row.cells[column], "+-");
    if (digits.empty() || !std::ranges::all_of(digits, is_digit)) return {.whole = false, .first_digits = {}};
    found.has_sign = found.has_sign || digits != row.cells[column];
    found.padded = found.padded || (digits.size() > 1 && digits.front() == '0');
    found.single_digits = found.single_digits && digits.size() == 1;
    found.first_digits.insert(digits.front());
  }
  return found;
}

/// Of the three pairs of columns from `first` on, how many look like a number's two halves. Decimals may
/// start with a zero, as whole numbers do not, and tenths take all ten digits and no more.
int count_split_numbers(std::span<const Line> rows, std::size_t first) {
  constexpr std::size_t kColumns = 6;
  constexpr std::size_t kDigits = 10;
  if (rows.front().filled < first + kColumns) return 0;
  int padded = 0;
  int tenths = 0;
  for (std::size_t column = first; column < first + kColumns; column += 2) {
    const Spelling units = spelling_of(rows, column);
    const Spelling decimals = spelling_of(rows, column + 1);
    if (!units.whole || units.padded || !decimals.whole || decimals.has_sign) return 0;
    padded += decimals.padded ? 1 : 0;
    tenths += decimals.single_digits && decimals.first_digits.size() == kDigits ? 1 : 0;
  }
  return tenths > 1 ? tenths : padded;
}

}  // namespace

char decimal_of(std::span<const Line> rows, std::string_view body) {
  const char mark = first_mark(rows);
  // Where points separate thousands, commas mark decimals and separate no cells.
  if (mark == ',' || rows.front().separator != ',') refuse_thousands(rows, body, mark);
  return mark;
}

void refuse_split_decimals(std::span<const Line> rows) {
  const Line& first = rows.front();
  if (first.separator != ',') return;
  // A point's number may come first. That is rarer, so it takes more evidence.
  if (count_split_numbers(rows, 0) == 0 && count_split_numbers(rows, 1) < 2) return;
  refuse(
      "line {}: the commas in {} seem to mark decimals as well as columns; save the file with decimal "
      "points, or add a header line if the numbers are whole",
      first.number, excerpt(first.text));
}

}  // namespace roomcut::io
