// The text files of recordings: lines of words, with # before a comment.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roomcut::sensors {

/// The value of `word`, if it is nothing but a finite number.
std::optional<double> parse_number(std::string_view word);

/// Like `parse_number`, but refuses anything else.
double number_of(std::string_view word);

/// The words of a line, between blanks, commas, semicolons or quotes.
std::vector<std::string_view> fields_of(std::string_view line);

/// The same, which must all be numbers.
std::vector<double> numbers_of(std::string_view line);

/// Calls `visit` with each line that is no comment and not blank, trimmed. An Error gets the line's number.
/// With `errors`, it is added to them, and the other lines go on.
void for_each_line(std::string_view text, const std::function<void(std::string_view)>& visit,
                   std::vector<std::string>* errors = nullptr);

}  // namespace roomcut::sensors
