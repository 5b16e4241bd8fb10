#include "host/sensors/text_lines.hpp"

#include <fast_float/fast_float.h>

#include <cmath>

#include "host/io/failure.hpp"
#include "host/io/words.hpp"

namespace roomcut::sensors {

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

double number_of(std::string_view word) {
  if (const auto value = parse_number(word)) return *value;
  io::refuse("{} is not a finite number", io::excerpt(word));
}

std::vector<std::string_view> fields_of(std::string_view line) {
  constexpr std::string_view kSeparators = " \t\r\n,;\"";
  std::vector<std::string_view> fields;
  for (std::size_t begin = line.find_first_not_of(kSeparators); begin != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(kSeparators, begin);
    fields.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(kSeparators, end);
  }
  return fields;
}

std::vector<double> numbers_of(std::string_view line) {
  std::vector<double> numbers;
  for (const std::string_view field : fields_of(line)) numbers.push_back(number_of(field));
  return numbers;
}

void for_each_line(std::string_view text, const std::function<void(std::string_view)>& visit,
                   std::vector<std::string>* errors) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = io::trimmed(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    if (line.empty() || line.starts_with('#')) continue;
    try {
      io::in_place(fmt::format("line {}", number), [&] { visit(line); });
    } catch (const Error& error) {
      if (errors == nullptr) throw;
      errors->emplace_back(error.what());
    }
  }
}

}  // namespace roomcut::sensors
