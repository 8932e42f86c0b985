// ministat's input: a number a line, or a column of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vkdyno::api {

struct ColumnChoice {
  std::optional<int> column;  ///< From 1, which is also the default.
  std::string delimiters = " \t";
};

/// `#` starts a comment, and headings before the first number are skipped. Any other line that has
/// no number in the column is an error that names it: ministat would drop it without a word.
std::vector<double> read_numbers(std::string_view text, std::string_view name,
                                 const ColumnChoice& choice);

}  // namespace vkdyno::api
