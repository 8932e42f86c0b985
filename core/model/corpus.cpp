#include "core/model/corpus.hpp"

#include <algorithm>
#include <format>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace vkdyno::core {
namespace {

using Row = ShaderTable::Row;

const Row* namesake_in(const ShaderTable& table, const Row& row) {
  const auto found = std::ranges::lower_bound(
      table.rows, row, [](const Row& a, const Row& b) { return std::is_lt(compare_names(a, b)); });
  const bool exists = found != table.rows.end() && std::is_eq(compare_names(*found, row));
  return exists && found->status == Status::ok && row.status == Status::ok ? &*found : nullptr;
}

/// By the metrics of `first`, over its shaders. One that `round` lacks counts as it did at first.
std::vector<double> totals_of(const ShaderTable& first, const ShaderTable& round) {
  std::vector<std::size_t> columns;
  for (const std::string& metric : first.metrics)
    columns.push_back(std::ranges::find(round.metrics, metric) - round.metrics.begin());
  std::vector<double> totals(columns.size());
  for (const Row& row : first.rows) {
    const Row* again = &round == &first ? nullptr : namesake_in(round, row);
    for (std::size_t i = 0; i < totals.size(); ++i)
      totals[i] += again ? again->value(columns[i]) : row.value(i);
  }
  return totals;
}

/// "2 pipelines failed: a, b (their reason)". Empty where no row has this status.
std::string omitted(const ShaderTable& table, Status status) {
  std::map<std::string, std::vector<std::string>> by_reason;
  std::size_t count = 0;
  for (const Row& row : table.rows) {
    if (row.status != status) continue;
    by_reason[row.reason].push_back(row.name());
    ++count;
  }
  if (count == 0) return {};
  std::vector<std::string> groups;
  for (const auto& [reason, names] : by_reason)
    groups.push_back(std::format("{} ({})", first_bytes(some_of(names), 1000), reason));
  return std::format("{} {}: {}", counted(count, "pipeline"),
                     status == Status::failed ? "failed" : "skipped", join(groups, "; "));
}

Result count_of_shaders(const std::string& name, const ShaderTable& table) {
  Result count{
      {.benchmark = name, .metric = std::string(shader_count_metric), .better = Better::higher}};
  count.value = static_cast<double>(std::ranges::count(table.rows, Status::ok, &Row::status));
  count.exact = true;
  count.shader_table = to_csv(table);
  std::string names;
  for (const Row& row : table.rows) {
    if (row.status == Status::ok) names.append(row.name()).push_back('\n');
  }
  count.shader_hash = sha256(names).substr(0, 16);
  if (std::string skipped = omitted(table, Status::unsupported); !skipped.empty())
    count.warnings.push_back(std::move(skipped));
  return count;
}

}  // namespace

std::vector<Result> corpus_results(const std::string& name, std::span<const ShaderTable> rounds,
                                   const Directions& directions) {
  const ShaderTable& table = rounds.front();
  std::vector<Result> results{count_of_shaders(name, table)};
  results[0].rounds.assign(rounds.size(), *results[0].value);
  const std::string shaders = results[0].shader_hash;
  // Totals of nothing would be the same under any driver, and pass any gate.
  if (results[0].value == 0 && std::ranges::count(table.rows, Status::failed, &Row::status) == 0) {
    Result nothing{static_cast<const Quantity&>(results[0])};
    nothing.status = Status::unsupported;
    nothing.reason = "nothing compiled; " + omitted(table, Status::unsupported);
    return {nothing};
  }
  std::vector<std::vector<double>> totals;
  for (const ShaderTable& round : rounds) totals.push_back(totals_of(table, round));

  std::map<std::string, double> unknown;
  for (std::size_t i = 0; i < table.metrics.size(); ++i) {
    const auto quantity = statistic_quantity(table.metrics[i], table.metrics, directions);
    if (!quantity) {
      unknown[table.metrics[i]] = totals[0][i];
      continue;
    }
    Result& total = results.emplace_back(Result{*quantity});
    total.benchmark = name;
    for (const auto& round : totals) total.rounds.push_back(round[i]);
    total.exact = std::ranges::count(total.rounds, total.rounds[0]) == std::ssize(rounds);
    total.value = total.rounds[0];
    total.shader_hash = shaders;
    total.definition = 1 + std::stoi(shaders.substr(0, 7), nullptr, 16);
  }
  if (!unknown.empty()) results[0].warnings.push_back(unknown_statistics_warning(unknown));
  if (std::string failed = omitted(table, Status::failed); !failed.empty()) {
    Result& failure =
        results.emplace_back(Result{{.benchmark = name, .metric = "failed_pipelines"}});
    failure.status = Status::failed;
    failure.reason = std::move(failed);
  }
  return results;
}

std::vector<std::string> differing_shaders(const ShaderTable& one, const ShaderTable& other) {
  std::vector<std::size_t> columns;
  for (const std::string& metric : one.metrics)
    columns.push_back(std::ranges::find(other.metrics, metric) - other.metrics.begin());
  std::vector<std::string> names;
  for (const Row& row : one.rows) {
    const Row* namesake = namesake_in(other, row);
    if (namesake == nullptr) continue;
    bool differs = row.code_hash != namesake->code_hash && !row.code_hash.empty() &&
                   !namesake->code_hash.empty();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      differs |= columns[i] < other.metrics.size() && row.value(i) != namesake->value(columns[i]);
    }
    if (differs) names.push_back(row.name());
  }
  return names;
}

}  // namespace vkdyno::core
