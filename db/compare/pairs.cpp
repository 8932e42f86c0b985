#include "db/compare/pairs.hpp"

#include <format>
#include <future>
#include <limits>
#include <map>
#include <ranges>

#include "compare/shader_tables.hpp"
#include "core/base/error.hpp"
#include "db/compare/bases.hpp"
#include "db/history/commit_graph.hpp"
#include "db/history/devices.hpp"
#include "db/history/encoding.hpp"
#include "db/history/series_points.hpp"
#include "db/history/series_search.hpp"

namespace vkdyno::db {
namespace {

/// More would add little to the estimate, and older points say less about the machine as it is.
constexpr std::size_t history_points = 40;
constexpr std::size_t worth_a_thread = 200;
constexpr std::int64_t end_of_history = std::numeric_limits<std::int64_t>::max();

/// The part of a series that drift is learnt from: what led up to the base, without the sides.
struct Past {
  bool by_commit = true;
  std::int64_t rank = end_of_history;
  std::pair<std::int64_t, std::int64_t> commits{-1, -1};
  std::pair<std::int64_t, std::int64_t> jobs{-1, -1};
};

bool has_values(const compare::Pair& pair) {
  return pair.base && pair.head && !pair.base->estimates.empty() && !pair.head->estimates.empty();
}

stats::Drift drift_of(const SeriesPoints& points, const compare::Pair& pair, const Past& past) {
  if (!has_values(pair) || (pair.base->exact && pair.head->exact)) return {};
  std::vector<stats::Repeats> history;
  history.reserve(history_points);
  RepeatGroup group;
  points.walk_back(past.by_commit, past.rank, [&](Place place) {
    const std::int64_t commit = place.front().commit;
    if (commit == past.commits.first || commit == past.commits.second) return true;
    group.take({});
    for (const StoredPoint& point : place) {
      if (point.job != past.jobs.first && point.job != past.jobs.second) group.offer(point);
    }
    if (group.estimates().empty()) return true;
    if (group.newest().definition != pair.base->definition) return false;
    history.push_back(stats::summarize(group.estimates()));
    return history.size() < history_points;
  });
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

/// One side of a series while it is being read.
struct Gathered {
  std::optional<compare::Side> side;
  RepeatGroup group;

  std::optional<compare::Side> finished() {
    if (side) side->estimates = group.estimates();
    return std::move(side);
  }
};

/// By series: the base, and the head.
using Gathering = std::map<std::int64_t, std::array<Gathered, 2>>;

/// The newest result decides whether a series is `ok` at the commit. `only` is a JSON list of
/// series, or empty for all.
void gather(Connection& connection, std::int64_t commit, const std::optional<std::string>& only,
            bool with_rounds, core::FunctionRef<Gathered&(std::int64_t series)> slot) {
  // The plus keeps SQLite from looking up every listed series in every job.
  static const std::string sql = std::format(R"(
    SELECT {}, series_id, status, reason, size, clock_ns, packed_rounds,
           details ->> 'threshold', details ->> 'resolution', details ->> 'shader_table'
    FROM (SELECT 0 AS rank, commit_id, driver_id, length(rounds) / 8 AS rounds, runs.job_id,
                 rounds AS packed_rounds, series_id, status, reason, size, clock_ns, definition,
                 shader_id, adaptive, exact, value, low, high, details
          FROM runs CROSS JOIN results USING (job_id) WHERE NOT aside)
    WHERE commit_id = ?1 AND (?2 IS NULL OR +series_id IN (SELECT value FROM json_each(?2)))
      AND (value IS NOT NULL OR status <> 'ok')
    ORDER BY job_id DESC)",
                                             point_columns);
  constexpr int more = point_column_count;
  auto drivers = drivers_at(connection, commit);
  for (auto rows = connection.query(sql, commit, only); rows.step();) {
    const StoredPoint point = point_at(rows);
    auto& [side, group] = slot(rows.get<std::int64_t>(more));
    if (!side) {
      side = {.status = rows.get<core::Status>(more + 1),
              .reason = rows.get<std::string>(more + 2),
              .definition = point.definition,
              .exact = point.exact != 0,
              .driver = drivers[point.driver],
              .size = rows.get<std::int64_t>(more + 3),
              .clock_ns = rows.get<double>(more + 4),
              .threshold = rows.get<std::optional<double>>(more + 6),
              .resolution = rows.get<double>(more + 7),
              .job = point.job,
              .shader_table = rows.get<std::string>(more + 8)};
    }
    if (side->status == core::Status::ok && group.offer(point) && with_rounds) {
      const std::vector<double> rounds = decode_rounds(rows.get<Blob>(more + 5));
      side->rounds.insert(side->rounds.begin(), rounds.begin(), rounds.end());
    }
  }
}

/// The pairs of one head, and for each the commit that its base comes from.
class CommitPairing {
 public:
  CommitPairing(Connection& connection, const StoredCommit& head, std::optional<std::string> only,
                bool with_rounds)
      : connection_(connection), head_(head), only_(std::move(only)), with_rounds_(with_rounds) {
    gather(connection, head.id, only_, with_rounds,
           [&](std::int64_t series) -> Gathered& { return gathering_[series][1]; });
  }

