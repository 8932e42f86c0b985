#include <algorithm>

#include "cli/job_options.hpp"
#include "cli/job_view.hpp"
#include "cli/local_job.hpp"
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

}  // namespace

Exit run_command(Options& options) {
  MeasureOptions measure;
  engine::Setup setup = engine::default_setup();
  JobView view;
  bool samples = false;
  measure.declare(options);
  declare_drivers(options, setup);
  view.declare(options);
  options.flag("--samples", samples, "With --json, add every timed sample");
  options.footer(
      "Examples:\n"
      "  vkdyno run quick\n"
      "  vkdyno run 'memory/latency{bytes=4KiB,1MiB}' --precision 0.5% --json\n");
  options.parse();
  if (samples && !view.json) throw usage_error("--samples needs --json");

  measure.driver = local_driver(setup, measure.driver);
  const core::JobSpec spec = measure.spec();
  const std::vector<std::string> metrics = metrics_of(spec);
  // Only running tells what else has metrics.
  if (spec.mode != core::Mode::compile &&
      std::ranges::all_of(spec.benchmarks, &core::Work::is_builtin)) {
    view.check_metrics(metrics);
  }
  core::Job job = run_here(setup, spec);
  if (!samples) {
    for (core::Result& result : job.results) result.samples_ns.clear();
  }
  view.print(job);
  return exit_for(job);
}

}  // namespace vkdyno::cli
