#include "db/changes/changes.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <map>
#include <ranges>

#include "core/base/error.hpp"
#include "core/model/job.hpp"
#include "db/changes/job_context.hpp"
#include "db/history/commit_names.hpp"
#include "db/history/projects.hpp"
#include "db/history/series_search.hpp"

namespace vkdyno::db {
namespace {

using Limits = std::numeric_limits<std::int64_t>;

/// A place in a project's history. The changes that share one make a group.
struct Key {
  std::int64_t project = 0;
  int by_commit = 0;
  std::int64_t rank = 0;
  std::int64_t place = 0;

  auto operator<=>(const Key&) const = default;
};

Key key_of_cursor(Connection& connection, std::int64_t id) {
  auto row =
      connection.query("SELECT project_id, by_commit, rank, place FROM changes WHERE id = ?", id);
  if (!row.step()) throw core::field_error("cursor", "is not the `next` of an earlier page");
  Key key;
  row.into(key.project, key.by_commit, key.rank, key.place);
  return key;
}

struct Member {
  double severity = 0;
  std::int64_t id = 0;
  core::Verdict verdict{};
};

/// Collects the changes of one place that pass a filter.
class Grouper {
 public:
  Grouper(Connection& connection, const ChangeFilter& filter)
      : load_(connection), shown_(filter.per_commit), worst_first_(connection.query(R"(
          SELECT severity, id, series_id FROM changes
          WHERE (project_id, by_commit, rank, place, verdict, state) = (?, ?, ?, ?, ?, ?) AND live
          ORDER BY severity DESC, id)")) {
    if (filter.series.narrows()) only_ = find_series(connection, filter.series);
  }

  /// Takes a row of `change_counts`.
  void add(const Key& key, core::Verdict verdict, core::ReviewState state, int count) {
    worst_first_.with(key.project, key.by_commit, key.rank, key.place, verdict, state);
    int found = 0;
    while ((only_ || found < shown_) && worst_first_.step()) {
      if (only_ && !only_->contains(worst_first_.get<std::int64_t>(2))) continue;
      if (++found > shown_) continue;
      members_.push_back({worst_first_.get<double>(0), worst_first_.get<std::int64_t>(1), verdict});
    }
    counts_[verdict] += only_ ? found : count;
  }

  /// Adds the group, unless it is empty, and starts the next.
  void close(std::vector<core::ChangeGroup>& groups) {
    if (members_.empty()) return;
    core::ChangeGroup& group = groups.emplace_back();
    group.counts = std::exchange(counts_, {});
    std::ranges::sort(members_, {}, [](const Member& member) {
      return std::tuple(member.verdict, -member.severity, member.id);
    });
    for (const Member& member : members_ | std::views::take(shown_)) {
      group.changes.push_back(load_(member.id));
    }
    members_.clear();
    static_cast<core::Movement&>(group) = static_cast<core::Movement&>(group.changes.front());
    group.project = group.changes.front().series.project;
  }

 private:
  ChangeLoader load_;
  int shown_;
  Statement worst_first_;
  std::optional<std::map<std::int64_t, std::int64_t>> only_;
  std::vector<Member> members_;
  core::VerdictCounts counts_;
};

/// The keys that a list may have: from `low` up to, but without, `end`.
std::pair<Key, Key> range_of(Connection& connection, const ChangeFilter& filter) {
  if (!filter.commit.empty()) {
    const std::string name =
        filter.series.project.empty() ? core::Origin().project : filter.series.project;
    const std::int64_t project = require_project(connection, name).id;
    const StoredCommit commit = require_commit(connection, project, filter.commit, "commit");
    return {{project, 1, commit.rank, commit.id}, {project, 1, commit.rank, commit.id + 1}};
  }
  if (filter.series.project.empty()) return {{}, {Limits::max()}};
  const auto project = find_project(connection, filter.series.project);
  if (!project) return {};
  return {{project->id, 0, Limits::min()}, {project->id + 1, 0, Limits::min()}};
}

}  // namespace

core::ChangePoint ChangeLoader::operator()(std::int64_t id) {
  auto row = connection_.query(R"(
    SELECT changes.series_id, own.name, previous.name, own.subject, coalesce(own.time, runs.time),
           earliest.name, latest.name, changes.job_id, previous_job_id, before, after, change,
           changes.low, changes.high, verdict, state, note,
           iif(after IS NULL, (SELECT status || coalesce(': ' || reason, '') FROM results
                               WHERE job_id = changes.job_id AND series_id = changes.series_id),
               NULL),
           job_before, job_after,
           (SELECT shader_id FROM results WHERE job_id = job_before AND series_id = changes.series_id) =
           (SELECT shader_id FROM results WHERE job_id = job_after AND series_id = changes.series_id),
           CASE WHEN changes.alert IN ('due', 'needs_evidence') AND confirmation = 'running'
                  THEN 'confirming'
                WHEN changes.alert = 'sent' AND alerts.id NOT NULL
                  THEN iif(retry_at IS NULL, 'refused', 'queued')
                ELSE changes.alert END,
           paired_job,
           (SELECT max(id) FROM bisections
            WHERE change_id = changes.id AND bisections.state <> 'cancelled'),
           EXISTS (SELECT 1 FROM commit_parents
                   WHERE commit_id = own.id AND ordinal = 0 AND parent_id <> previous.id)
    FROM changes
    LEFT JOIN runs ON runs.job_id = changes.job_id
    LEFT JOIN alerts ON alerts.id = alert_id
    LEFT JOIN commits AS own ON by_commit AND own.id = place
    LEFT JOIN commits AS previous ON by_commit AND previous.id = previous_place
    LEFT JOIN commits AS earliest ON by_commit AND earliest.id = surely_before
    LEFT JOIN commits AS latest ON by_commit AND latest.id = surely_after
    WHERE changes.id = ? AND (live OR ?))",
                               id, removed_ == Removed::included);
  if (!row.step()) {
    throw core::Error(core::ErrorKind::not_found,
                      std::format("there is no change {}, or later results took it away", id));
  }
  core::ChangePoint point;
  point.id = id;
  std::optional<double> low;
  double high = 0;
  std::pair<std::int64_t, std::int64_t> jobs;
  row.into(point.series.id, point.commit, point.previous_commit, point.subject, point.time,
           point.surely_before, point.surely_after, point.job, point.previous_job, point.before,
           point.after, point.change, low, high, point.verdict, point.state, point.note,
           point.reason, jobs.first, jobs.second, point.same_shader, point.alert, point.paired_job,
           point.bisection, point.unmeasured_between);
  if (low) point.interval = {*low, high};
  point.series = series_(point.series.id);
  point.alert_reason = core::alert_reason(point);
  const auto [factors, is_new] = factors_.try_emplace(jobs);
  if (is_new) factors->second = factors_between(connection_, jobs.first, jobs.second);
  point.also_changed = factors->second;
  return point;
}

