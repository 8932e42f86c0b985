#include "db/pairs.hpp"

#include <limits>
#include <map>

#include "db/devices.hpp"
#include "db/history.hpp"
#include "db/repeats.hpp"
#include "db/trend.hpp"

namespace vkdyno::db {
namespace {

/// More would add little to the estimate, and reach further into how the machine once was.
constexpr std::size_t history_points = 40;
constexpr std::int64_t end_of_history = std::numeric_limits<std::int64_t>::max();

/// The part of a series that drift is learnt from: what led up to the base, without the sides.
struct Past {
  bool by_commit = true;
  std::int64_t rank = end_of_history;
  std::pair<std::int64_t, std::int64_t> commits{-1, -1};
  std::pair<std::int64_t, std::int64_t> jobs{-1, -1};
};

bool has_values(const stats::Pair& pair) {
  return pair.base && pair.head && !pair.base->readings.empty() && !pair.head->readings.empty();
}

stats::Drift drift_of(Connection& connection, const stats::Pair& pair, const Past& past) {
  if (!has_values(pair) || (pair.base->exact && pair.head->exact)) return {};
  auto rows = connection.query(R"(
    SELECT value, low, high, rounds, definition, shader_id, driver_id, commit_id, adaptive
    FROM points
    WHERE series_id = ? AND by_commit = ? AND rank <= ? AND value IS NOT NULL
      AND commit_id NOT IN (?, ?) AND job_id NOT IN (?, ?)
    ORDER BY rank DESC, commit_id DESC, job_id DESC)",
                               pair.series.id, past.by_commit, past.rank, past.commits.first,
                               past.commits.second, past.jobs.first, past.jobs.second);
  std::vector<stats::Repeats> history;
  history.reserve(history_points);
  RepeatGroup group;
  for (bool more = rows.step(); more && history.size() < history_points;) {
    const auto commit = rows.get<std::int64_t>(7);
    group.clear();
    do {
      group.offer(rows, rows.get<bool>(8));
      more = rows.step();
    } while (more && commit != 0 && rows.get<std::int64_t>(7) == commit);
    if (group.definition() != pair.base->definition) break;
    history.push_back(stats::summarize(group.readings()));
  }
  stats::Drift drift = stats::learn_drift(history);
  drift.device = pair.drift.device;
  return drift;
}

std::map<std::int64_t, core::DeviceType> device_types(Connection& connection) {
  std::map<std::int64_t, core::DeviceType> types;
  for (const core::Device& device : list_devices(connection)) types[*device.id] = device.type;
  return types;
}

/// By the id of their text.
std::map<std::int64_t, std::optional<core::Driver>> drivers_at(Connection& connection,
                                                               std::int64_t commit) {
  std::map<std::int64_t, std::optional<core::Driver>> drivers;
  auto rows = connection.query(
      "SELECT DISTINCT id, text FROM runs JOIN texts ON id = driver_id WHERE commit_id = ?",
      commit);
  while (rows.step()) drivers[rows.get<std::int64_t>(0)] = rows.json<core::Driver>(1);
  return drivers;
}

/// By series. The newest result decides whether the series is `ok` at the commit.
std::map<std::int64_t, stats::Side> sides_at(Connection& connection, std::int64_t commit,
                                             bool with_rounds) {
  auto drivers = drivers_at(connection, commit);
  std::map<std::int64_t, stats::Side> sides;
  std::map<std::int64_t, RepeatGroup> groups;
  auto rows = connection.query(R"(
    SELECT value, low, high, length(rounds) / 8, definition, shader_id, driver_id, series_id,
           status, reason, exact, adaptive, size, clock_ns, rounds
    FROM runs CROSS JOIN results USING (job_id)
    WHERE commit_id = ? AND NOT aside AND (value IS NOT NULL OR status <> 'ok')
    ORDER BY runs.job_id DESC)",
                               commit);
  while (rows.step()) {
    const auto series = rows.get<std::int64_t>(7);
    const auto status = rows.get<core::Status>(8);
    const auto [entry, is_newest] = sides.try_emplace(series);
    stats::Side& side = entry->second;
    if (is_newest) {
      side = {.status = status,
              .reason = rows.get<std::string>(9),
              .definition = rows.get<int>(4),
              .exact = rows.get<bool>(10),
              .driver = drivers[rows.get<std::int64_t>(6)],
              .size = rows.get<std::int64_t>(12),
              .clock_ns = rows.get<double>(13)};
    }
    if (status != core::Status::ok || side.status != status) continue;
    RepeatGroup& group = groups[series];
    const std::size_t counted = group.readings().size();
    group.offer(rows, rows.get<bool>(11));
    if (with_rounds && group.readings().size() > counted) {
      const std::vector<double> rounds = unpacked(rows.get<Blob>(14));
      side.rounds.insert(side.rounds.begin(), rounds.begin(), rounds.end());
    }
  }
  for (const auto& [series, group] : groups) sides[series].readings = group.readings();
  return sides;
}

}  // namespace

std::vector<stats::Pair> pair_commits(Connection& connection, const StoredCommit& base,
                                      const StoredCommit& head, const SeriesFilter& filter,
                                      bool with_rounds) {
  std::map<std::int64_t, stats::Pair> by_series;
  for (auto& [series, side] : sides_at(connection, base.id, with_rounds))
    by_series[series].base = std::move(side);
  for (auto& [series, side] : sides_at(connection, head.id, with_rounds))
    by_series[series].head = std::move(side);

  const SeriesMatcher matches(connection, filter);
  const auto types = device_types(connection);
  const Past past{.rank = base.rank, .commits = {base.id, head.id}};
  std::vector<stats::Pair> pairs;
  pairs.reserve(by_series.size());
  for (auto& [series, pair] : by_series) {
    pair.series = load_series(connection, series);
    if (!matches(pair.series)) continue;
    pair.drift.device = types.at(pair.series.device_id);
    pair.drift = drift_of(connection, pair, past);
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

std::vector<stats::Pair> pair_jobs(Connection& connection, const core::Job& base,
                                   const core::Job& head, const SeriesFilter& filter) {
  std::vector<stats::Pair> pairs = stats::pair_jobs(base, head);
  const SeriesMatcher matches(connection, filter);
  std::erase_if(pairs, [&](const stats::Pair& pair) { return !matches(pair.series); });

  const auto rank = connection.one<std::int64_t>(
      "SELECT rank FROM runs JOIN commits ON commits.id = commit_id WHERE job_id = ?", base.id);
  const auto time = connection.one<std::int64_t>("SELECT time FROM runs WHERE job_id = ?", base.id);
  for (stats::Pair& pair : pairs) {
    const bool by_commit = follows_commits(connection, pair.series.id);
    pair.drift = drift_of(connection, pair,
                          {.by_commit = by_commit,
                           .rank = (by_commit ? rank : time).value_or(end_of_history),
                           .jobs = {*base.id, *head.id}});
  }
  return pairs;
}

}  // namespace vkdyno::db
