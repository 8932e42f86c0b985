// Simulated bisections, for the tests and for `./dev bench`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "stats/bisect/search.hpp"
#include "stats/estimate/estimate.hpp"

namespace vkdyno::test {

/// Values are about 100, and sizes are in units of 1, which is also the usual noise.
struct Scenario {
  std::vector<double> steps;  ///< Each at a commit drawn at random.
  double slope = 0;           ///< Spread evenly over all commits.
  double noise = 1;
  double outliers = 0;     ///< The share of values that are 10 too high.
  double unbuildable = 0;  ///< The share of the commits between the ends.
  double rounding = 0;     ///< Values are multiples of this.
  std::size_t commits = 1024;
  core::SearchSettings settings{.threshold = 0.02};
};

struct Trial {
  stats::SearchResult result;
  std::vector<std::size_t> culprits;
  std::size_t observations = 0;  ///< Skips included.
  std::size_t builds = 0;        ///< The ends and failed builds included.

  bool named() const { return result.state == core::BisectionState::found; }

  /// A true culprit is named, or is among the suspects.
  bool covered() const {
    return std::ranges::any_of(result.suspects, [&](const core::CommitRange& range) {
      return std::ranges::any_of(culprits, [&](std::size_t culprit) {
        return range.first <= culprit && culprit <= range.last;
      });
    });
  }

  bool right() const { return named() && covered(); }

  std::size_t suspects() const {
    std::size_t count = 0;
    for (const core::CommitRange& range : result.suspects) count += range.size();
    return count;
  }
};

inline Trial run_trial(const Scenario& scenario, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  const auto chance = [&](double share) { return std::bernoulli_distribution(share)(random); };
  const std::size_t last = scenario.commits - 1;
  Trial trial;
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    trial.culprits.push_back(std::uniform_int_distribution<std::size_t>(1, last)(random));
  }
  const auto measure = [&](std::size_t commit) {
    double value = 100 + scenario.slope * static_cast<double>(commit) / static_cast<double>(last);
    for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
      if (commit >= trial.culprits[i]) value += scenario.steps[i];
    }
    value += scenario.noise * normal(random);
    if (chance(scenario.outliers)) value += 10;
    return scenario.rounding > 0 ? scenario.rounding * std::round(value / scenario.rounding)
                                 : value;
  };

  std::vector<stats::Probe> probes;
  std::set<std::size_t> built;
  while ((trial.result = stats::search(scenario.commits, probes, scenario.settings)).next) {
    const std::size_t commit = *trial.result.next;
    const bool is_new = built.insert(commit).second;
    const bool broken = is_new && commit != 0 && commit != last && chance(scenario.unbuildable);
    probes.push_back({commit, broken ? std::nullopt : std::optional(measure(commit))});
  }
  trial.observations = probes.size();
  trial.builds = built.size();
  return trial;
}

class BisectTrials {
 public:
  BisectTrials(const Scenario& scenario, int count, std::uint64_t first_seed) {
    for (int i = 0; i < count; ++i) all_.push_back(run_trial(scenario, first_seed + i));
  }

  const std::vector<Trial>& all() const { return all_; }

  /// Of a condition, this is the share of trials that meet it.
  template <class Of>
  double mean(const Of& of) const {
    double sum = 0;
    for (const Trial& trial : all_) sum += static_cast<double>(std::invoke(of, trial));
    return sum / static_cast<double>(all_.size());
  }

  template <class Of>
  double median(const Of& of) const {
    std::vector<double> values;
    for (const Trial& trial : all_) values.push_back(static_cast<double>(std::invoke(of, trial)));
    std::ranges::sort(values);
    return stats::median_of_sorted(values);
  }

  double ending(core::BisectionState state) const {
    return mean([&](const Trial& trial) { return trial.result.state == state; });
  }

 private:
  std::vector<Trial> all_;
};

}  // namespace vkdyno::test
