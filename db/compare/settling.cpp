#include "db/compare/settling.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/model/pairing.hpp"
#include "core/model/quantities.hpp"
#include "db/compare/pairs.hpp"
#include "db/history/jobs.hpp"
#include "db/queue/queue.hpp"

namespace vkdyno::db {
namespace {

using compare::JudgedRow;
using Rows = std::vector<JudgedRow*>;

std::string label_of(const core::Series& series) {
  return core::case_label(series.benchmark, series.params);
}

/// Not its series' id, which for the base's results is another when the jobs differ in variant.
using RowKey = std::pair<std::string, std::string>;

RowKey key_of(const core::Series& series) {
  return {label_of(series), series.metric};
}

JobPair jobs_of(const compare::Pair& pair) {
  return {pair.base->job, pair.head->job};
}

/// A paired job weights both totals alike, so it cannot judge one that counts each side's calls.
bool calls_differ(const core::Job& paired) {
  return std::ranges::any_of(core::pair_sides(paired.results), [](const core::ResultPair& pair) {
    return pair.base != nullptr && pair.head != nullptr && pair.base->calls != pair.head->calls;
  });
}

double alpha_of(const core::Criteria& criteria, double share) {
  return std::max(criteria.alpha * share, core::alpha_rule.min);
}

OpenRows open_rows(JobPair jobs, const Rows& rows) {
  OpenRows open{.jobs = jobs, .count = rows.size()};
  std::set<std::string> seen;
  for (const JudgedRow* judged : rows) {
    const core::ComparisonRow& row = judged->row;
    open.has_total |= core::is_total(row.series);
    const std::string label = label_of(row.series);
    if (!seen.insert(label).second) continue;
    open.base_cases.push_back(label);
    open.head_cases.push_back(row.head_case.empty() ? label : row.head_case);
  }
  return open;
}

/// Settles the rows of one table.
class Settler {
 public:
  Settler(Connection& connection, std::span<const compare::Pair> pairs, compare::Table& table,
          std::optional<core::Seconds> budget)
      : connection_(connection), pairs_(pairs), table_(table), budget_(budget), check_(connection) {
    for (JudgedRow& judged : table.rows) {
      if (judged.row.head && !judged.row.exact) groups_[jobs_of(*judged.pair)].push_back(&judged);
    }
    for (const auto& [jobs, rows] : groups_) take_outcomes(jobs, rows);
  }

  /// Of the rows that no paired job has had its try at, those that `is_wanted` accepts.
  std::vector<OpenRows> find_open(core::FunctionRef<bool(const JudgedRow&)> is_wanted) {
    std::vector<OpenRows> open;
    std::map<std::string, std::size_t> rows_by_obstacle;
    for (auto [jobs, rows] : groups_) {
      std::erase_if(rows, [&](const JudgedRow* judged) {
        return done_.contains(judged) || !is_wanted(*judged);
      });
      if (rows.empty()) continue;
      if (const std::string obstacle = check_.why_not(jobs); !obstacle.empty()) {
        rows_by_obstacle[obstacle] += rows.size();
        continue;
      }
      for (JudgedRow* judged : rows) offer_settling(jobs, judged->row);
      open.push_back(open_rows(jobs, rows));
    }
    for (const auto& [obstacle, count] : rows_by_obstacle) {
      table_.notes.push_back(std::format("{} cannot be measured again in pairs: {}.",
                                         core::counted(count, "row"), obstacle));
    }
    return open;
  }

