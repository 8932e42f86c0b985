#include <algorithm>
#include <format>
#include <set>

#include "api/reports/markdown.hpp"
#include "cli/client.hpp"
#include "cli/compare/ab_sides.hpp"
#include "cli/compare/git_bisect.hpp"
#include "cli/options/job_options.hpp"
#include "cli/options/report_options.hpp"
#include "cli/print/job_json.hpp"
#include "cli/print/job_view.hpp"
#include "cli/print/output.hpp"
#include "cli/print/results_table.hpp"
#include "cli/work/job_wait.hpp"
#include "cli/work/local_job.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/model/quantities.hpp"

namespace vkdyno::cli {
namespace {

using Format = api::ComparisonFormat;

/// The options for running on a daemon's workers.
struct FarmOptions {
  bool submit = false;
  std::string project = core::Origin().project;
  std::optional<int> priority;
  NamedValues require;
  std::optional<core::Seconds> expires;
  ServerOptions server;

  void declare(Options& options) {
    options.flag("--submit", submit, "Run on the daemon's workers, not on this machine");
    options.option("--project", "NAME", project, "With --submit: the project")
        .environment("VKDYNO_PROJECT");
    options.option("--priority", "N", priority, "With --submit: higher runs first (default 0)");
    options.option("--require", "NAME=VALUE", require,
                   "With --submit: a label that the worker must have; repeatable");
    options.option("--expires", "TIME", expires,
                   "With --submit: fail the job if it still waits after this long");
    server.declare(options);
  }

  core::Job run(core::JobSpec spec) const {
    spec.project = project;
    spec.aside = true;
    spec.priority = priority.value_or(0);
    spec.require = require;
    spec.expires = expires;
    Client client(server);
    core::Job job = client.submit(core::checked(spec));
    note(std::format("Submitted job {0}. `vkdyno jobs {0} --cancel` stops it.", job.id.value()));
    return wait_for_job(client, std::move(job));
  }
};

struct Request {
  std::optional<std::string> base;
  std::optional<std::string> head;
  std::optional<std::string> against;
  MeasureOptions measure;
  VerdictOptions verdict;
  bool any_output = false;
  std::optional<Fraction> output_tolerance;
  engine::Setup setup = engine::default_setup();
  FarmOptions farm;
  JobView view;
  ReportOptions report;

  void declare(Options& options) {
    options.argument("BASE", base, "One WORK, or REV:PATH from git; when WORK follows, a driver")
        .offers(Completion::work);
    options.argument("HEAD", head, "What to compare with it").offers(Completion::work);
    options.option("--against", "REV", against,
                   "Compare WORK as it is now with what it was at the merge base with REV");
    measure.declare(options, MeasureOptions::Goal::verdict);
    verdict.declare(options);
    options.flag("--any-output", any_output,
                 "Compare time alone: the sides compute different things");
    options
        .option("--output-tolerance", "PERCENT", output_tolerance,
                "How far two floats may differ (default: by their type)")
        .excludes("--any-output");
    declare_drivers(options, setup);
    farm.declare(options);
    view.declare_metric(options);
    report.declare(options);
  }

  void check() const {
    if (against && !base) throw usage_error("--against needs WORK");
    if (!against && !head) {
      throw usage_error(
          std::format("{} is required; see `vkdyno ab --help`", base ? "HEAD" : "BASE"));
    }
    if (base == "" || head == "") throw usage_error("BASE and HEAD must not be empty");
    if (against == "") throw usage_error("--against: must not be empty");
    if (!farm.submit &&
        (farm.priority || farm.expires || !farm.require.empty() || farm.server.is_named())) {
      throw usage_error("--server, --priority, --require and --expires need --submit");
    }
  }

  bool needs_equal_outputs() const { return !any_output && !report.for_git(); }

  /// A worker knows a driver only by its name.
  std::string driver(const std::string& given) {
    if (!farm.submit) return local_driver(setup, given);
    return given == "system" ? "" : given;
  }

  /// With --against, `base` and `head` become the names of the sides.
  core::JobSpec read_job(SideReader& reader) {
    core::JobSpec spec;
    if (!against && !measure.work.empty()) {
      if (!measure.driver.empty())
        throw usage_error("--driver: BASE and HEAD are the drivers here");
      spec = measure.spec();
      spec.base = {.driver = driver(*base)};
      spec.head = {.driver = about_head([&] { return driver(*head); })};
    } else {
      measure.driver = driver(measure.driver);
      spec = measure.settings();
      if (against) {
        if (head) measure.work.insert(measure.work.begin(), *head);
        measure.work.insert(measure.work.begin(), *base);
        base = reader.read_against(*against, measure.work, spec);
        head = "working tree";
      } else {
        reader.read_two(*base, *head, spec);
        if (needs_equal_outputs()) reader.review_revisions(*base, *head, spec);
      }
    }
    if (!spec.is_paired()) return spec;
    verdict.apply(spec);
    // Between the commits of a bisection, outputs may rightly change.
    if (report.for_git()) spec.outputs = core::OutputRule::note;
    if (any_output) spec.outputs = core::OutputRule::ignore;
    if (output_tolerance) spec.output_tolerance = output_tolerance->value;
    return spec;
  }

