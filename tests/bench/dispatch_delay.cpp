#include <algorithm>
#include <stdexcept>

#include "engine/runner/runner.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/scale/history.hpp"
#include "tests/bench/scale/operations.hpp"

namespace vkdyno::bench {
namespace {

/// The first dispatch cannot be seen from outside, so this waits for the end of a job that is one
/// dispatch. That also counts the dispatch, ending the runner and storing the result.
Figures measure() {
  History history({});
  history.daemon.stop();
  history.daemon.options.clear();
  history.daemon.environment["XDG_CACHE_HOME"] = history.daemon.path() / "cache";
  history.daemon.start();
  const auto run_job = [&] {
    const Timed submitted = history.post("jobs", job_of(1));
    const Timed ended =
        history.get("jobs/" + std::to_string(*submitted.as<core::Job>().id) + "?wait=60");
    if (ended.as<core::Job>().state != core::JobState::succeeded) {
      throw std::runtime_error(ended.output);
    }
    return Timed{submitted.seconds + ended.seconds};
  };
  run_job();

  engine::Setup setup = engine::default_setup();
  setup.runner = test::build_dir() / "vkdyno-runner";
  const core::Device device = core::match_devices(engine::list_devices(setup), "llvmpipe").at(0);
  const auto start_runner = [&] {
    std::optional<engine::Runner> runner;
    return Timed{seconds_of([&] { runner.emplace(setup, std::stop_token()).open(device); })};
  };
  const auto times = medians({start_runner, run_job}, 2);
  return {{"the runner's start-up", times[0].seconds, "s"},
          {"from submitting to the job's end", times[1].seconds, "s",
           at_most(times[0].seconds + 0.02)}};
}

const Benchmark registered{"dispatch_delay",
                           "How soon an idle daemon gets to a job's first dispatch, on lavapipe.",
                           measure};

}  // namespace
}  // namespace vkdyno::bench