 private:
  /// The newest paired job that has a row gives it.
  void take_outcomes(JobPair jobs, const Rows& rows) {
    auto stored = connection_.query(R"(
      SELECT job_id, alpha_share FROM settlements
      WHERE head_job = ? AND base_job = ? ORDER BY job_id DESC)",
                                    jobs.head, jobs.base);
    for (bool newest = true; stored.step(); newest = false) {
      const core::Job job = load_job(connection_, stored.get<std::int64_t>(0), Detail::results);
      if (!core::has_ended(job.state) || job.state == core::JobState::cancelled) continue;
      std::string problem = job.error;
      if (problem.empty() && !ran_same_drivers(connection_, job, jobs)) {
        problem = "a driver has been replaced by another build";
      }
      if (problem.empty()) problem = take_rows(job, stored.get<double>(1), jobs, rows);
      if (newest && !problem.empty()) {
        table_.notes.push_back(std::format("Job {} could not settle: {}.", *job.id, problem));
      }
    }
  }

  /// Returns why a row that the job ran is missing from it, if one is.
  std::string take_rows(const core::Job& job, double share, JobPair jobs, const Rows& rows) {
    std::set<RowKey> shown;
    for (const compare::Pair& pair : pairs_) {
      if (pair.base && pair.head && jobs_of(pair) == jobs) shown.insert(key_of(pair.series));
    }
    std::vector<compare::Pair> pairs = compare::pair_sides(job);
    std::erase_if(pairs,
                  [&](const compare::Pair& pair) { return !shown.contains(key_of(pair.series)); });
    core::Criteria criteria = table_.criteria;
    criteria.alpha = alpha_of(criteria, share);
    compare::Table paired = compare::judge_pairs(pairs, criteria);
    const bool tried_enough = job.request->criteria() == criteria && budget_ <= job.request->budget;

    std::map<RowKey, core::ComparisonRow*> outcomes;
    for (JudgedRow& judged : paired.rows) outcomes[key_of(judged.row.series)] = &judged.row;
    for (JudgedRow* judged : rows) {
      core::ComparisonRow& row = judged->row;
      const auto outcome = outcomes.find(key_of(row.series));
      if (row.settled_by || outcome == outcomes.end()) continue;
      if (core::is_total(row.series) && calls_differ(job)) {
        done_.insert(judged);
        continue;
      }
      row = std::move(*outcome->second);
      row.series = judged->pair->series;
      row.base_commit = judged->pair->base_commit;
      row.settled_by = job.id;
      if (tried_enough || row.verdict != core::Verdict::inconclusive) done_.insert(judged);
    }
    if (paired.missing.empty()) return {};
    return label_of(paired.missing[0].series) + " is " + paired.missing[0].reason;
  }

  void offer_settling(JobPair jobs, core::ComparisonRow& row) const {
    row.can_settle = true;
    const core::Criteria& criteria = table_.criteria;
    row.note = std::format(
        "{} it with: vkdyno compare job:{} job:{}{}",
        row.verdict == core::Verdict::inconclusive ? "settle" : "confirm", jobs.base, jobs.head,
        criteria.threshold_given ? std::format(" --threshold {:g}%", 100 * criteria.threshold)
                                 : "");
  }

  Connection& connection_;
  std::span<const compare::Pair> pairs_;
  compare::Table& table_;
  std::optional<core::Seconds> budget_;
  RerunCheck check_;
  std::map<JobPair, Rows> groups_;
  std::set<const JudgedRow*> done_;  ///< Another paired job would add nothing to these.
};

/// Takes the cases that unfinished jobs are for out of `rows`, and returns those jobs.
std::vector<std::int64_t> join_unfinished(Connection& connection, OpenRows& rows) {
  std::vector<std::int64_t> ids;
  auto unfinished = connection.query(
      "SELECT job_id, cases FROM settlements JOIN queue USING (job_id) "
      "WHERE head_job = ? AND base_job = ?",
      rows.jobs.head, rows.jobs.base);
  while (unfinished.step()) {
    const auto list = unfinished.json<std::vector<std::string>>(1);
    const std::set covered(list.begin(), list.end());
    OpenRows rest{.jobs = rows.jobs, .count = rows.count, .has_total = rows.has_total};
    for (std::size_t i = 0; i < rows.base_cases.size(); ++i) {
      if (covered.contains(rows.base_cases[i])) continue;
      rest.base_cases.push_back(rows.base_cases[i]);
      rest.head_cases.push_back(rows.head_cases[i]);
    }
    if (rest.base_cases != rows.base_cases) ids.push_back(unfinished.get<std::int64_t>(0));
    rows = std::move(rest);
  }
  return ids;
}

}  // namespace