core::ChangePoint load_change(Connection& connection, std::int64_t id) {
  return ChangeLoader(connection)(id);
}

std::vector<core::ChangePoint> series_changes(Connection& connection, std::int64_t series,
                                              std::optional<std::int64_t> after, int limit) {
  load_series(connection, series);
  const Key start = after ? key_of_cursor(connection, *after) : Key{.by_commit = -1};
  const auto ids = connection.all<std::int64_t>(R"(
    SELECT id FROM changes
    WHERE series_id = ? AND (by_commit, rank, place, id) > (?, ?, ?, ?) AND live
    ORDER BY by_commit, rank, place, id LIMIT ?)",
                                                series, start.by_commit, start.rank, start.place,
                                                after.value_or(0), limit);
  std::vector<core::ChangePoint> points;
  ChangeLoader load(connection);
  for (const std::int64_t id : ids) points.push_back(load(id));
  return points;
}

void describe(core::Codec& codec, ChangeFilter& filter) {
  describe(codec, filter.series);
  codec.sparse("commit", filter.commit, "Only the changes at this commit of `project`.");
  codec.optional("verdict", filter.verdict, "Only changes with this verdict.");
  codec.optional("state", filter.state, "Only changes in this state of review.");
  codec.optional("per_commit", filter.per_commit, "The most changes that one item lists.",
                 {.min = 1, .max = 100'000});
}

std::vector<core::ChangeGroup> list_changes(Connection& connection, const ChangeFilter& filter,
                                            std::optional<std::int64_t> after, int limit) {
  auto [low, end] = range_of(connection, filter);
  if (after) end = std::min(end, key_of_cursor(connection, *after));
  // SQLite picks the index by state only from the query's text.
  const std::string sql = std::format(R"(
    SELECT project_id, by_commit, rank, place, verdict, state, changes FROM change_counts
    WHERE (?1 IS NULL OR verdict = ?1) {}
      AND (project_id, by_commit, rank, place) >= (?3, ?4, ?5, ?6)
      AND (project_id, by_commit, rank, place) < (?7, ?8, ?9, ?10)
    ORDER BY project_id DESC, by_commit DESC, rank DESC, place DESC)",
                                      filter.state ? "AND state = ?2" : "");
  auto rows =
      connection.query(sql, filter.verdict, filter.state, low.project, low.by_commit, low.rank,
                       low.place, end.project, end.by_commit, end.rank, end.place);

  Grouper grouper(connection, filter);
  std::vector<core::ChangeGroup> groups;
  for (Key current; std::ssize(groups) < limit;) {
    Key key;
    const bool more = rows.step();
    if (more) rows.into(key.project, key.by_commit, key.rank, key.place);
    if (key != std::exchange(current, key)) grouper.close(groups);
    if (!more) break;
    grouper.add(key, rows.get<core::Verdict>(4), rows.get<core::ReviewState>(5), rows.get<int>(6));
  }
  return groups;
}

void review_change(Connection& connection, std::int64_t id, const core::Review& review) {
  const core::ChangePoint point = load_change(connection, id);
  if (review.whole_commit) {
    // Besides the open ones, these are the changes that got the same review as this one.
    const std::string meant = R"(
      live AND (state = 'open' OR (state, note) = (?2, ?3))
      AND (verdict, project_id, by_commit, rank, place) = (
        SELECT verdict, project_id, by_commit, rank, place FROM changes WHERE id = ?1))";
    if (const auto seen = review.max_changes) {
      const auto count =
          connection.one<int>("SELECT count(*) FROM changes WHERE state != ?4 AND" + meant, id,
                              point.state, point.note, review.state);
      if (count > seen) {
        throw core::Error(
            core::ErrorKind::conflict,
            std::format("this commit now has {} such changes, not {}: look at them again",
                        count.value(), *seen));
      }
    }
    connection.run("UPDATE changes SET state = ?4, note = coalesce(?5, note) WHERE" + meant, id,
                   point.state, point.note, review.state, review.note);
  } else {
    connection.run("UPDATE changes SET state = ?, note = coalesce(?, note) WHERE id = ?",
                   review.state, review.note, id);
  }
  connection.announce({core::EventKind::changes, point.series.project, id});
}

}  // namespace vkdyno::db
