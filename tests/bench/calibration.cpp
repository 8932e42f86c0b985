// Rates that need no device: simulated noise, and recorded timings.
#include "cli/print/output.hpp"
#include "tests/bench/answers.hpp"
#include "tests/e2e/harness/replay.hpp"
#include "tests/support/paths.hpp"

namespace vkdyno::bench {
namespace {

using test::Design;

Figures measure_coverage() {
  constexpr int runs = 4000;
  Figures figures;
  for (const test::RoundNoise& noise : test::noises) {
    double lowest = 1;
    for (const double deviation : test::deviations) {
      lowest = std::min(lowest, simulate_results(noise, deviation, runs));
    }
    figures.push_back({std::format("{}: results", noise.name), 100 * lowest, "%", at_least(94)});
  }
  for (const Design design : test::designs) {
    for (const test::RoundNoise& noise : test::noises) {
      int covered = runs;
      test::Trials worst;
      for (const double deviation : test::deviations) {
        for (const double change : {0.0, 0.01, 0.03}) {
          const test::Trials trials = simulate_comparisons(design, noise, deviation, change, runs);
          covered = std::min(covered, trials.covered);
          if (change == 0 && trials.alarms >= worst.alarms) worst = trials;
        }
      }
      figures.push_back({std::format("{}: changes, {}", noise.name, core::name_of(design)),
                         100.0 * covered / runs, "%", at_least(94)});
      add_false_alarms(figures, "  false alarms", worst);
    }
  }
  std::vector ratios(test::noises.begin(), test::noises.end());
  ratios.push_back(test::two_values);
  for (const test::RoundNoise& noise : ratios) {
    for (const std::size_t rows : {1, 8}) {
      test::Answers worst;
      for (const double deviation : {0.015, 0.05, 0.2}) {
        const test::Answers answers = simulate_ratios(noise, deviation, rows, runs);
        if (answers.alarms >= worst.alarms) worst = answers;
      }
      add_false_alarms(figures,
                       std::format("{} ratios, {} a table: false alarms", noise.name, rows), worst);
    }
  }
  return figures;
}

Figures measure_replays() {
  if (!test::has_outside_data()) {
    cli::note("Skipped: the recordings are not in " + test::outside_data().string());
    return {};
  }
  constexpr int runs = 2000;
  Figures figures;
  const test::Recording interleaved("h100_interleaved");
  add_false_alarms(figures, "H100, paired by sample", interleaved.interleaved(runs));
  add_false_alarms(figures, "the same at a threshold of 0.05%",
                   interleaved.interleaved(runs, {.threshold = 0.0005}));
  const test::Recording nights("h100_sequential");
  const test::Answers slower = nights.with_history(0.03);
  add_rate(figures, "H100, with history, 3% in one row: regressed", slower,
           slower.verdicts[core::Verdict::regressed], at_least(95));
  add_false_alarms(figures, "H100, with history", nights.with_history(0));
  add_false_alarms(figures, "lavapipe, with history",
                   test::Recording("lavapipe_sequential").with_history(0));
  for (const auto& [device, file] :
       {std::pair("H100", "h100_sequential"), {"lavapipe", "lavapipe_sequential"}}) {
    const test::Recording recording(file);
    add_false_alarms(figures, std::format("{}, paired by round", device),
                     recording.alternating(runs));
    add_false_alarms(figures, std::format("{}, unpaired", device), recording.unpaired(runs));
    figures.push_back({std::format("{}, t-test on one kernel's samples", device),
                       100 * recording.sample_test_alarms(), "%"});
  }
  return figures;
}

const Benchmark coverage{
    "coverage", "The worst coverage of 95% intervals under adaptive stopping, in simulation.",
    measure_coverage};
const Benchmark replays{"replays", "False alarms on recorded timings of unchanged kernels.",
                        measure_replays};

}  // namespace
}  // namespace vkdyno::bench
