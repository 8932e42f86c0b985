#include "engine/measure/rounds.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <random>

#include "core/error.hpp"
#include "engine/measure/lineup.hpp"
#include "engine/measure/precompile.hpp"
#include "engine/process/child.hpp"
#include "stats/stopping.hpp"

namespace vkdyno::engine {
namespace {

using Clock = std::chrono::steady_clock;

/// A noisy device may never reach the precision, and must not make users wait for it. In a large
/// job the last few cases would otherwise spend the allowance of all the others.
core::Seconds default_budget(std::size_t cases) {
  return core::Seconds(std::min(5 + 0.15 * static_cast<double>(cases), 40.0));
}

std::vector<core::Case> cases_of(std::span<const Task> tasks) {
  std::vector<core::Case> cases;
  for (const Task& task : tasks) cases.push_back({task.benchmark, task.params});
  return cases;
}

bool share_a_metric(const Task& base, const Task& head) {
  return std::ranges::any_of(base.metrics, [&](const Metric& metric) {
    return std::ranges::count(head.metrics, metric.name, &Metric::name) > 0;
  });
}

class RoundLoop {
 public:
  RoundLoop(std::span<const Entry> entries, const core::JobSpec& spec, const core::Sizes& sizes,
            const ProgressSink& on_progress)
      : entries_(entries), spec_(spec), on_progress_(on_progress) {
    const int rounds = spec.rounds.value_or(stats::StoppingRule::min_rounds);
    for (const Entry& entry : entries) {
      if (stations_.empty() || entry.rig != entries[0].rig)
        stations_.emplace_back(*entry.rig, rounds);
      std::vector<Entrant>& side = sides_.emplace_back();
      for (const Task& task : entry.tasks) {
        const auto earlier = sizes.find(core::case_label(task.benchmark, task.params));
        measurements_.emplace_back(
            task, spec, earlier == sizes.end() ? std::nullopt : std::optional(earlier->second));
        side.push_back({&measurements_.back(), &stations_.back()});
      }
    }
  }

  void run() {
    if (spec_.is_paired()) {
      pair_up();
    } else {
      for (const Entrant& entrant : sides_[0]) lineups_.emplace_back(std::vector{entrant}, nullptr);
    }
    progress_.total = static_cast<int>(lineups_.size());
    prepare();
    const core::Seconds budget = spec_.budget.value_or(default_budget(measurements_.size()));
    const auto start = Clock::now();
    for (auto pending = unfinished(); !pending.empty(); pending = unfinished()) {
      run_round(std::move(pending));
      if (Clock::now() - start < budget) continue;
      for (Lineup& lineup : lineups_) lineup.out_of_budget();
    }
    progress_.done = progress_.total;
    announce({});
  }

  core::Outcome outcome() const {
    core::Outcome outcome{.device = stations_.back().device()};
    if (const auto& base = stations_.front().device(); base && spec_.is_paired()) {
      outcome.base_driver = base->driver;
    }
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      for (const Entrant& entrant : sides_[side]) {
        if (!entrant.measurement->finished()) continue;
        for (core::Result& result : entrant.measurement->results()) {
          if (spec_.is_paired()) result.side = static_cast<core::Side>(side);
          outcome.results.push_back(std::move(result));
        }
      }
    }
    return outcome;
  }

 private:
  void pair_up() {
    const std::span<const Task> base = entries_[0].tasks;
    const std::span<const Task> head = entries_[1].tasks;
    const auto partners = stats::match_cases(cases_of(base), cases_of(head));
    rule_ = {.criteria = spec_.criteria(), .rows = 0, .precision = spec_.precision};
    std::vector<Entrant> heads = sides_[1];
    for (std::size_t i = 0; i < base.size(); ++i) {
      std::vector entrants{sides_[0][i]};
      if (partners[i] && share_a_metric(base[i], head[*partners[i]])) {
        entrants.push_back(std::exchange(heads[*partners[i]], {}));
        rule_.rows += base[i].metrics.size();
      }
      lineups_.emplace_back(std::move(entrants), &rule_);
    }
    if (rule_.rows == 0) {
      throw core::Error(core::ErrorKind::invalid,
                        "the base and the head have no benchmark with a metric in common; "
                        "benchmarks of different names match by position, in lists of one length");
    }
    for (const Entrant& left : heads) {
      if (left.measurement != nullptr) lineups_.emplace_back(std::vector{left}, &rule_);
    }
  }

  /// All the host's work comes first, so that the device is not left idle between cases.
  void prepare() {
    for (Station& station : stations_) station.sampler();
    for (const std::vector<Entrant>& side : sides_) {
      for (const auto& [measurement, station] : side) {
        announce(measurement->label());
        measurement->prepare(station->sampler().gpu().info(), station->compile());
      }
    }
  }

  void fill_driver_cache(const std::vector<Entrant>& side) {
    constexpr std::size_t worthwhile = 16;
    std::vector<Program> programs;
    for (const Entrant& entrant : side) {
      std::ranges::copy(entrant.measurement->trusted_programs(), std::back_inserter(programs));
    }
    if (programs.size() < worthwhile) return;
    Station& station = *side.front().station;
    Gpu& gpu = station.sampler().gpu();
    // lavapipe compiles at the first dispatch.
    if (gpu.info().is_cpu()) return;
    announce("compiling pipelines");
    try {
      precompile(gpu, programs);
    } catch (const core::Error&) {
      // The case that caused it will fail in its own turn, by its own name.
      station.release();
    }
  }

  void run_round(std::vector<Lineup*> pending) {
    ++progress_.round;
    progress_.done = progress_.total - static_cast<int>(pending.size());
    if (progress_.round == 1) {
      for (const std::vector<Entrant>& side : sides_) fill_driver_cache(side);
    }
    std::ranges::shuffle(pending, random_);
    for (Lineup* lineup : pending) {
      announce(lineup->label());
      lineup->run_round(random_);
      if (lineup->finished()) ++progress_.done;
    }
    for (Station& station : stations_) station.release();
  }

  std::vector<Lineup*> unfinished() {
    std::vector<Lineup*> pending;
    for (Lineup& lineup : lineups_) {
      if (!lineup.finished()) pending.push_back(&lineup);
    }
    return pending;
  }

  void announce(std::string current) {
    progress_.current = std::move(current);
    if (on_progress_) on_progress_(progress_);
  }

  std::span<const Entry> entries_;
  const core::JobSpec& spec_;
  const ProgressSink& on_progress_;
  std::deque<Station> stations_;
  std::deque<Measurement> measurements_;
  std::vector<std::vector<Entrant>> sides_;  ///< By entry.
  stats::PairedRule rule_;
  std::vector<Lineup> lineups_;
  /// Seeded anew for each job, so that what one order does to a case is not repeated in history.
  std::mt19937_64 random_{std::random_device()()};
  core::Progress progress_;
};

}  // namespace

core::Outcome run_rounds(std::span<const Entry> entries, const core::JobSpec& spec,
                         const core::Sizes& sizes, const ProgressSink& on_progress) {
  RoundLoop loop(entries, spec, sizes, on_progress);
  try {
    loop.run();
    return loop.outcome();
  } catch (const Stopped&) {
    return loop.outcome();
  } catch (const std::exception& error) {
    core::Outcome outcome = loop.outcome();
    outcome.error = error.what();
    return outcome;
  }
}

}  // namespace vkdyno::engine
