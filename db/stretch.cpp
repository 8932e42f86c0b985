#include "db/stretch.hpp"

#include <algorithm>

#include "db/repeats.hpp"
#include "db/trend.hpp"

namespace vkdyno::db {
namespace {

constexpr std::size_t reach = 2 * stats::step_context;

stats::Observation observation_of(std::span<const stats::Reading> readings) {
  const double first = readings.front().value;
  stats::Observation observation{first, first, first, static_cast<int>(readings.size())};
  for (const stats::Reading& reading : readings.subspan(1)) {
    observation.mean += (reading.value - first) / observation.jobs;
    observation.least = std::min(observation.least, reading.value);
    observation.greatest = std::max(observation.greatest, reading.value);
  }
  return observation;
}

/// Reads back from `stretch.ranks.high`, and sets `stretch.ranks.low` to where it stopped.
void read_entries(Connection& connection, std::int64_t lowest_edit, Stretch& stretch) {
  auto rows = connection.query(R"(
    SELECT value, low, high, rounds, definition, shader_id, driver_id, rank,
           iif(by_commit, commit_id, job_id), job_id
    FROM points WHERE series_id = ? AND by_commit = ? AND rank <= ?
    ORDER BY rank DESC, commit_id DESC, job_id DESC)",
                               stretch.series, stretch.by_commit, stretch.ranks.high);
  RepeatGroup group;
  std::size_t before_edits = 0;
  for (bool more = rows.step(); more;) {
    Entry entry{rows.get<std::int64_t>(7), rows.get<std::int64_t>(8), rows.get<std::int64_t>(9)};
    if (entry.rank < lowest_edit && ++before_edits > reach &&
        entry.rank != stretch.entries.back().rank) {
      stretch.ranks.low = stretch.entries.back().rank;
      break;
    }
    group.clear();
    bool is_newest = true;
    do {
      const bool has_value = rows.get<std::optional<double>>(0).has_value();
      if (std::exchange(is_newest, false)) entry.ok = has_value;
      if (has_value) group.offer(rows);
      more = rows.step();
    } while (more && rows.get<std::int64_t>(8) == entry.place);
    if (!group.readings().empty()) {
      entry.definition = group.definition();
      entry.observation = observation_of(group.readings());
    }
    stretch.entries.push_back(entry);
  }
  std::ranges::reverse(stretch.entries);
}

}  // namespace

std::optional<Stretch> load_stretch(Connection& connection, const EditedSeries& edited) {
  Stretch stretch{.series = edited.id, .ranks = RankRange::all()};
  auto series = connection.query("SELECT project_id, better FROM series WHERE id = ? AND measured",
                                 edited.id);
  if (!series.step()) return std::nullopt;
  series.into(stretch.project, stretch.better);

  stretch.by_commit = follows_commits(connection, edited.id);
  const auto& [of_jobs, of_commits] = edited.ranks;
  // A series that has lost its last commit goes back to its jobs.
  const RankRange ranks = stretch.by_commit    ? of_commits
                          : of_commits.empty() ? of_jobs
                                               : RankRange::all();
  if (ranks.empty()) return std::nullopt;

  const auto beyond = connection.one<std::int64_t>(R"(
    SELECT DISTINCT rank FROM points WHERE series_id = ? AND by_commit = ? AND rank > ?
    ORDER BY rank LIMIT 1 OFFSET ?)",
                                                   edited.id, stretch.by_commit, ranks.high, reach);
  if (beyond) stretch.ranks.high = *beyond - 1;
  read_entries(connection, ranks.low, stretch);
  return stretch;
}

}  // namespace vkdyno::db