  core::Job run(const core::JobSpec& spec) const {
    if (against && !spec.is_paired() && spec.benchmarks.empty()) {
      core::Job nothing_left;
      nothing_left.state = core::JobState::succeeded;
      nothing_left.created_at = core::now();
      return nothing_left;
    }
    return farm.submit ? farm.run(spec) : run_here(setup, core::checked(spec));
  }
};

/// A failure is never hidden.
void keep_metrics(core::Job& job, const JobView& view) {
  if (view.metrics.empty() || !job.comparison) return;
  std::vector<std::string> known;
  for (const core::Result& result : job.results) known.push_back(result.metric);
  view.check_metrics(known);
  view.filter(job);
}

/// A case that fails and has no working base makes no row, so the verdict alone would hide why the
/// exit status is not 0. Empty when there is none.
std::string failures_without_row(const core::Job& job) {
  std::set<std::string> unjudged;
  if (job.comparison) {
    for (const core::Unmatched& item : job.comparison->missing) {
      unjudged.insert(core::case_label(item.series.benchmark, item.series.params));
    }
  }
  std::set<std::string> failed;
  for (const core::Result& result : job.results) {
    std::string label = core::case_label(result.benchmark, result.params);
    if (result.status == core::Status::failed && (!job.comparison || unjudged.contains(label))) {
      failed.insert(std::move(label));
    }
  }
  if (failed.empty()) return {};
  return std::format("Failed: {} of those that are not compared",
                     core::counted(failed.size(), "case"));
}

/// For a job that has no comparison to show. `unchecked` are the edits that decide its status.
void print_job(const Request& request, const core::Job& job, std::vector<std::string> notes,
               const std::string& failures, std::span<const std::string> unchecked) {
  if (request.against && job.error.empty() && job.state != core::JobState::cancelled) {
    notes.insert(notes.begin(), std::format("No case compares with the merge base, {}.",
                                            core::short_commit(*request.base)));
  }
  const std::string said = notes.empty() ? "" : safe_lines(core::join(notes, "\n"));
  const Format format = request.report.format();
  const std::string outcome = api::unchecked_outcome(unchecked, format);
  if (format == Format::json) {
    write_stderr(api::with_outcome(said, outcome, format));
    print_job_json(job);
  } else if (format == Format::markdown) {
    const std::string report = std::format("**Nothing was compared.**\n\n{}\n",
                                           api::chat_block(core::trim(said + job_text(job))));
    print(api::with_outcome(report, failures.empty() ? outcome : failures, format));
  } else {
    print(api::with_outcome(said + job_text(job), outcome, format));
  }
}

void print_comparison(const Request& request, const core::Job& job, const std::string& failures) {
  const Format fallback = request.measure.compile_only ? Format::commit : Format::table;
  const Format format = request.report.format(fallback);
  // Warnings go to standard error, since a comparison's rows have no place for them.
  std::vector<core::Result> results = job.results;
  // Those of a capture's total are among its notes.
  std::erase_if(results, [](const core::Result& one) { return is_total(one) && one.calls > 0; });
  write_stderr(warnings_text(results));
  print(disassemblies(job));
  // Mesa's formats are for commit messages, but in a gate they too must say why it failed.
  const bool says_failures =
      request.against || format == Format::table || format == Format::markdown;
  print(api::with_outcome(api::render(*job.comparison, format), says_failures ? failures : "",
                          format));
}

/// A gate judges the change, which may be the one that mends a broken base.
core::Job without_base(core::Job job) {
  std::erase_if(job.results, [](const core::Result& one) { return one.side == core::Side::base; });
  if (job.state == core::JobState::failed) job.state = job.final_state();
  return job;
}

}  // namespace

Exit ab_command(Options& options) {
  Request request;
  request.declare(options);
  options.examples({"vkdyno ab old.comp new.comp", "vkdyno ab HEAD~3:blur.comp blur.comp",
                    "vkdyno ab --against main shaders/ --format markdown",
                    "vkdyno ab 'blur.comp{TILE=8}' 'blur.comp{TILE=16}'",
                    "vkdyno ab mesa-main mesa-patched 'alu/*' --drivers ~/drivers",
                    "vkdyno ab old/ new/ shaders/ --compile-only"});
  options.footer(
      "The sides take turns until the verdict is settled, and must write the same outputs.\n"
      "A driver is a name in --drivers, a folder, a manifest, or `system`.\n"
      "The exit status is 1 when anything regressed, failed or wrote other outputs, and 4 when a\n"
      "row is undecided but looks like a regression, or an edit could not be checked.\n");
  options.parse();
  request.check();

  SideReader reader(request.measure.shader);
  const core::JobSpec spec = request.read_job(reader);
  core::Job job = request.run(spec);
  GateReview& gate = reader.gate();
  gate.apply(job, !request.needs_equal_outputs());
  keep_metrics(job, request.view);
  for (core::Result& result : job.results) result.samples_ns.clear();

  const ReportOptions& report = request.report;
  const core::Job judged = request.against ? without_base(job) : job;
  const std::vector<std::string> unchecked = gate.unchecked_edits();
  const Exit status = worse(exit_for(judged), unchecked.empty() ? Exit::fine : Exit::suspected);
  const std::string failures = failures_without_row(judged);
  if (job.comparison) {
    job.comparison->base = *request.base;
    job.comparison->head = *request.head;
    std::ranges::copy(reader.notes(), std::back_inserter(job.comparison->notes));
    gate.explain(*job.comparison);
    if (report.wants_json()) {
      print_job_json(job);
    } else {
      print_comparison(request, job, failures);
    }
  } else {
    print_job(request, job, reader.notes(), failures,
              status == Exit::suspected ? unchecked : std::vector<std::string>());
  }
  return report.for_git() ? git_bisect_exit(job) : status;
}

}  // namespace vkdyno::cli
