#include <cmath>
#include <functional>
#include <set>

#include "host/io/column_names.hpp"
#include "host/io/failure.hpp"

namespace roomcut::io {
namespace {

constexpr std::size_t kSampleRows = 1000;
constexpr std::size_t kFirstExtra = 3;  // the column behind x, y and z

using Sampled = std::vector<double>;

/// Each column's values in rows spread over the whole file.
std::vector<Sampled> sample(const Table& points) {
  const std::size_t count = std::min(points.rows, kSampleRows);
  std::vector<Sampled> columns(points.fields.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double value = points.number(i * points.rows / count, points.fields[c]);
      columns[c].push_back(std::isfinite(value) ? value : 0);
    }
  }
  return columns;
}

bool is_whole(double value) { return value == std::floor(value); }

bool are_normals(std::span<const Sampled> three) {
  constexpr double kLengthTolerance = 0.02;  // what rounding to two decimals may cause
  bool any = false;
  for (std::size_t i = 0; i < three[0].size(); ++i) {
    const double length = std::hypot(three[0][i], three[1][i], three[2][i]);
    if (length == 0) continue;  // where no normal could be estimated
    if (std::abs(length - 1) > kLengthTolerance) return false;
    any = true;
  }
  return any;
}

struct ColorRange {
  double white;
  bool whole;
};
constexpr std::array<ColorRange, 4> kColorRanges{{{255, true}, {1, false}, {255, false}, {65535, true}}};

bool are_colors(std::span<const Sampled> three, ColorRange range) {
  const auto fits = [range](double v) { return v >= 0 && v <= range.white && (!range.whole || is_whole(v)); };
  return std::ranges::all_of(three, [&](const Sampled& column) { return std::ranges::all_of(column, fits); });
}

double distinct_values(const Sampled& column) {
  return static_cast<double>(std::set<double>(column.begin(), column.end()).size());
}

double distance(const Sampled& a, const Sampled& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

/// Of four columns that could all be channels, whether the first three are (as in "r g b a" or "r g b label")
/// or the last three ("intensity r g b"). The middle two are channels either way, and the third resembles
/// them.
std::optional<bool> color_comes_first(std::span<const Sampled> four) {
  constexpr double kClearRatio = 1.5;
  if (distinct_values(four[3]) == 1) return true;
  const double middle = std::sqrt(distinct_values(four[1]) * distinct_values(four[2]));
  const auto odd_variety = [&](const Sampled& end) {
    return std::max(distinct_values(end) / middle, middle / distinct_values(end));
  };
  const auto odd_values = [&](const Sampled& end) { return distance(end, four[1]) + distance(end, four[2]); };
  for (const auto& [first, last] : {std::pair(odd_variety(four[0]), odd_variety(four[3])),
                                    std::pair(odd_values(four[0]), odd_values(four[3]))}) {
    if (last > kClearRatio * first) return true;
    if (first > kClearRatio * last) return false;
  }
  return std::nullopt;
}

/// Whether whole numbers rise too steadily for sorted coordinates, of which some would be equal.
bool count_up(const Sampled& numbers) {
  constexpr double kMostMeanStep = 10;
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() &&
         numbers.back() - numbers.front() <= kMostMeanStep * static_cast<double>(numbers.size());
}

bool seldom_repeat(Sampled numbers) {
  std::ranges::sort(numbers);
  return std::ranges::unique(numbers).size() <= numbers.size() / 10;
}

// Surveying programs start a row with the point's number, which must not be taken for x. A whole x repeats,
// on a grid or not, and seldom has a y with decimals beside it.
void refuse_row_numbers(const Table& points, const std::vector<Sampled>& columns, std::string_view remedy) {
  constexpr std::size_t kMinRows = 5;         // fewer may count up by chance
  constexpr std::size_t kMinWholeRows = 200;  // the same, where no decimals hint at z's place
  constexpr std::size_t kMostRows = 50'000;   // more than a line of any grid
  const auto whole = [&](std::size_t c) { return std::ranges::all_of(columns[c], is_whole); };
  if (columns.size() <= kFirstExtra || points.rows < kMinRows || !whole(0)) return;
  Sampled numbers;
  for (std::size_t row = 0; row < std::min(points.rows, kMostRows); ++row) {
    const double number = points.number(row, points.fields[0]);
    if (std::isfinite(number)) numbers.push_back(number);
  }
  if (numbers.size() < kMinRows) return;
  const bool enough = !whole(kFirstExtra) || numbers.size() >= kMinWholeRows;
  if (enough && (whole(1) ? count_up(numbers) : seldom_repeat(numbers)))
    refuse("the first column seems to number the points, so it may not be x; {} such as 'id x y z'", remedy);
}

class Namer {
 public:
  Namer(Table& points, std::string_view remedy)
      : points_(&points), columns_(sample(points)), remedy_(remedy) {
    refuse_row_numbers(points, columns_, remedy);
  }

  void name(std::size_t first, const Names& names) {
    if (!is_free(first)) return;
    for (std::size_t i = 0; i < 3; ++i) points_->fields[first + i].name = names[i];
  }

  /// PTS has an intensity, and then perhaps the colour and the normal. Whether the colour was there.
  bool name_intensity_and_colors() {
    constexpr std::size_t kNext = kFirstExtra + 1;
    const bool colored =
        columns_.size() % 3 == 1 && is_free(kNext) && are_colors(three_from(kNext), kColorRanges[0]);
    if (colored || columns_.size() == kNext) points_->fields[kFirstExtra].name = kIntensityName;
    if (colored) name(kNext, kColorNames);
    return colored;
  }

  void find_normals() {
    for (std::size_t c = kFirstExtra; c < columns_.size(); ++c) {
      if (is_free(c) && are_normals(three_from(c))) return name(c, kNormalNames);
    }
  }

  void find_colors() {
    for (const ColorRange range : kColorRanges) {
      const auto fits = [&](std::size_t c) { return is_free(c) && are_colors(three_from(c), range); };
      for (std::size_t c = kFirstExtra; c < columns_.size(); ++c) {
        if (!fits(c)) continue;
        const auto first = fits(c + 1) ? color_comes_first(std::span(columns_).subspan(c, 4)) : true;
        if (!first) {
          refuse("the colour may be in columns {}-{} or {}-{}; {} such as 'x y z intensity r g b'", c + 1,
                 c + 3, c + 2, c + 4, remedy_);
        }
        return name(*first ? c : c + 1, kColorNames);
      }
    }
  }

 private:
  std::span<const Sampled> three_from(std::size_t first) const {
    return std::span(columns_).subspan(first, 3);
  }

  bool is_free(std::size_t first) const {
    for (std::size_t c = first; c < first + 3; ++c) {
      if (c >= columns_.size() || points_->fields[c].name != numbered_column(c)) return false;
    }
    return true;
  }

  Table* points_;
  std::vector<Sampled> columns_;
  std::string_view remedy_;
};

}  // namespace

void name_columns_by_values(Table& points, ColumnHint hint, std::string_view remedy) {
  Namer namer(points, remedy);
  if (hint == ColumnHint::kColors) namer.name(kFirstExtra, kColorNames);
  if (hint == ColumnHint::kNormals) namer.name(kFirstExtra, kNormalNames);
  const bool colored =
      hint == ColumnHint::kColors || (hint == ColumnHint::kIntensity && namer.name_intensity_and_colors());
  if (hint != ColumnHint::kNormals) namer.find_normals();
  if (!colored) namer.find_colors();
}

}  // namespace roomcut::io
