#include "db/changes.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "core/job.hpp"
#include "db/commit_names.hpp"
#include "db/projects.hpp"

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

/// Tests each series once, and loads none when the filter is empty.
class SeriesTest {
 public:
  SeriesTest(Connection& connection, const SeriesFilter& filter)
      : connection_(connection),
        matches_(connection, filter),
        takes_all_((filter.device + filter.benchmark + filter.metric + filter.variant).empty()) {}

  bool operator()(std::int64_t series) {
    if (takes_all_) return true;
    const auto [entry, is_new] = known_.try_emplace(series);
    if (is_new) entry->second = matches_(load_series(connection_, series));
    return entry->second;
  }

 private:
  Connection& connection_;
  SeriesMatcher matches_;
  bool takes_all_;
  std::map<std::int64_t, bool> known_;
};

struct Member {
  double harm = 0;
  std::int64_t id = 0;
  core::Verdict verdict{};
};

core::ChangeGroup group_of(Connection& connection, std::vector<Member> members, int shown) {
  core::ChangeGroup group;
  for (const Member& member : members) ++group.counts[member.verdict];
  const auto end = members.begin() + std::min<std::ptrdiff_t>(shown, std::ssize(members));
  std::ranges::partial_sort(members, end, {}, [](const Member& member) {
    return std::tuple(member.verdict, -member.harm, member.id);
  });
  for (auto member = members.begin(); member != end; ++member) {
    group.changes.push_back(load_change(connection, member->id));
  }
  static_cast<core::Movement&>(group) = static_cast<core::Movement&>(group.changes.front());
  group.project = group.changes.front().series.project;
  return group;
}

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

core::ChangePoint load_change(Connection& connection, std::int64_t id) {
  auto row = connection.query(R"(
    SELECT changes.series_id, own.name, previous.name, own.subject, coalesce(own.time, runs.time),
           earliest.name, latest.name, changes.job_id, previous_job_id, before, after, change,
           changes.low, changes.high, verdict, state, note,
           iif(after IS NULL, (SELECT status || coalesce(': ' || reason, '') FROM results
                               WHERE job_id = changes.job_id AND series_id = changes.series_id),
               NULL)
    FROM changes
    LEFT JOIN runs ON runs.job_id = changes.job_id
    LEFT JOIN commits AS own ON by_commit AND own.id = place
    LEFT JOIN commits AS previous ON by_commit AND previous.id = previous_place
    LEFT JOIN commits AS earliest ON by_commit AND earliest.id = surely_before
    LEFT JOIN commits AS latest ON by_commit AND latest.id = surely_after
    WHERE changes.id = ? AND live)",
                              id);
  if (!row.step()) {
    throw core::Error(core::ErrorKind::not_found,
                      std::format("there is no change {}, or later results took it away", id));
  }
  core::ChangePoint point;
  point.id = id;
  std::optional<double> low;
  double high = 0;
  row.into(point.series.id, point.commit, point.previous_commit, point.subject, point.time,
           point.surely_before, point.surely_after, point.job, point.previous_job, point.before,
           point.after, point.change, low, high, point.verdict, point.state, point.note,
           point.reason);
  if (low) point.interval = {*low, high};
  point.series = load_series(connection, point.series.id);
  return point;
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
  for (const std::int64_t id : ids) points.push_back(load_change(connection, id));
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
  // Each combination of filters has its own index, which SQLite picks only from the query's text.
  const std::string sql =
      std::format(R"(
    SELECT project_id, by_commit, rank, place, series_id, harm, id, verdict FROM changes
    WHERE live {} {} AND (project_id, by_commit, rank, place) >= (?3, ?4, ?5, ?6)
                     AND (project_id, by_commit, rank, place) < (?7, ?8, ?9, ?10)
    ORDER BY project_id DESC, by_commit DESC, rank DESC, place DESC)",
                  filter.verdict ? "AND verdict = ?1" : "", filter.state ? "AND state = ?2" : "");
  auto rows =
      connection.query(sql, filter.verdict, filter.state, low.project, low.by_commit, low.rank,
                       low.place, end.project, end.by_commit, end.rank, end.place);

  SeriesTest wanted(connection, filter.series);
  std::vector<core::ChangeGroup> groups;
  std::vector<Member> members;
  Key current;
  const auto close_group = [&] {
    if (members.empty()) return;
    groups.push_back(group_of(connection, std::exchange(members, {}), filter.per_commit));
  };
  while (std::ssize(groups) < limit && rows.step()) {
    Key key;
    std::int64_t series = 0;
    Member member;
    rows.into(key.project, key.by_commit, key.rank, key.place, series, member.harm, member.id,
              member.verdict);
    if (key != std::exchange(current, key)) close_group();
    if (wanted(series)) members.push_back(member);
  }
  if (std::ssize(groups) < limit) close_group();
  return groups;
}

void review_change(Connection& connection, std::int64_t id, const core::Review& review) {
  const core::ChangePoint point = load_change(connection, id);
  connection.run("UPDATE changes SET state = ?, note = coalesce(?, note) WHERE id = ?",
                 review.state, review.note, id);
  if (review.whole_commit) {
    connection.run(R"(
      UPDATE changes SET state = ?, note = coalesce(?, note)
      WHERE live AND (verdict, project_id, by_commit, rank, place) = (
        SELECT verdict, project_id, by_commit, rank, place FROM changes WHERE id = ?))",
                   review.state, review.note, id);
  }
  connection.announce({core::EventKind::changes, point.series.project, id});
}

}  // namespace vkdyno::db
