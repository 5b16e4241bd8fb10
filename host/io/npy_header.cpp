#include "host/io/npy_header.hpp"

#include <utility>

#include "host/io/cloud_data.hpp"
#include "host/io/failure.hpp"
#include "host/io/limits.hpp"
#include "host/io/records.hpp"
#include "host/io/words.hpp"

namespace roomcut::io {
namespace {

constexpr std::size_t kMaxAxes = 64;  // NumPy's own limit

class DictionaryParser {
 public:
  explicit DictionaryParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() && {
    sequence("{", "}", [this] { entry(); });
    if (header_.item.fields.empty()) refuse("the header gives the array no type; save it again");
    return std::move(header_);
  }

 private:
  [[noreturn]] void fail() const {
    refuse(
        "the header cannot be understood from {} on; save an array of numbers, or of fields that are not "
        "nested",
        excerpt(rest_));
  }

  bool sees(std::string_view token) {
    rest_ = trimmed(rest_, " \t\r\n");
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!sees(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  template <class Item>
  void sequence(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!sees(close)) expect(",");
    }
  }

  std::string_view quoted() {
    if (!sees("'") && !sees("\"")) fail();
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) fail();
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::size_t> shape() {
    std::vector<std::size_t> lengths;
    sequence("(", ")", [&] {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto length = parse_count(digits);
      if (!length || lengths.size() == kMaxAxes) fail();
      lengths.push_back(*length);
      rest_.remove_prefix(digits.size());
      accept("L");  // Python 2's long integers
    });
    return lengths;
  }

  /// `type` is a byte order, a letter and a size, as in "<f4".
  void declare(std::string_view name, std::string_view type, std::size_t count) {
    const std::string_view code = trimmed(type, "<>|=");
    const std::string_view letter = code.substr(0, 1);
    const std::size_t size = parse_count(code.substr(letter.size())).value_or(0);
    if (letter == "V" && name.empty()) return declare_field(header_.item, kPaddingName, Scalar::kUint8, size);
    if (letter == "O")
      refuse("it holds pickled Python objects, which are never loaded; save an array of numbers");
    const auto scalar = scalar_of(letter == "b" ? "u" : letter, size);
    if (!scalar) {
      refuse("the type {} is not an integer, float32 or float64; convert it with astype", excerpt(type));
    }
    if (size > 1) {
      if (has_order_ && header_.big_endian != type.starts_with('>')) {
        refuse("the fields differ in byte order; convert them with astype");
      }
      header_.big_endian = type.starts_with('>');
      has_order_ = true;
    }
    declare_field(header_.item, name, *scalar, count);
  }

  /// Such as ('x', '<f4') or ('normal', '<f4', (3,)).
  void field() {
    expect("(");
    const std::string_view name = quoted();
    expect(",");
    const std::string_view type = quoted();
    std::size_t count = 1;
    if (accept(",") && !sees(")")) {
      constexpr std::size_t kTooMany = kMaxFields + 1;  // the product must not wrap around
      for (const std::size_t length : shape()) count = std::min(count * std::min(length, kTooMany), kTooMany);
    }
    expect(")");
    declare(name, type, count);
  }

  void entry() {
    const std::string_view key = quoted();
    expect(":");
    if (key == "shape") {
      header_.shape = shape();
    } else if (key == "fortran_order") {
      header_.fortran_order = accept("True");
      if (!header_.fortran_order) expect("False");
    } else if (key != "descr" || !header_.item.fields.empty()) {
      fail();
    } else if (sees("[")) {
      header_.structured = true;
      sequence("[", "]", [this] { field(); });
    } else {
      declare("value", quoted(), 1);
    }
  }

  std::string_view rest_;
  NpyHeader header_;
  bool has_order_ = false;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view file) {
  if (!file.starts_with(kNpyMagic)) {
    refuse("it starts with {}, not as numpy.save's files do; is it another format under this name?",
           excerpt(file.substr(0, kNpyMagic.size())));
  }
  // Two bytes of version follow, then the dictionary's length: 16 bits in version 1, and 32 in later ones.
  constexpr std::size_t kLengthAt = kNpyMagic.size() + 2;
  const std::string_view text = file.substr(0, kMaxHeaderBytes);
  if (text.size() < kLengthAt + sizeof(std::uint32_t))
    refuse_endless_header(file.size(), "end of the header");
  const Scalar length_type = text[kNpyMagic.size()] == 1 ? Scalar::kUint16 : Scalar::kUint32;
  const auto length =
      static_cast<std::size_t>(load_number(length_type, &std::as_bytes(std::span(text))[kLengthAt]));
  const std::size_t begin = kLengthAt + size_of(length_type);
  if (length > text.size() - begin) refuse_endless_header(file.size(), "end of the header");

  NpyHeader header = DictionaryParser(text.substr(begin, length)).parse();
  header.bytes = begin + length;
  return header;
}

std::size_t count_items(std::span<const std::size_t> lengths) {
  std::size_t count = 1;
  for (const std::size_t length : lengths) {
    check_point_count(length);  // before the product can wrap around
    check_point_count(count *= length);
  }
  return count;
}

std::size_t count_labels(const NpyHeader& header, std::string_view file) {
  Table items = header.item;
  items.rows = count_items(header.shape);
  if (items.stride == 0) refuse("the array's items are empty; save it again");
  const std::string_view body = file.substr(header.bytes);
  check_nothing_follows(items.rows, "labels", body.substr(measure_records(items, body.size(), "labels")));
  return items.rows;
}

}  // namespace roomcut::io
