#include "compare/compare.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>

#include "compare/advice.hpp"
#include "compare/shader_changes.hpp"
#include "compare/summary.hpp"
#include "core/base/error.hpp"
#include "core/model/quantities.hpp"
#include "core/work/description.hpp"
#include "stats/compare/verdict.hpp"

namespace vkdyno::compare {
namespace {

using core::Status;
using core::Verdict;

std::string describe_status(const Side& side, std::string_view where) {
  return std::format("{} on the {}{}{}", name_of(side.status), where,
                     side.reason.empty() ? "" : ": ", side.reason);
}

/// Empty when the pair makes a row.
std::string why_not_compared(const Pair& pair) {
  const bool head_is_broken = pair.head && pair.head->status != Status::ok;
  if (!pair.base) return head_is_broken ? describe_status(*pair.head, "head") : "only on the head";
  if (!pair.head) return "only on the base";
  if (pair.base->status != Status::ok) {
    if (!head_is_broken) return describe_status(*pair.base, "base");
    if (pair.head->reason == pair.base->reason)
      return describe_status(*pair.head, "base and the head");
    return describe_status(*pair.head, "head") + "; " + describe_status(*pair.base, "base");
  }
  if (pair.head->status == Status::ok && !pair.paired && !pair.awaits_rerun &&
      pair.base->definition != pair.head->definition) {
    return std::format("the benchmark's definition changed from {} to {}", pair.base->definition,
                       pair.head->definition);
  }
  return {};
}

core::Error nothing_in_common(std::span<const core::Unmatched> missing) {
  std::string message = "the base and the head have no result in common";
  if (!missing.empty()) {
    const core::Series& series = missing.front().series;
    message += std::format(" (for example {} on {}: {})",
                           core::case_label(series.benchmark, series.params),
                           core::device_label(series), missing.front().reason);
  }
  return {core::ErrorKind::invalid, message};
}

/// A paired change is a ratio of geometric means, so those are the values to show beside it.
stats::Estimate shown_value(const Side& side, bool paired) {
  stats::Estimate estimate = stats::combine(side.estimates);
  if (!paired || side.exact || side.rounds.empty() || std::ranges::min(side.rounds) <= 0) {
    return estimate;
  }
  double logs = 0;
  for (const double round : side.rounds) logs += std::log(round / estimate.value);
  const double factor = std::exp(logs / static_cast<double>(side.rounds.size()));
  estimate.value *= factor;
  if (auto& interval = estimate.interval) {
    interval = {interval->low * factor, interval->high * factor};
  }
  return estimate;
}

/// The row with its values, and as yet no change or verdict.
core::ComparisonRow row_of(const Pair& pair) {
  const stats::Estimate base = shown_value(*pair.base, pair.paired.has_value());
  core::ComparisonRow row{.series = pair.series,
                          .base = base.value,
                          .base_interval = base.interval,
                          .head_case = pair.head_case,
                          .base_rounds = pair.base->rounds,
                          .output = pair.output,
                          .base_commit = pair.base_commit};
  if (pair.head->status != Status::ok) return row;
  const stats::Estimate head = shown_value(*pair.head, pair.paired.has_value());
  row.head = head.value;
  row.head_interval = head.interval;
  row.head_rounds = pair.head->rounds;
  row.exact = pair.base->exact && pair.head->exact;
  row.shaders = pair.shaders;
  if (const auto& shaders = row.shaders;
      shaders && shaders->helped.count + shaders->hurt.count > 0) {
    row.note = std::format("helped {}, HURT {}", shaders->helped.count, shaders->hurt.count);
  }
  return row;
}

stats::Change change_of(const JudgedRow& judged) {
  const Pair& pair = *judged.pair;
  const Side& base = *pair.base;
  const Side& head = *pair.head;
  if (judged.row.exact) return stats::exact_change(judged.row.base, *judged.row.head);
  stats::Change change =
      pair.paired ? stats::paired_change(base.rounds, head.rounds,
                                         base.estimates[0].adaptive || head.estimates[0].adaptive)
                  : stats::unpaired_change(base.estimates, head.estimates, pair.drift);
  change.resolution = std::max(base.resolution, head.resolution);
  return change;
}

/// A kernel that reads fewer bytes lowers this rate while it gets faster.
bool says_nothing_of_speed(const JudgedRow& judged) {
  return judged.row.series.metric == core::touched_bandwidth_metric;
}

/// Another tool's rate may measure something else than its time does, so it only counts as derived
/// while the work, which is their product, stays the same.
bool is_derived(const JudgedRow& other, const JudgedRow& primary) {
  if (!core::restates(other.row.series, primary.row.series)) return false;
  if (other.row.head.has_value() != primary.row.head.has_value()) return false;
  if (says_nothing_of_speed(other)) return true;
  if (other.pair->drift.device != core::DeviceType::external || !other.row.head) return true;
  const double work = other.row.base * primary.row.base;
  return std::abs(*other.row.head * *primary.row.head - work) <= 0.005 * std::abs(work);
}

/// Moves each derived metric into the row of its case's primary one.
void fold_derived(std::vector<JudgedRow>& rows) {
  const auto case_of = [](const JudgedRow& judged) {
    const core::Series& series = judged.pair->series;
    return std::tie(series.device_id, series.variant, series.benchmark, series.params);
  };
  std::multimap<decltype(case_of(rows[0])), JudgedRow*> candidates;
  for (JudgedRow& judged : rows) {
    if (core::may_be_derived(judged.row.series)) candidates.emplace(case_of(judged), &judged);
  }
  for (JudgedRow& primary : rows) {
    if (primary.pair == nullptr) continue;
    const auto [first, last] = candidates.equal_range(case_of(primary));
    for (auto entry = first; entry != last; ++entry) {
      JudgedRow& other = *entry->second;
      if (other.pair == nullptr || !is_derived(other, primary)) continue;
      const core::ComparisonRow& row = other.row;
      primary.row.derived.push_back({row.series.metric, row.series.unit, row.base, row.head});
      other.pair = nullptr;
    }
  }
  std::erase_if(rows, [](const JudgedRow& judged) { return judged.pair == nullptr; });
}

/// Judges rows that share the criteria's alpha.
void judge_family(std::span<JudgedRow* const> rows, const core::Criteria& criteria) {
  std::vector<stats::Hypothesis> hypotheses;
  std::vector<JudgedRow*> tested;
  for (JudgedRow* judged : rows) {
    const Pair& pair = *judged->pair;
    if (!judged->row.head) {
      judged->row.verdict = Verdict::regressed;
      judged->row.note = describe_status(*pair.head, "head");
      continue;
    }
    if (pair.awaits_rerun) {
      judged->row.base_rounds.clear();
      judged->row.head_rounds.clear();
      continue;
    }
    hypotheses.push_back({change_of(*judged), pair.series.better,
                          std::max(pair.base->threshold, pair.head->threshold)});
    tested.push_back(judged);
  }
  const std::vector<Verdict> verdicts = stats::judge(hypotheses, criteria);
  const auto open = static_cast<std::size_t>(std::ranges::count(verdicts, Verdict::inconclusive));
  for (std::size_t i = 0; i < tested.size(); ++i) {
    const auto& [change, better, declared] = hypotheses[i];
    core::ComparisonRow& row = tested[i]->row;
    const core::Criteria own = criteria.for_row(declared);
    if (own.threshold != criteria.threshold) row.threshold = own.threshold;
    row.change = change.relative();
    row.interval = change.interval(0.95);
    row.verdict = verdicts[i];
    if (row.verdict != Verdict::inconclusive) continue;
    row.suspected = stats::looks_regressed(change, better, open);
    row.note = advice(*tested[i]->pair, change, own, tested.size(), row.suspected);
  }
}

/// Totals get half of alpha, so that a total is not held to the level of one shader in thousands.
void judge_rows(Table& table) {
  std::vector<JudgedRow*> totals;
  std::vector<JudgedRow*> others;
  for (JudgedRow& judged : table.rows) {
    (core::is_total(judged.row.series) ? totals : others).push_back(&judged);
  }
  core::Criteria criteria = table.criteria;
  if (!totals.empty() && !others.empty()) criteria.alpha /= 2;
  judge_family(totals, criteria);
  judge_family(others, criteria);
  for (JudgedRow* total : totals) {
    core::ComparisonRow& row = total->row;
    const bool has_moved = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
    if (has_moved && row.head && !total->pair->paired && row.series.params.contains("kernels")) {
      row.note = "each side counts its own calls, so the program may only dispatch more or less";
    }
  }
}

/// A faster kernel that computes something else is no improvement.
void judge_output(JudgedRow& judged) {
  core::ComparisonRow& row = judged.row;
  if (!row.output || row.output->match != core::OutputMatch::different) return;
  if (judged.pair->paired->outputs != core::OutputRule::equal) return;
  row.verdict = Verdict::different;
  row.suspected = false;
  row.note = "--any-output compares time alone";
  if (row.output->largest_difference)
    row.note += ", and --output-tolerance lets floats differ more";
}

/// Sorts by verdict, and then by how much worse the head is. A row with no change to show has
/// broken, or has left zero.
std::tuple<Verdict, bool, double> sort_key(const core::ComparisonRow& row) {
  double gain = -HUGE_VAL;
  if (row.change) gain = row.series.better == core::Better::higher ? *row.change : -*row.change;
  return {row.verdict, !row.suspected, row.verdict == Verdict::improved ? -std::abs(gain) : gain};
}

std::string name_of_side(const core::JobSpec& spec, core::Side side) {
  const core::Side other = side == core::Side::base ? core::Side::head : core::Side::base;
  const auto& own = side == core::Side::base ? spec.base : spec.head;
  if (own && own->commit) return own->commit->id;
  if (const std::string& driver = spec.driver_of(side); driver != spec.driver_of(other)) {
    return driver.empty() ? "system" : driver;
  }
  const std::vector<core::Work>& work = spec.work_of(side);
  const bool named = work.size() == 1 && spec.work_of(other).size() == 1 &&
                     work[0].name != spec.work_of(other)[0].name;
  return named ? work[0].name : std::string(name_of(side));
}

}  // namespace

bool JudgedRow::needs_settling() const {
  if (!row.head || row.exact || row.verdict == Verdict::same) return false;
  if (row.verdict == Verdict::inconclusive) return true;
  return !pair->paired && pair->drift.degrees_of_freedom < stats::Drift::ample_degrees_of_freedom;
}

DecidedTotals::DecidedTotals(const Table& table) {
  for (const auto& [pair, row] : table.rows) {
    if (row.verdict != Verdict::inconclusive && core::is_total(row.series)) {
      metrics_.emplace(row.series.device_id, row.series.metric);
    }
  }
}

bool DecidedTotals::speak_for(const core::ComparisonRow& row) const {
  return row.verdict == Verdict::inconclusive && !row.suspected &&
         metrics_.contains({row.series.device_id, row.series.metric});
}

Table judge_pairs(std::span<const Pair> pairs, const core::Criteria& criteria) {
  Table table{.criteria = criteria, .notes = differences(pairs)};
  table.rows.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    table.notes.insert(table.notes.end(), pair.notes.begin(), pair.notes.end());
    if (std::string reason = why_not_compared(pair); !reason.empty()) {
      if (pair.series.metric == core::touched_bandwidth_metric) continue;
      const auto is_ok = [](const auto& side) { return side && side->status == Status::ok; };
      table.missing.push_back({pair.series, std::move(reason), is_ok(pair.base), is_ok(pair.head)});
    } else {
      table.rows.push_back({&pair, row_of(pair)});
    }
  }
  fold_derived(table.rows);
  for (const JudgedRow& judged : table.rows | std::views::filter(says_nothing_of_speed)) {
    table.missing.push_back(
        {judged.row.series, "only its time is judged", true, judged.row.head.has_value()});
  }
  std::erase_if(table.rows, says_nothing_of_speed);
  judge_rows(table);
  for (JudgedRow& judged : table.rows) judge_output(judged);
  return table;
}

