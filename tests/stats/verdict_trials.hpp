// Simulated jobs that stop as real ones do, for the tests and for `./dev bench`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string_view>
#include <vector>

#include "compare/compare.hpp"
#include "core/base/function_ref.hpp"
#include "stats/compare/paired.hpp"
#include "stats/estimate/stopping.hpp"

namespace vkdyno::test {

using Random = std::mt19937_64;

inline double normal(Random& random) {
  return std::normal_distribution()(random);
}

/// Noise with a mean of 0 and a standard deviation of 1.
struct RoundNoise {
  std::string_view name;
  double (*draw)(Random&);
};

inline constexpr std::array<RoundNoise, 4> noises{{
    {"normal", normal},
    {"skewed",
     [](Random& random) {
       return (std::lognormal_distribution(0.0, 0.5)(random) - 1.133148) / 0.603901;
     }},
    // Each process has an offset of its own, and a round is the median of three samples around it.
    {"nested",
     [](Random& random) {
       std::array samples{normal(random), normal(random), normal(random)};
       std::ranges::sort(samples);
       return 0.742 * normal(random) + samples[1];
     }},
    // Each process lands on one of two plateaus.
    {"plateaus",
     [](Random& random) {
       const double level = random() % 2 == 0 ? 0.9 : -0.9;
       return level + 0.436 * normal(random);
     }},
}};

/// Of a round, as fractions: from done at the first look to never done.
inline constexpr std::array deviations{0.002, 0.007, 0.015, 0.022, 0.05};
inline constexpr std::size_t budget_rounds = 40;

/// A result to ±1%. `round` is given each round's number.
inline compare::Side measured(core::FunctionRef<double(std::size_t)> round,
                              std::size_t most = budget_rounds) {
  compare::Side side;
  const stats::StoppingRule rule(0.01);
  while (side.rounds.size() < most && !rule.satisfied(side.rounds)) {
    side.rounds.push_back(round(side.rounds.size()));
  }
  side.estimates = {
      {stats::StoppingRule::estimate(side.rounds), static_cast<int>(side.rounds.size()), true}};
  return side;
}

/// One row of a paired job. `round` gives the base's value and the head's.
inline compare::Pair measured_in_turns(
    core::FunctionRef<std::pair<double, double>(std::size_t)> round,
    const stats::PairedRule& rule = {}, std::size_t most = budget_rounds) {
  compare::Pair pair{
      .base = compare::Side{}, .head = compare::Side{}, .paired = compare::PairedRun{}};
  while (pair.base->rounds.size() < most && !rule.satisfied(pair.base->rounds, pair.head->rounds)) {
    const auto [base, head] = round(pair.base->rounds.size());
    pair.base->rounds.push_back(base);
    pair.head->rounds.push_back(head);
  }
  for (compare::Side* side : {&*pair.base, &*pair.head}) {
    side->estimates = {
        {stats::estimate(side->rounds), static_cast<int>(side->rounds.size()), true}};
  }
  return pair;
}

/// Counts whole comparisons.
struct Answers {
  int total = 0;
  int alarms = 0;  ///< Those with any row that is `regressed` or `improved`.
  int suspected = 0;
  core::VerdictCounts verdicts;
  std::size_t rows = 0;
  int inconclusive_rows = 0;

  void add(const core::Comparison& comparison) {
    using enum core::Verdict;
    ++total;
    rows += comparison.rows.size();
    inconclusive_rows += comparison.counts[inconclusive];
    ++verdicts[comparison.verdict];
    suspected += static_cast<int>(comparison.suspected);
    alarms += static_cast<int>(comparison.counts[regressed] + comparison.counts[improved] > 0);
  }

  double share(int count) const { return static_cast<double>(count) / total; }
};

enum class Design { paired, unpaired, with_history, settled };
VKDYNO_ENUM_NAMES(Design, "paired", "unpaired", "unpaired with history",
                  "with history, and then settled")
inline constexpr std::array designs{Design::paired, Design::unpaired, Design::with_history,
                                    Design::settled};

struct Trials : Answers {
  int covered = 0;
};

/// Compares a head that is `change` above its base, at default settings. Unpaired jobs drift by
/// half the deviation of a round, and a history is the bases of the last twenty comparisons.
inline Trials simulate_comparisons(Design design, const RoundNoise& noise, double deviation,
                                   double change, int count) {
  Random random(1);
  const auto job = [&](double truth) {
    const double level = truth * (1 + deviation / 2 * normal(random));
    return measured([&](std::size_t) { return level * (1 + deviation * noise.draw(random)); });
  };
  const auto turn = [&](std::size_t) {
    const double base = 1 + deviation * noise.draw(random);
    return std::pair(base, (1 + change) * (1 + deviation * noise.draw(random)));
  };
  Trials trials;
  std::vector<stats::Repeats> history;
  while (trials.total < count) {
    compare::Pair pair = design == Design::paired
                             ? measured_in_turns(turn)
                             : compare::Pair{.base = job(1), .head = job(1 + change)};
    if (design == Design::with_history || design == Design::settled) {
      if (history.size() > 20) history.erase(history.begin());
      pair.drift = stats::learn_drift(history);
      history.push_back(stats::summarize(pair.base->estimates));
    }
    if (design == Design::settled &&
        compare::judge_pairs({&pair, 1}, {}).rows[0].needs_settling()) {
      pair = measured_in_turns(turn);
    }
    const core::Comparison comparison = compare::comparison_of({&pair, 1}, {});
    const core::Interval interval = comparison.rows[0].interval.value();
    trials.add(comparison);
    trials.covered += static_cast<int>(interval.low <= change && change <= interval.high);
  }
  return trials;
}

/// A ratio that only ever takes two values.
inline constexpr RoundNoise two_values{
    "two values", [](Random& random) { return random() % 2 == 0 ? 1.0 : -1.0; }};

/// Paired jobs with no change, in whose every row the log of the ratio itself has this noise. That
/// is harder than noise on both sides, whose ratio is symmetric and smoother.
inline Answers simulate_ratios(const RoundNoise& noise, double deviation, std::size_t rows,
                               int count) {
  Random random(1);
  const auto turn = [&](std::size_t) {
    return std::pair(1.0, std::exp(deviation * noise.draw(random)));
  };
  Answers answers;
  while (answers.total < count) {
    std::vector<compare::Pair> pairs;
    while (pairs.size() < rows) pairs.push_back(measured_in_turns(turn, {.rows = rows}));
    answers.add(compare::comparison_of(pairs, {}));
  }
  return answers;
}

/// The share of results whose interval holds the true value.
inline double simulate_results(const RoundNoise& noise, double deviation, int count) {
  Random random(1);
  int covered = 0;
  for (int run = 0; run < count; ++run) {
    const auto side = measured([&](std::size_t) { return 1 + deviation * noise.draw(random); });
    const core::Interval interval = side.estimates[0].interval.value();
    covered += static_cast<int>(interval.low <= 1 && 1 <= interval.high);
  }
  return static_cast<double>(covered) / count;
}

}  // namespace vkdyno::test
