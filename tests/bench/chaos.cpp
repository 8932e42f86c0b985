#include "tests/e2e/harness/chaos.hpp"

#include "tests/bench/bench.hpp"

namespace vkdyno::bench {
namespace {

Figures measure() {
  constexpr test::ChaosPlan plan{.workers = 50, .clients = 20, .jobs = 5000, .kills = 50};
  test::ChaosTally tally;
  const double seconds = seconds_of([&] { tally = test::run_chaos(plan); });
  const auto count = [](const char* name, int value, std::optional<Target> target = {}) {
    return Figure{name, static_cast<double>(value), "", target};
  };
  return {{"wall time", seconds, "s"},
          count("jobs acknowledged", tally.acknowledged, at_least(plan.jobs)),
          count("kill -9 of the daemon", tally.kills, at_least(plan.kills)),
          count("deaths of workers", tally.worker_deaths),
          count("reports after a lease's end", tally.late_reports),
          count("jobs that ran again", tally.run_again),
          count("jobs failed after three lost leases", tally.given_up),
          count("jobs that confirm a step", tally.confirming_jobs),
          count("jobs that did not end exactly once", tally.not_ended_once, at_most(0)),
          count("jobs that nobody submitted", tally.extra_jobs, at_most(0)),
          count("results lost", tally.results_lost, at_most(0)),
          count("results doubled", tally.results_doubled, at_most(0)),
          count("faults in the database", tally.intact ? 0 : 1, at_most(0))};
}

const Benchmark registered{"chaos", "Whether a farm loses anything while its parts are killed.",
                           measure};

}  // namespace
}  // namespace vkdyno::bench
