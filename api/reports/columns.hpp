// What makes a table fit a terminal. The width is fixed, so that a pipe, a log and the API all get
// the same text. Sentences are not wrapped, so that they can be searched for.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/table.hpp"

namespace vkdyno::api {

using core::terminal_width;

struct Column {
  std::string title;
  core::Table::Align align = core::Table::Align::left;
  /// It may give way to a line above the table, when all rows have the same text in it.
  bool may_be_shared = false;
  std::vector<std::string> cells;
};

/// Of the longest line of columns_text().
std::size_t width_of(std::span<const Column> columns);

std::string columns_text(std::span<const Column> columns);

/// Empties columns that may be shared, from the left, until the rest fit in `room`. Returns
/// "title=text" for each. Rows that are marked in `blank` have no say.
std::vector<std::string> take_shared(std::span<Column> columns, std::size_t room,
                                     const std::vector<bool>& blank = {});

/// `lead` and then the items, on as many lines as they need.
std::string wrapped_list(std::string lead, std::span<const std::string> items,
                         std::string_view separator = ",");

/// The two on one line if they fit, with a space between them, and otherwise on two.
std::string one_line_or_two(const std::string& first, const std::string& second);

/// Warnings and causes, numbered, and each said once however many rows it concerns.
class Footnotes {
 public:
  /// "[1]"
  std::string mark(const std::string& remark);

  /// Empty, or a blank line and the notes.
  std::string text() const { return text_.empty() ? "" : '\n' + text_; }

 private:
  std::map<std::string, std::string> marks_;
  std::string text_;
};

}  // namespace vkdyno::api
