#include <fmt/compile.h>

#include <atomic>
#include <charconv>

#include "host/io/blocks.hpp"
#include "host/io/columns.hpp"
#include "host/io/failure.hpp"
#include "host/io/ply_body.hpp"
#include "host/io/words.hpp"

namespace roomcut::io {
namespace {

constexpr std::size_t kMostNumberBytes = 25;  // -2.2250738585072014e-308 and its comma

/// Whether a spreadsheet would run the cell. A signed number, or a lone sign, is harmless.
bool is_formula(std::string_view text) {
  if (text.empty() || std::string_view("=+-@\t\r").find(text[0]) == std::string_view::npos) return false;
  return (text[0] != '+' && text[0] != '-') ||
         text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

/// Takes at most 3 bytes more than twice the text.
char* put_quoted(char* out, std::string_view text, std::atomic<bool>& defused) {
  *out++ = '"';
  if (is_formula(text)) {
    *out++ = '\'';
    defused = true;
  }
  for (const char c : text) {
    if (c == '"') *out++ = c;
    *out++ = c;
  }
  *out++ = '"';
  return out;
}

/// Colours and labels are mostly under 256, and a table spares the branches on their lengths.
struct Digits {
  std::array<char, 3> text;
  std::uint8_t size;
};
constexpr auto kByteDigits = [] {
  std::array<Digits, 256> table{};
  for (int value = 0; value < 256; ++value) {
    for (const int unit : {100, 10, 1}) {
      if (value >= unit || unit == 1) table[value].text[table[value].size++] = '0' + (value / unit % 10);
    }
  }
  return table;
}();

/// fmt is quicker than to_chars. It has a branch for a null `out`, of which gcc would warn.
template <class T>
[[gnu::nonnull, gnu::noinline]] char* put_float(char* out, T value) {
  if (std::isnan(value)) return std::copy_n("nan", 3, out);  // few readers take -nan
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

char* put_number(char* out, Scalar type, const std::byte* at) {
  return with_type(type, [=]<class T>(T /*zero*/) {
    const T value = load<T>(at);
    if constexpr (std::is_floating_point_v<T>) {
      return put_float(out, value);
    } else {
      const auto index = static_cast<std::uint64_t>(std::int64_t{0} + value);
      if (index >= kByteDigits.size()) return std::to_chars(out, out + kMostNumberBytes, value).ptr;
      std::memcpy(out, &kByteDigits[index], sizeof(Digits));
      return out + kByteDigits[index].size;
    }
  });
}

/// A line is the kept numbers, the words, and the labels.
class Lines {
 public:
  Lines(const Labelled& scan, ThreadPool& pool, std::vector<std::string>& notes)
      : scan_(scan), columns_(kept_columns(scan.contents, pool)) {
    unpack_color(columns_);
    kept_ = columns_.size();
    add_labels(columns_, kLabelNames, notes);
    stride_ = pack(columns_);
    for (const Column& column : columns_) names_.push_back(column.name);
    if (const Element* const words = find_words(scan.contents)) {
      words_ = *words;
      word_starts_ = record_starts(words_);
    }
    for (const Property& word : words_.properties) {
      const bool taken = std::ranges::count(names_, word.name) != 0;
      names_.insert(names_.end() - kLabelNames.size(),
                    taken ? displaced_name(word.name, names_, notes) : word.name);
    }
  }

  std::size_t stride() const { return stride_; }
  bool defused() const { return defused_; }

  std::string header() {
    std::string line;
    for (const std::string& name : names_) {
      std::string cell((2 * name.size()) + 3, '\0');
      cell.resize(put_quoted(cell.data(), name, defused_) - cell.data());
      line += (plain_name(name) == name ? name : cell) + ',';
    }
    line.back() = '\n';
    return line;
  }

  Buffer<char> format(const Slab& slab, std::size_t begin, std::size_t end) {
    Buffer<std::byte> records((end - begin) * stride_);
    fill_columns(scan_, slab, columns_, begin, end, records.data(), stride_);
    std::span<const std::byte> words;
    if (!word_starts_.empty()) {
      words =
          words_.records.span.first(word_starts_[slab.first + end]).subspan(word_starts_[slab.first + begin]);
    }
    Buffer<char> text(((end - begin) * names_.size() * kMostNumberBytes) + (2 * words.size()));
    char* out = text.data();
    for (std::size_t at = 0; at < records.size(); at += stride_) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (i == kept_) out = put_words(out, words);
        out = put_number(out, columns_[i].type, &records[at + columns_[i].offset]);
        *out++ = ',';
      }
      out[-1] = '\n';
    }
    text.resize(out - text.data());
    return text;
  }

 private:
  /// Takes one point's words off the front of `rest`.
  char* put_words(char* out, std::span<const std::byte>& rest) {
    for (const Property& column : words_.properties) {
      const std::size_t bytes = value_bytes(column, rest, false);
      const auto word = rest.first(bytes).subspan(size_of(*column.length_type));
      out = put_quoted(out, {reinterpret_cast<const char*>(word.data()), word.size()}, defused_);
      *out++ = ',';
      rest = rest.subspan(bytes);
    }
    return out;
  }

  const Labelled& scan_;
  Columns columns_;
  std::size_t kept_ = 0;
  std::size_t stride_ = 0;
  std::vector<std::string> names_;
  Element words_;
  std::vector<std::size_t> word_starts_;
  std::atomic<bool> defused_ = false;
};

}  // namespace

std::vector<std::string> write_csv(OutputFile& file, const Labelled& scan, ThreadPool& pool) {
  std::vector<std::string> notes;
  note_left_out(scan.contents, "CSV", {.words = true}, notes);
  Lines lines(scan, pool, notes);
  const std::string header = lines.header();
  file.write_at(0, header);
  std::size_t at = header.size();
  const std::size_t step = rows_per_block(4 * lines.stride());  // text is that much longer
  for_each_slab(scan.contents, pool, [&](const Slab& slab) {
    const auto sizes = write_pieces(pool, file, at, (slab.rows + step - 1) / step, [&](std::size_t i) {
      return lines.format(slab, i * step, std::min(slab.rows, (i + 1) * step));
    });
    for (const std::size_t size : sizes) at += size;
  });
  if (lines.defused())
    notes.emplace_back("text that a spreadsheet would run as a formula has a ' put before it");
  return notes;
}

}  // namespace roomcut::io
