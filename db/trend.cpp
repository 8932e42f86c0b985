#include "db/trend.hpp"

#include <format>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"
#include "db/commit_names.hpp"
#include "db/projects.hpp"
#include "db/repeats.hpp"
#include "db/series.hpp"
#include "stats/thinning.hpp"

namespace vkdyno::db {
namespace {

using Limits = std::numeric_limits<std::int64_t>;

// Both give the same columns, newest first. A point's time is its commit's, or else its job's.
constexpr std::string_view main_points = R"(
  SELECT value, low, high, rounds, definition, shader_id, driver_id, commit_id, job_id, name,
         coalesce(time, (SELECT time FROM runs WHERE job_id = points.job_id))
  FROM points LEFT JOIN commits ON commits.id = commit_id
  WHERE series_id = ?1 AND by_commit = ?6 AND value IS NOT NULL
    AND (points.rank, commit_id) >= (?2, ?3) AND (points.rank, commit_id) <= (?4, ?5)
  ORDER BY points.rank DESC, commit_id DESC, job_id DESC)";

constexpr std::string_view branch_points = R"(
  SELECT value, low, high, rounds, definition, shader_id, placed.driver_id, commits.id,
         placed.job_id, name, coalesce(commits.time, runs.time)
  FROM branch_commits
  CROSS JOIN commits ON commits.id = branch_commits.commit_id
  CROSS JOIN runs ON runs.commit_id = commits.id
  JOIN placed_results AS placed ON placed.job_id = runs.job_id
  WHERE branch_commits.project_id = ?6 AND branch = ?7 AND series_id = ?1 AND value IS NOT NULL
    AND (commits.rank, commits.id) >= (?2, ?3) AND (commits.rank, commits.id) <= (?4, ?5)
  ORDER BY commits.rank DESC, commits.id DESC, placed.job_id DESC)";

/// One end of the range: a place in commit order, or a time. The other is left open.
struct Bound {
  std::int64_t rank = 0;
  std::int64_t commit = 0;
  core::Time time;
};

Bound bound_of(Connection& connection, std::int64_t project, const std::string& text,
               const std::string& field, std::int64_t open) {
  const auto at = [](std::int64_t ms) { return core::Time(std::chrono::milliseconds(ms)); };
  if (text.empty()) return {open, open, at(open)};
  if (const auto commit = find_commit(connection, project, text, field)) {
    return {commit->rank, commit->id, at(open)};
  }
  if (const auto time = core::parse_time(text)) return {open, open, *time};
  // A shorter number is a mistyped commit, not a moment in 1970.
  constexpr std::size_t fewest_digits = 12;
  const auto milliseconds = core::parse_integer(text);
  if (milliseconds && (text.size() >= fewest_digits || *milliseconds == 0)) {
    return {open, open, at(*milliseconds)};
  }
  throw core::field_error(field,
                          std::format("{} is neither a commit of the project nor an RFC 3339 time",
                                      core::in_quotes(text)),
                          core::ErrorKind::not_found);
}

void require_branch(Connection& connection, std::int64_t project, const std::string& branch) {
  if (connection.one<int>("SELECT 1 FROM branch_commits WHERE project_id = ? AND branch = ?",
                          project, branch)) {
    return;
  }
  const auto branches = list_branches(connection, project);
  const std::vector<std::string_view> known(branches.begin(), branches.end());
  throw core::field_error("branch", core::unknown_name("branch", branch, known),
                          core::ErrorKind::not_found);
}

struct Placed : core::Point {
  std::int64_t driver_id = 0;
};

/// Oldest first.
std::vector<Placed> read_points(Statement& rows, core::Time from, core::Time to, std::size_t most) {
  std::vector<Placed> points;
  RepeatGroup group;
  for (bool more = rows.step(); more && points.size() < most;) {
    const auto commit = rows.get<std::int64_t>(7);
    core::Point point{.commit = rows.get<std::optional<std::string>>(9),
                      .time = rows.get<core::Time>(10),
                      .job = rows.get<std::int64_t>(8)};
    group.clear();
    do {
      group.offer(rows);
      more = rows.step();
    } while (more && point.commit && rows.get<std::int64_t>(7) == commit);
    if (point.time < from || point.time > to) continue;

    const stats::Estimate estimate = stats::combine(group.readings());
    point.value = estimate.value;
    if (estimate.interval) {
      point.low = estimate.interval->low;
      point.high = estimate.interval->high;
    }
    point.repeats = static_cast<int>(group.readings().size()) - 1;
    point.definition = group.definition();
    points.push_back({std::move(point), group.driver()});
  }
  std::ranges::reverse(points);
  return points;
}

std::vector<Placed> thinned(std::vector<Placed> points, std::size_t most) {
  if (points.size() <= most) return points;
  std::vector<double> values;
  for (const Placed& point : points) values.push_back(point.value);
  std::vector<Placed> kept;
  for (const std::size_t i : stats::thin(values, most)) kept.push_back(std::move(points[i]));
  return kept;
}

std::vector<core::Point> with_new_drivers(Connection& connection, std::vector<Placed> placed) {
  for (std::size_t i = 1; i < placed.size(); ++i) {
    if (placed[i].driver_id == placed[i - 1].driver_id) continue;
    placed[i].driver = connection
                           .one<std::string>(
                               "SELECT trim(concat_ws(' ', text ->> 'name', text ->> 'version')) "
                               "FROM texts WHERE id = ?",
                               placed[i].driver_id)
                           .value_or("");
  }
  return {std::make_move_iterator(placed.begin()), std::make_move_iterator(placed.end())};
}

}  // namespace

bool follows_commits(Connection& connection, std::int64_t series) {
  return connection
      .one<int>("SELECT 1 FROM points WHERE series_id = ? AND by_commit = 1 AND value IS NOT NULL",
                series)
      .has_value();
}

core::Trend load_trend(Connection& connection, std::int64_t series, const core::TrendQuery& query) {
  core::Trend trend{load_series(connection, series)};
  const core::Project project = require_project(connection, trend.series.project);
  const Bound from = bound_of(connection, project.id, query.from, "from", Limits::min());
  const Bound to = bound_of(connection, project.id, query.to, "to", Limits::max());

  const bool on_main = query.branch.empty() || query.branch == project.main_branch;
  if (!on_main) require_branch(connection, project.id, query.branch);
  // Ranks of commits say nothing about jobs that have none.
  const bool by_commit = from.commit != Limits::min() || to.commit != Limits::max() ||
                         follows_commits(connection, series);
  auto rows = on_main ? connection.query(main_points, series, from.rank, from.commit, to.rank,
                                         to.commit, by_commit)
                      : connection.query(branch_points, series, from.rank, from.commit, to.rank,
                                         to.commit, project.id, query.branch);
  auto points =
      read_points(rows, from.time, to.time, query.last.value_or(std::numeric_limits<int>::max()));
  trend.total = std::ssize(points);
  trend.points = with_new_drivers(connection, thinned(std::move(points), query.max_points));
  return trend;
}

}  // namespace vkdyno::db