void keep_redefined(Connection& connection, std::span<compare::Pair> pairs) {
  const auto is_timed = [](const auto& side) {
    return side && !side->estimates.empty() && !side->exact;
  };
  RerunCheck check(connection);
  std::map<JobPair, bool> can_rerun;
  for (compare::Pair& pair : pairs) {
    if (!is_timed(pair.base) || !is_timed(pair.head)) continue;
    if (pair.base->definition == pair.head->definition) continue;
    const JobPair jobs = jobs_of(pair);
    const auto [entry, is_new] = can_rerun.try_emplace(jobs);
    if (is_new) {
      entry->second = check.why_not(jobs).empty() ||
                      connection
                          .one<int>("SELECT 1 FROM settlements WHERE head_job = ? AND base_job = ?",
                                    jobs.head, jobs.base)
                          .has_value();
    }
    pair.awaits_rerun = entry->second;
  }
}

std::vector<OpenRows> apply_settlements(Connection& connection,
                                        std::span<const compare::Pair> pairs, compare::Table& table,
                                        std::optional<core::Seconds> budget) {
  Settler settler(connection, pairs, table, budget);
  const compare::DecidedTotals totals(table);
  return settler.find_open([&](const JudgedRow& judged) {
    return judged.needs_settling() && !totals.speak_for(judged.row);
  });
}

std::vector<std::int64_t> queue_settlements(Connection& connection, std::span<const OpenRows> open,
                                            const core::Criteria& criteria,
                                            std::optional<core::Seconds> budget) {
  double all_rows = 0;
  for (const OpenRows& rows : open) all_rows += static_cast<double>(rows.count);
  std::vector<std::int64_t> ids;
  for (OpenRows rows : open) {
    std::ranges::copy(join_unfinished(connection, rows), std::back_inserter(ids));
    if (rows.base_cases.empty()) continue;
    const double share = static_cast<double>(rows.count) / all_rows;
    core::JobSpec spec = paired_rerun(connection, rows.jobs);
    if (!rows.has_total) {
      spec.base->only = rows.base_cases;
      spec.head->only = rows.head_cases;
    }
    if (criteria.threshold_given) spec.threshold = criteria.threshold;
    spec.alpha = alpha_of(criteria, share);
    spec.budget = budget;
    ids.push_back(submit_job(connection, spec).id.value());
    connection.run("INSERT INTO settlements VALUES (?, ?, ?, ?, ?)", ids.back(), rows.jobs.base,
                   rows.jobs.head, share, core::to_json(rows.base_cases));
  }
  return ids;
}

std::vector<std::int64_t> settle_series(Connection& connection, const StoredCommit& base,
                                        const StoredCommit& head,
                                        std::span<const std::int64_t> series) {
  const std::vector<compare::Pair> pairs = pair_series(connection, base, head, series);
  compare::Table table = compare::judge_pairs(pairs, {});
  const auto open =
      Settler(connection, pairs, table, {}).find_open([](const JudgedRow&) { return true; });
  return queue_settlements(connection, open, {});
}

std::vector<core::ComparisonRow> settled_rows(Connection& connection, const StoredCommit& base,
                                              const StoredCommit& head,
                                              std::span<const std::int64_t> series) {
  const std::vector<compare::Pair> pairs = pair_series(connection, base, head, series);
  compare::Table table = compare::judge_pairs(pairs, {});
  apply_settlements(connection, pairs, table);
  std::vector<core::ComparisonRow> rows;
  for (JudgedRow& judged : table.rows) {
    if (judged.row.settled_by) rows.push_back(std::move(judged.row));
  }
  return rows;
}

}  // namespace vkdyno::db
