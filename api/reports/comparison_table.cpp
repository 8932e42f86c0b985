#include "api/reports/comparison_table.hpp"

#include <format>

#include "core/table.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace vkdyno::api {
namespace {

constexpr auto right = core::Table::Align::right;

std::string place_of(const core::Series& series) {
  return core::device_label(series) + (series.variant.empty() ? "" : ", " + series.variant);
}

/// Empty unless all series have the same.
std::string common_place(const core::Comparison& comparison) {
  if (comparison.rows.empty()) return {};
  const std::string first = place_of(comparison.rows.front().series);
  const auto there = [&](const auto& item) { return place_of(item.series) == first; };
  const bool all =
      std::ranges::all_of(comparison.rows, there) && std::ranges::all_of(comparison.missing, there);
  return all ? first : "";
}

std::vector<std::string> subject_cells(const core::Series& series, bool with_place) {
  return {with_place ? place_of(series) : "", core::case_label(series.benchmark, series.params),
          series.metric};
}

std::string rows_text(const core::Comparison& comparison, bool with_place) {
  core::Table table({{"device"},
                     {"benchmark"},
                     {"metric"},
                     {"base", right},
                     {"head", right},
                     {"change", right},
                     {"95% interval"},
                     {"verdict"},
                     {"note"}});
  for (const core::ComparisonRow& row : comparison.rows) {
    auto cells = subject_cells(row.series, with_place);
    cells.push_back(core::format_quantity(row.base, row.series.unit));
    cells.push_back(row.head ? core::format_quantity(*row.head, row.series.unit) : "");
    cells.push_back(row.change ? core::format_change(*row.change) : "");
    cells.push_back(row.interval ? std::format("{} to {}", core::format_change(row.interval->low),
                                               core::format_change(row.interval->high))
                                 : "");
    cells.emplace_back(name_of(row.verdict));
    cells.push_back(row.note);
    table.add(std::move(cells));
  }
  return table.text();
}

std::string missing_text(const core::Comparison& comparison, bool with_place) {
  if (comparison.missing.empty()) return {};
  core::Table table({{"device"}, {"not compared"}, {"metric"}, {"reason"}});
  for (const auto& [series, reason] : comparison.missing) {
    auto cells = subject_cells(series, with_place);
    cells.push_back(reason);
    table.add(std::move(cells));
  }
  return '\n' + table.text();
}

std::string summary_line(const core::Comparison& comparison) {
  std::vector<std::string> counts;
  for (std::size_t i = 0; i < comparison.counts.rows.size(); ++i) {
    const auto verdict = static_cast<core::Verdict>(i);
    if (comparison.counts[verdict] == 0) continue;
    counts.push_back(std::format("{} {}", comparison.counts[verdict], name_of(verdict)));
  }
  return std::format("Verdict: {} ({}; threshold {:g}%)\n", name_of(comparison.verdict),
                     core::join(counts, ", "), comparison.criteria.threshold * 100);
}

}  // namespace

std::string comparison_table(const core::Comparison& comparison) {
  const std::string place = common_place(comparison);
  const std::string title = std::format("Base {}, head {}{}{}", comparison.base, comparison.head,
                                        place.empty() ? "" : ": ", place);
  return std::format("{}\n\n{}{}\n{}", core::printable(title), rows_text(comparison, place.empty()),
                     missing_text(comparison, place.empty()), summary_line(comparison));
}

}  // namespace vkdyno::api
