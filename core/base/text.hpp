// Small operations on names and numbers that users type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vkdyno::core {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// Splits at each separator; n separators give n + 1 pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

template <class Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string joined;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) joined += separator;
    joined += piece;
    first = false;
  }
  return joined;
}

/// Empty unless the whole text is one number.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// Empty unless the whole text is one finite number.
std::optional<double> parse_number(std::string_view text);

/// `*` matches any run of characters and `?` any one; ASCII case is ignored.
bool glob_matches(std::string_view pattern, std::string_view text);
bool is_glob(std::string_view text);

/// The longest start of at most this many bytes that does not end inside a character.
std::string_view first_bytes(std::string_view text, std::size_t most);

/// "a, b, c, d, e and 3 more". Names of any length give a text that fits in a warning.
template <class Range>
std::string some_of(const Range& names) {
  const std::vector<std::string> shown(names.begin(),
                                       std::ranges::next(names.begin(), 5, names.end()));
  const std::size_t rest = names.size() - shown.size();
  return std::string(first_bytes(join(shown, ", "), 3000)) +
         (rest == 0 ? "" : " and " + std::to_string(rest) + " more");
}

/// "1 round", "2 rounds".
std::string counted(std::size_t count, std::string_view noun);

/// Users' text for a message: in quotes, and cut short when it is long.
std::string in_quotes(std::string_view text);

/// Users' text for a terminal: control characters become spaces.
std::string printable(std::string_view text);

/// `unknown KIND "given"`, followed by the nearest known name, or else by the choices when few.
std::string unknown_name(std::string_view kind, std::string_view given,
                         std::span<const std::string_view> known);

/// The same for any range that holds the names.
template <class Range>
std::string unknown_name(std::string_view kind, std::string_view given, const Range& known) {
  const std::vector<std::string_view> names(known.begin(), known.end());
  return unknown_name(kind, given, std::span(names));
}

}  // namespace vkdyno::core
