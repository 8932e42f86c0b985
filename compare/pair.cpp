#include "compare/pair.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compare/shader_tables.hpp"
#include "core/model/pairing.hpp"
#include "core/model/quantities.hpp"

namespace vkdyno::compare {
namespace {

std::string label_of(const core::Quantity& quantity) {
  return core::case_label(quantity.benchmark, quantity.params);
}

core::Series series_of(const core::Job& job, const core::Result& result) {
  const core::Device device = job.device.value_or(core::Device{});
  return {static_cast<const core::Quantity&>(result),
          result.series.value_or(0),
          job.origin.project,
          device.name,
          device.host,
          device.id.value_or(0),
          job.origin.variant};
}

Side side_of(const core::Job& job, const core::Result& result) {
  Side side{.status = result.status,
            .reason = result.reason,
            .definition = result.definition,
            .exact = result.exact,
            .driver = job.device ? job.device->driver : std::nullopt,
            .size = result.size,
            .clock_ns = result.clock_reference_ns.value_or(0),
            .threshold = result.threshold,
            .resolution = result.resolution,
            .job = job.id.value_or(0),
            .shader_table = result.shader_table};
  if (result.side == core::Side::base) side.driver = job.base_driver;
  if (result.value) {
    side.estimates.push_back({{*result.value, result.interval},
                              static_cast<int>(result.rounds.size()),
                              result.adaptive});
    side.rounds = result.rounds;
  }
  return side;
}

Pair pair_of(const core::Job& base_job, const core::Job& head_job, core::ResultPair results) {
  const auto [base, head] = results;
  Pair pair{base ? series_of(base_job, *base) : series_of(head_job, *head)};
  if (base) pair.base = side_of(base_job, *base);
  if (head) pair.head = side_of(head_job, *head);
  if (base != nullptr && head != nullptr && label_of(*base) != label_of(*head)) {
    pair.head_case = label_of(*head);
  }
  if (base_job.device) pair.drift.device = base_job.device->type;
  return pair;
}

/// Of a job's several results in one series, the first stands.
std::vector<const core::Result*> measured_results(const core::Job& job) {
  std::vector<const core::Result*> results;
  std::set<std::tuple<std::string, std::string_view, std::string_view, core::Better>> seen;
  for (const core::Result& result : job.results) {
    const bool only_checked = result.status == core::Status::ok && !result.value;
    if (only_checked || result.side == core::Side::base) continue;
    if (seen.emplace(label_of(result), result.metric, result.unit, result.better).second) {
      results.push_back(&result);
    }
  }
  return results;
}

std::optional<core::OutputCheck> output_of(const core::JobSpec& spec, core::ResultPair results) {
  using enum core::OutputMatch;
  const auto [base, head] = results;
  if (!base || !head || !head->value || spec.mode == core::Mode::compile) return std::nullopt;
  // A total has no output of its own, and those of its parts may differ.
  if (core::is_total(*head)) return std::nullopt;
  if (spec.outputs == core::OutputRule::ignore) return {{unchecked, "the job compares time alone"}};
  if (head->output) return head->output;
  // Built-ins are not compared with each other, since each has a reference.
  if (!base->verified || !head->verified) return {{unchecked, "a side has no reference"}};
  if (label_of(*base) == label_of(*head)) return {{equal, "both sides match the reference"}};
  return {{verified, "the cases differ, but each matches its own reference"}};
}

/// A worker's report may lack them, and a paired change is made of nothing else.
void require_rounds(std::optional<Side>& side) {
  if (!side || side->status != core::Status::ok || !side->rounds.empty()) return;
  side = {.status = core::Status::failed, .reason = "its result has no rounds"};
}

/// Whether all the pairs are of one case, and have only this side.
bool is_lone_case(std::span<Pair* const> pairs, std::optional<Side> Pair::* other) {
  return !pairs.empty() && !core::is_total(pairs[0]->series) &&
         std::ranges::all_of(pairs, [&](const Pair* pair) {
           return !(pair->*other) && pair->series.params == pairs[0]->series.params;
         });
}

}  // namespace

std::vector<Pair> pair_jobs(const core::Job& base, const core::Job& head) {
  const bool moved = base.device && head.device &&
                     std::tie(base.device->host, base.device->key) !=
                         std::tie(head.device->host, head.device->key);
  std::vector<Pair> pairs;
  for (const core::ResultPair results : core::pair_results(
           measured_results(base), measured_results(head), core::Matching::by_name)) {
    Pair& pair = pairs.emplace_back(pair_of(base, head, results));
    if (moved) pair.head_device = core::device_label(series_of(head, {}));
  }
  compare_shader_tables(pairs);
  return pairs;
}

std::vector<Pair> pair_sides(const core::Job& job) {
  const bool complete = job.error.empty() && job.state != core::JobState::cancelled;
  if (!job.request || !job.request->is_paired() || !job.device || !complete) return {};
  PairedRun run{.outputs = job.request->outputs};
  if (job.started_at && job.finished_at) run.duration = *job.finished_at - *job.started_at;
  std::vector<Pair> pairs;
  for (const core::ResultPair results : core::pair_sides(job.results)) {
    Pair& pair = pairs.emplace_back(pair_of(job, job, results));
    pair.paired = run;
    require_rounds(pair.base);
    require_rounds(pair.head);
    pair.output = output_of(*job.request, results);
    if (const core::Result* head = results.head; head && core::is_total(*head) && head->calls > 0) {
      for (const auto& warning : head->warnings)
        pair.notes.push_back("The total: " + warning + '.');
    }
  }
  compare_shader_tables(pairs);
  return pairs;
}

void join_lone_cases(std::vector<Pair>& pairs) {
  if (std::ranges::all_of(pairs, [](const Pair& pair) { return pair.base.has_value(); })) return;
  struct Benchmark {
    std::vector<Pair*> in_base;
    std::vector<Pair*> in_head;
  };
  std::map<std::tuple<std::int64_t, std::string_view, std::string_view>, Benchmark> benchmarks;
  for (Pair& pair : pairs) {
    const core::Series& series = pair.series;
    Benchmark& benchmark = benchmarks[{series.device_id, series.variant, series.benchmark}];
    if (pair.base) benchmark.in_base.push_back(&pair);
    if (pair.head) benchmark.in_head.push_back(&pair);
  }
  for (const auto& [key, benchmark] : benchmarks) {
    if (!is_lone_case(benchmark.in_base, &Pair::head)) continue;
    if (!is_lone_case(benchmark.in_head, &Pair::base)) continue;
    for (Pair* from : benchmark.in_base) {
      const auto to = std::ranges::find_if(benchmark.in_head, [&](const Pair* pair) {
        const core::Series& a = from->series;
        const core::Series& b = pair->series;
        return pair->head && a.metric == b.metric && a.unit == b.unit && a.better == b.better;
      });
      if (to == benchmark.in_head.end()) continue;
      from->head = std::exchange((*to)->head, std::nullopt);
      from->head_case = label_of((*to)->series);
    }
  }
  std::erase_if(pairs, [](const Pair& pair) { return !pair.base && !pair.head; });
}

}  // namespace vkdyno::compare