  std::vector<core::Series> head_series() {
    SeriesLoader load(connection_);
    std::vector<core::Series> all;
    for (const auto& [series, sides] : gathering_) all.push_back(load(series));
    return all;
  }

  /// The series in `others` take their bases from the commits given there.
  std::vector<compare::Pair> pair_with(const StoredCommit& base, const Bases& others = {}) {
    gather_bases(base, others);
    const auto types = device_types(connection_);
    SeriesLoader load(connection_);
    std::vector<compare::Pair> pairs;
    pairs.reserve(gathering_.size());
    for (auto& [series, sides] : gathering_) {
      compare::Pair& pair = pairs.emplace_back(compare::Pair{load(series)});
      pair.base = sides[0].finished();
      pair.head = sides[1].finished();
      pair.drift.device = types.at(pair.series.device_id);
      if (const auto own = others.find(series); own != others.end()) {
        pair.base_commit = own->second.name;
      }
    }
    compare::join_lone_cases(pairs);
    compare::compare_shader_tables(pairs);
    base_ = base;
    others_ = others;
    return pairs;
  }

  /// For pairs from pair_with(). Several threads may call it, each with its own reader.
  void learn_drift(Connection& reader, std::span<compare::Pair> pairs) const {
    for (compare::Pair& pair : pairs) {
      const auto own = others_.find(pair.series.id);
      const StoredCommit& base = own == others_.end() ? base_ : own->second;
      pair.drift = drift_of({reader, pair.series.id}, pair,
                            {.rank = base.rank, .commits = {base.id, head_.id}});
    }
  }

 private:
  void gather_bases(const StoredCommit& base, const Bases& others) {
    const auto slot = [&](std::int64_t series) -> Gathered& { return gathering_[series][0]; };
    gather(connection_, base.id, only_, with_rounds_, slot);
    std::map<std::int64_t, std::vector<std::int64_t>> by_commit;
    for (const auto& [series, commit] : others) {
      slot(series) = {};
      by_commit[commit.id].push_back(series);
    }
    for (const auto& [commit, series] : by_commit) {
      gather(connection_, commit, core::to_json(series), with_rounds_, slot);
    }
  }

