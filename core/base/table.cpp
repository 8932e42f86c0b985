#include "core/base/table.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/text.hpp"

namespace vkdyno::core {
namespace {

constexpr std::string_view gap = "  ";

/// Takes the first words that fit, and at least one.
std::string_view take_line(std::string_view& text, std::size_t width) {
  std::size_t end = text_width(text) <= width ? text.size() : std::min(text.find(' '), text.size());
  while (end < text.size()) {
    const std::size_t next = std::min(text.find(' ', end + 1), text.size());
    if (text_width(text.substr(0, next)) > width) break;
    end = next;
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return line;
}

}  // namespace

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_.front().push_back(column.title);
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

/// The widest of the columns that wrap gives way first.
std::vector<std::size_t> Table::widths_within(std::size_t room) const {
  constexpr std::size_t narrowest = 20;
  std::vector<std::size_t> widths;
  std::size_t total = 0;
  for (const Column& column : columns_) {
    const std::size_t cells = cell_width(widths.size());
    widths.push_back(cells == 0 ? 0 : std::max(cells, text_width(column.title)));
    if (cells > 0) total += widths.back() + gap.size();
  }
  const auto spare = [&](std::size_t i) { return columns_[i].wraps ? widths[i] : 0; };
  for (; total > room + gap.size(); --total) {
    const std::size_t widest =
        std::ranges::max(std::views::iota(std::size_t{0}, widths.size()), {}, spare);
    if (spare(widest) <= narrowest) break;
    --widths[widest];
  }
  return widths;
}

std::string Table::text(std::size_t room) const {
  const std::vector<std::size_t> widths = widths_within(room);
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::vector<std::string_view> rest(row.begin(), row.end());
    for (bool has_more = true; std::exchange(has_more, false);) {
      std::string line;
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (widths[column] == 0) continue;
        const std::string cell(take_line(rest[column], widths[column]));
        const std::string padding(widths[column] - std::min(widths[column], text_width(cell)), ' ');
        line += columns_[column].align == Align::left ? cell + padding : padding + cell;
        line += gap;
        has_more = has_more || !rest[column].empty();
      }
      text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
    }
  }
  return text;
}

std::string Table::markdown() const {
  std::vector<std::string> lines(rows_.size(), "|");
  std::string rule = "|";
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (cell_width(column) == 0) continue;
    for (std::size_t row = 0; row < rows_.size(); ++row)
      lines[row] += ' ' + rows_[row][column] + " |";
    rule += columns_[column].align == Align::left ? " --- |" : " ---: |";
  }
  lines.insert(lines.begin() + 1, rule);
  return join(lines, "\n") + '\n';
}

std::size_t Table::cell_width(std::size_t column) const {
  std::size_t width = 0;
  for (std::size_t row = 1; row < rows_.size(); ++row) {
    width = std::max(width, text_width(rows_[row][column]));
  }
  return width;
}

}  // namespace vkdyno::core
