#include "api/reports/row_groups.hpp"

#include <algorithm>
#include <map>

namespace vkdyno::api {

std::string common_place(const core::Comparison& comparison) {
  if (comparison.rows.empty()) return {};
  const std::string first = place_label(comparison.rows.front().series);
  const auto there = [&](const auto& item) { return place_label(item.series) == first; };
  const bool all =
      std::ranges::all_of(comparison.rows, there) && std::ranges::all_of(comparison.missing, there);
  return all ? first : "";
}

std::string subject_of(const core::ComparisonRow& row) {
  return core::case_label(row.series.benchmark, row.series.params) +
         (row.head_case.empty() ? "" : " -> " + row.head_case);
}

std::vector<MetricRows> rows_by_metric(const core::Comparison& comparison) {
  using Key = std::tuple<std::string, std::string, std::string, core::Better>;
  std::map<Key, Rows> by_metric;
  for (const core::ComparisonRow& row : comparison.rows) {
    const core::Series& series = row.series;
    if (row.head && !is_total(series)) {
      by_metric[{place_label(series), series.metric, series.unit, series.better}].push_back(&row);
    }
  }
  const bool one_place = !common_place(comparison).empty();
  std::vector<MetricRows> groups;
  for (auto& [key, rows] : by_metric) {
    std::ranges::sort(rows, {}, [](const core::ComparisonRow* row) {
      return std::tie(row->series.benchmark, row->series.params);
    });
    groups.push_back({one_place ? "" : std::get<0>(key), std::move(rows)});
  }
  return groups;
}

}  // namespace vkdyno::api