core::Comparison comparison_of(Table table) {
  if (table.rows.empty()) throw nothing_in_common(table.missing);
  const DecidedTotals totals(table);
  core::Comparison comparison{.paired = true,
                              .criteria = table.criteria,
                              .notes = std::move(table.notes),
                              .missing = std::move(table.missing)};
  comparison.rows.reserve(table.rows.size());
  std::vector<const Pair*> unsettled;
  for (auto& [pair, row] : table.rows) {
    if (!row.settled_by) unsettled.push_back(pair);
    comparison.paired &= pair->paired.has_value();
    comparison.suspected |= row.suspected;
    ++comparison.counts[row.verdict];
    if (!totals.speak_for(row)) comparison.verdict = std::min(comparison.verdict, row.verdict);
    comparison.rows.push_back(std::move(row));
  }
  std::ranges::move(unequal_conditions(unsettled), std::back_inserter(comparison.notes));
  summarize_folders(comparison.rows);
  comparison.summary = geometric_means(comparison.rows);
  std::ranges::stable_sort(comparison.rows, {}, sort_key);
  return comparison;
}

std::optional<core::Comparison> compare_sides(
    const core::Job& job, const std::function<bool(const core::Series&)>& wanted) {
  std::vector<Pair> pairs = pair_sides(job);
  if (wanted) std::erase_if(pairs, [&](const Pair& pair) { return !wanted(pair.series); });
  if (pairs.empty()) return std::nullopt;
  Table table = judge_pairs(pairs, job.request->criteria());
  if (table.rows.empty()) return std::nullopt;
  core::Comparison comparison = comparison_of(std::move(table));
  comparison.base = name_of_side(*job.request, core::Side::base);
  comparison.head = name_of_side(*job.request, core::Side::head);
  return comparison;
}

}  // namespace vkdyno::compare