  Connection& connection_;
  StoredCommit head_;
  std::optional<std::string> only_;
  bool with_rounds_;
  Gathering gathering_;
  StoredCommit base_;
  Bases others_;
};

/// Takes the nearest commit out of the bases, and returns it.
StoredCommit take_nearest(Bases& bases) {
  const StoredCommit nearest = std::ranges::max(std::views::values(bases), {}, &StoredCommit::rank);
  std::erase_if(bases, [&](const auto& entry) { return entry.second.id == nearest.id; });
  return nearest;
}

/// For a commit with no measured ancestor: the head, or a base that was given.
core::Error no_base(Connection& connection, const StoredCommit& from, bool is_base) {
  std::string message = std::format("no commit before {} has a result in common with {}", from.name,
                                    is_base ? "the head, and nobody measured that one" : "it");
  if (!load_node(connection, from.id).main_contains && parents_of(connection, from.id).empty()) {
    message += "; it is not on the main branch and its parents are unknown, so name a base";
  }
  return core::field_error("base", message, core::ErrorKind::not_found);
}

}  // namespace

CommitPairs pair_commits(Database& database, Connection& connection,
                         const std::optional<StoredCommit>& base, const StoredCommit& head,
                         const SeriesFilter& filter, bool with_rounds) {
  std::optional<std::string> only;
  if (filter.narrows()) {
    const auto found = find_series(connection, filter);
    const auto ids = std::views::keys(found);
    only = core::to_json(std::vector(ids.begin(), ids.end()));
  }
  CommitPairing pairing(connection, head, std::move(only), with_rounds);
  CommitPairs result;
  Bases others;
  if (base && base->measured) {
    result.base = *base;
  } else {
    const StoredCommit& from = base ? *base : head;
    const std::vector<core::Series> of_head = pairing.head_series();
    if (of_head.empty()) {
      const std::string none = core::short_commit(head.name) + " has no result";
      if (!filter.narrows()) throw core::field_error("head", none, core::ErrorKind::not_found);
      throw core::Error(core::ErrorKind::invalid, none + " that the filters match");
    }
    others = choose_bases(connection, from, of_head);
    if (others.empty()) throw no_base(connection, from, base.has_value());
    result.base = take_nearest(others);
    if (base) {
      result.notes.push_back(
          std::format("Nobody measured {}, so its nearest measured ancestor is the base.",
                      core::short_commit(base->name)));
    }
  }
  result.pairs = pairing.pair_with(result.base, others);

  // Its snapshot may be a moment newer, which can only give it more history.
  const std::span pairs(result.pairs);
  const std::size_t shared = pairs.size() < worth_a_thread ? 0 : pairs.size() / 2;
  auto helper = std::async(shared > 0 ? std::launch::async : std::launch::deferred, [&] {
    database.read([&](Connection& reader) { pairing.learn_drift(reader, pairs.first(shared)); });
  });
  pairing.learn_drift(connection, pairs.subspan(shared));
  if (shared > 0) helper.get();
  return result;
}

std::vector<compare::Pair> pair_series(Connection& connection, const StoredCommit& base,
                                       const StoredCommit& head,
                                       std::span<const std::int64_t> series) {
  CommitPairing pairing(connection, head, core::to_json(std::vector(series.begin(), series.end())),
                        false);
  std::vector<compare::Pair> pairs = pairing.pair_with(base);
  pairing.learn_drift(connection, pairs);
  return pairs;
}

std::vector<compare::Pair> pair_jobs(Connection& connection, const core::Job& base,
                                     const core::Job& head, const SeriesFilter& filter) {
  std::vector<compare::Pair> pairs = compare::pair_jobs(base, head);
  const SeriesMatcher matches(connection, filter);
  std::erase_if(pairs, [&](const compare::Pair& pair) { return !matches(pair.series); });

  const auto rank = connection.one<std::int64_t>(
      "SELECT rank FROM runs JOIN commits ON commits.id = commit_id WHERE job_id = ?", base.id);
  const auto time = connection.one<std::int64_t>("SELECT time FROM runs WHERE job_id = ?", base.id);
  for (compare::Pair& pair : pairs) {
    const SeriesPoints points(connection, pair.series.id);
    const bool by_commit = points.follows_commits();
    pair.drift = drift_of(points, pair,
                          {.by_commit = by_commit,
                           .rank = (by_commit ? rank : time).value_or(end_of_history),
                           .jobs = {*base.id, *head.id}});
  }
  return pairs;
}

}  // namespace vkdyno::db
