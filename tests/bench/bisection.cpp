#include <format>

#include "tests/bench/bench.hpp"
#include "tests/stats/bisect_trials.hpp"

namespace vkdyno::bench {
namespace {

using core::BisectionState;
using test::BisectTrials;
using test::Trial;

constexpr int trials_a_row = 500;

class Table {
 public:
  /// Each row has seeds of its own.
  BisectTrials begin(std::string name, const test::Scenario& scenario) {
    row_ = std::move(name);
    seed_ += 1'000'000;
    return {scenario, trials_a_row, seed_};
  }

  void share(std::string_view name, double value, std::optional<Target> target = {}) {
    figures.push_back({std::format("{}: {}", row_, name), 100 * value, "%", target});
  }

  void median(std::string_view name, double value, std::optional<Target> target = {}) {
    figures.push_back({std::format("{}: median {}", row_, name), value, "", target});
  }

  /// Among the trials that pinned a step down. The rate may fall short by two standard errors.
  void confidence(const BisectTrials& trials) {
    const auto pinned = [](const Trial& trial) { return trial.result.step.has_value(); };
    const double answers = trials.mean(pinned);
    const double stated = trials.mean([&](const Trial& trial) {
      return pinned(trial) ? trial.result.confidence : 0;
    }) / answers;
    const double right =
        trials.mean([&](const Trial& trial) { return pinned(trial) && trial.covered(); }) / answers;
    const double error = std::sqrt(stated * (1 - stated) / (answers * trials_a_row));
    share("stated confidence", stated);
    share("answers that were right", right, at_least(100 * (stated - 2 * error)));
  }

  Figures figures;

 private:
  std::string row_;
  std::uint64_t seed_ = 0;
};

void single_steps(Table& table) {
  BisectTrials trials = table.begin("2 sigma", {.steps = {2}});
  table.share("right", trials.mean(&Trial::right), at_least(97));
  table.median("observations", trials.median(&Trial::observations), at_most(60));
  table.median("builds", trials.median(&Trial::builds), at_most(16));
  table.confidence(trials);
  table.share("step's interval holds", trials.mean([](const Trial& trial) {
    const auto& step = trial.result.step;
    return step && step->interval->low <= 0.02 && 0.02 <= step->interval->high;
  }));

  trials = table.begin("6 sigma", {.steps = {6}});
  table.share("right", trials.mean(&Trial::right), at_least(99.5));
  table.median("observations", trials.median(&Trial::observations), at_most(24));
  table.median("builds", trials.median(&Trial::builds));
  table.confidence(trials);

  trials =
      table.begin("3 sigma, outliers, skips", {.steps = {3}, .outliers = 0.05, .unbuildable = 0.1});
  table.share("named or suspected", trials.mean(&Trial::covered), at_least(95));
  table.median("suspects", trials.median(&Trial::suspects), at_most(3));
  table.median("observations", trials.median(&Trial::observations), at_most(80));
  table.median("builds", trials.median(&Trial::builds));
  table.confidence(trials);
}

Figures measure() {
  Table table;
  single_steps(table);

  BisectTrials trials = table.begin("no step", {});
  table.share("a culprit named", trials.mean(&Trial::named), at_most(1));
  table.share("no_change", trials.ending(BisectionState::no_change), at_least(95));
  table.median("observations", trials.median(&Trial::observations), at_most(60));

  trials = table.begin("two steps of 4 sigma", {.steps = {4, 4}});
  table.share("one named rightly", trials.mean(&Trial::right));
  table.share("the rest said to lie elsewhere",
              trials.mean([](const Trial& trial) { return trial.result.elsewhere.has_value(); }));
  table.median("observations", trials.median(&Trial::observations));
  table.median("builds", trials.median(&Trial::builds));
  table.confidence(trials);

  trials = table.begin("a slope of 10 sigma", {.slope = 10});
  table.share("a culprit named", trials.mean(&Trial::named));
  table.share("gradual", trials.mean([](const Trial& trial) {
    return trial.result.ambiguity == core::Ambiguity::gradual;
  }));
  table.median("observations", trials.median(&Trial::observations));
  table.median("builds", trials.median(&Trial::builds));

  double observations = 0;
  const double seconds = seconds_of([&] {
    trials = table.begin("3 sigma among 100,000", {.steps = {3}, .commits = 100'000});
    observations = trials.mean(&Trial::observations) * trials_a_row;
  });
  table.share("right", trials.mean(&Trial::right));
  table.median("observations", trials.median(&Trial::observations));
  table.median("builds", trials.median(&Trial::builds));
  table.figures.push_back({"one decision among 100,000", 1000 * seconds / observations, "ms"});
  return table.figures;
}

const Benchmark registered{"bisection", "Simulated bisections of 1,024 commits, 500 a row.",
                           measure};

}  // namespace
}  // namespace vkdyno::bench
