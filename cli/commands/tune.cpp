#include <format>

#include "cli/client.hpp"
#include "cli/options/job_options.hpp"
#include "cli/print/job_view.hpp"
#include "cli/print/output.hpp"
#include "cli/work/chosen.hpp"
#include "cli/work/job_wait.hpp"
#include "cli/work/local_job.hpp"
#include "core/work/selector.hpp"

namespace vkdyno::cli {

Exit tune_command(Options& options) {
  MeasureOptions measure;
  NamedValues choose;
  std::optional<std::int64_t> max_settings;
  std::optional<Fraction> output_tolerance;
  bool any_output = false;
  bool write = false;
  bool submit = false;
  engine::Setup setup = engine::default_setup();
  core::Origin origin;
  core::Placement placement = core::Placement::sticky;
  NamedValues require;
  ServerOptions server;
  JobView view;
  options.argument("WORK", measure.work, "A description with `tune`, or a shader with --choose")
      .offers(Completion::file)
      .required();
  options.option("--choose", "NAME=A,B,...", choose,
                 "A macro, or a name for the formulas in these flags, and its values; repeatable");
  options.flag("--write", write, "Put the winners into the description, for later runs");
  options.option("--budget", "TIME", measure.budget,
                 "Try no more settings after this long (default 2m)");
  options.option("--max-settings", "N", max_settings, "Try at most this many for each shape");
  options.option("--rounds", "N", measure.rounds, "Measure the finalists this often (default 5)");
  options.flag("--any-output", any_output,
               "Let the settings' outputs differ; `expect` must still hold");
  options.option("--output-tolerance", "PERCENT", output_tolerance,
                 "How far two settings' floats may differ (default: by their type)");
  measure.declare_device(options);
  measure.shader.declare(options);
  declare_drivers(options, setup);
  options.flag("--json", view.json, "Print JSON, as the API does");
  options.flag("--submit", submit, "Tune on the daemon's workers, not on this machine");
  options.option("--placement", "HOW", placement,
                 "With --submit: sticky (default), any, or each for a winner on every device");
  options.option("--require", "NAME=VALUE", require,
                 "With --submit: a label that the worker must have; repeatable");
  options.option("--project", "NAME", origin.project, "With --submit: the job's project")
      .environment("VKDYNO_PROJECT");
  server.declare(options);
  options.examples({"vkdyno tune sgemm.json --write",
                    "vkdyno tune reduce.comp --choose GROUP=64,128,256 --choose UNROLL=1,2,4",
                    "vkdyno tune sgemm.json --submit --placement each"});
  options.parse();
  if (!submit && (placement != core::Placement::sticky || !require.empty() || server.is_named())) {
    throw usage_error("--server, --placement and --require need --submit");
  }
  if (write && placement == core::Placement::each) {
    throw usage_error("--write takes one device's winners, and --placement each gives several");
  }
  if (write) require_writable(measure, choose);

  if (!submit) measure.driver = local_driver(setup, measure.driver);
  core::JobSpec spec = tuning_job(measure, choose);
  static_cast<core::Origin&>(spec) = origin;
  spec.max_settings = max_settings;
  spec.placement = placement;
  spec.require = require;
  if (any_output) spec.outputs = core::OutputRule::ignore;
  if (output_tolerance) spec.output_tolerance = output_tolerance->value;
  spec = core::checked(spec);
  core::select_cases(engine::catalogue(), spec.benchmarks);

  core::Job job;
  Exit status = Exit::fine;
  if (submit) {
    Client client(server);
    job = client.submit(spec);
    note(std::format("Submitted job {0}. `vkdyno jobs {0} --cancel` stops it.", job.id.value()));
    job = wait_for_job(client, std::move(job));
    status = show_job(client, view, job);
  } else {
    job = run_here(setup, spec);
    for (core::Result& result : job.results) result.samples_ns.clear();
    view.print(job);
    status = exit_for(job);
  }
  if (spec.benchmarks.size() == 1) {
    const std::string remark = unlisted_winner(*spec.benchmarks[0].description, choose, job.tuning);
    if (!remark.empty()) note(remark);
  }
  if (write && job.state == core::JobState::succeeded) {
    note(write_winners(measure.work[0], *spec.benchmarks.at(0).description, job.tuning));
  } else if (write) {
    note(measure.work[0] + " is left as it was.");
  }
  return status;
}

}  // namespace vkdyno::cli
