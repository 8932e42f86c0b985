#include <algorithm>

#include "cli/interrupt.hpp"
#include "cli/job_options.hpp"
#include "cli/job_view.hpp"
#include "cli/progress.hpp"
#include "core/selector.hpp"
#include "engine/engine.hpp"

namespace vkdyno::cli {
namespace {

/// Throws for work that does not exist.
std::vector<std::string> metrics_of(const core::JobSpec& spec) {
  const core::Catalogue& catalogue = engine::catalogue();
  const auto cases = core::select_cases(catalogue, spec.benchmarks);
  std::vector<std::string> metrics;
  for (const core::BenchmarkInfo& benchmark : catalogue.benchmarks) {
    if (std::ranges::find(cases, benchmark.name, &core::Case::benchmark) == cases.end()) continue;
    metrics.insert(metrics.end(), benchmark.metrics.begin(), benchmark.metrics.end());
  }
  return metrics;
}

core::Device choose_device(const engine::Setup& setup, const std::string& pattern) {
  const std::vector<core::Device> devices = engine::list_devices(setup);
  const std::vector<core::Device> matches = core::match_devices(devices, pattern);
  if (matches.empty()) throw usage_error(core::no_matching_device(devices, pattern));
  return matches.front();
}

core::Job run_here(const core::JobSpec& spec) {
  core::Job job{.origin = static_cast<const core::Origin&>(spec),
                .request = spec,
                .created_at = core::now(),
                .attempts = 1};
  const engine::Setup setup = engine::default_setup();
  const core::Device device = choose_device(setup, spec.device);

  const Interrupt interrupt;
  ProgressDisplay display;
  job.started_at = core::now();
  static_cast<core::Outcome&>(job) =
      engine::run_job(setup, device, spec, {}, interrupt.token(),
                      [&](const core::Progress& progress) { display.show(progress, spec.rounds); });
  job.finished_at = core::now();
  job.state = interrupt.token().stop_requested() ? core::JobState::cancelled : job.final_state();
  return job;
}

}  // namespace

Exit run_command(Options& options) {
  MeasureOptions measure;
  JobView view;
  bool samples = false;
  measure.declare(options);
  view.declare(options);
  options.flag("--samples", samples, "With --json, add every timed sample");
  options.footer(
      "Examples:\n"
      "  vkdyno run quick\n"
      "  vkdyno run 'memory/latency{bytes=4KiB,1MiB}' --precision 0.5% --json\n");
  options.parse();
  if (samples && !view.json) throw usage_error("--samples needs --json");

  const core::JobSpec spec = measure.spec();
  const std::vector<std::string> metrics = metrics_of(spec);
  // Only running tells what else has metrics.
  if (spec.mode != core::Mode::compile &&
      std::ranges::all_of(spec.benchmarks, &core::Work::is_builtin)) {
    view.check_metrics(metrics);
  }
  core::Job job = run_here(spec);
  if (!samples) {
    for (core::Result& result : job.results) result.samples_ns.clear();
  }
  view.print(job);
  return exit_for(job);
}

}  // namespace vkdyno::cli
