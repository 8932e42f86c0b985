#include "api/reports/output_checks.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "api/reports/row_groups.hpp"
#include "core/base/text.hpp"

namespace vkdyno::api {
namespace {

using core::OutputMatch;

/// Of each kind. The table's column and the JSON have every row.
constexpr std::size_t most_lines = 10;

std::string lines_of(const core::Comparison& comparison, OutputMatch match, std::string_view lead,
                     Quote quote, std::span<const std::string> labels) {
  std::map<std::string_view, Rows> by_detail;
  std::size_t unlisted = 0;
  for (const core::ComparisonRow& row : comparison.rows) {
    if (!row.output || row.output->match != match) continue;
    if (by_detail.size() < most_lines || by_detail.contains(row.output->detail)) {
      by_detail[row.output->detail].push_back(&row);
    } else {
      ++unlisted;
    }
  }
  std::string text;
  for (const auto& [detail, rows] : by_detail) {
    double largest = 0;
    for (const core::ComparisonRow* row : rows) {
      largest = std::max(largest, row->output->largest_difference.value_or(0));
    }
    const std::string subject =
        labels.empty() ? subject_of(*rows[0]) : labels[rows[0] - comparison.rows.data()];
    text +=
        std::format("{} in {}{}{}{}\n", lead,
                    rows.size() == 1 ? quote(subject) : core::counted(rows.size(), "row"),
                    detail.empty() ? "" : ": ", quote(detail),
                    largest > 0 ? std::format("; the largest difference is {:.3g}", largest) : "");
  }
  if (unlisted > 0) text += std::format("{} in {}\n", lead, core::counted(unlisted, "more row"));
  return text;
}

}  // namespace

std::string output_lines(const core::Comparison& comparison, std::string_view mark, Quote quote,
                         std::span<const std::string> labels) {
  std::string text;
  for (const auto& [match, finding] : {std::pair(OutputMatch::different, "differ"),
                                       {OutputMatch::equal, "are equal"},
                                       {OutputMatch::verified, "are verified"},
                                       {OutputMatch::unchecked, "are unchecked"}}) {
    text += lines_of(comparison, match, std::format("{}Outputs {}", mark, finding), quote, labels);
  }
  return text;
}

}  // namespace vkdyno::api
