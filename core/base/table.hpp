#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vkdyno::core {

/// Code points, which is the width for all but wide and combining characters.
std::size_t text_width(std::string_view text);

inline constexpr std::size_t terminal_width = 100;

/// Text in aligned columns. Cells may hold users' text: control characters are not passed on.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string title;
    Align align = Align::left;
    bool wraps = false;  ///< Its cells go on over several lines, where the table is too wide.
  };

  static Column prose(std::string title) { return {std::move(title), Align::left, true}; }

  explicit Table(std::vector<Column> columns);

  /// A short row is padded with empty cells.
  void add(std::vector<std::string> cells);

  /// The titles and the rows. Columns with no text in any row are left out.
  std::string text(std::size_t room = terminal_width) const;

  /// The same as a Markdown table. Cells are passed on as markup.
  std::string markdown() const;

 private:
  /// Of the column's widest cell below the title.
  std::size_t cell_width(std::size_t column) const;
  std::vector<std::size_t> widths_within(std::size_t room) const;

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace vkdyno::core
