#include "cli/print/job_view.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "cli/options/report_options.hpp"
#include "cli/print/job_json.hpp"
#include "cli/print/output.hpp"
#include "cli/print/results_table.hpp"
#include "cli/print/tuning_view.hpp"
#include "compare/compare.hpp"
#include "core/base/text.hpp"
#include "core/model/shader_table.hpp"

namespace vkdyno::cli {
namespace {

using core::Status;

std::string device_text(const core::Device& device) {
  if (!device.driver) return device.name;
  return std::format("{}, driver {} {}", device.name, device.driver->name, device.driver->version);
}

std::string heading(const core::Job& job) {
  std::string text;
  if (job.id) {
    text = std::format("Job {} of project {}", *job.id, job.origin.project);
    if (const auto& commit = job.origin.commit) {
      text += std::format(", commit {}", core::short_commit(commit->id));
      if (!commit->branch.empty()) text += " on " + commit->branch;
      if (commit->dirty) text += " with uncommitted changes";
    }
    text = safe_lines(text);
  }
  if (!job.device) return text;
  text += safe_lines("Device: " + device_text(*job.device));
  if (job.device->type == core::DeviceType::cpu) {
    text += "This device is the CPU (software Vulkan), so the figures describe no GPU.\n";
  }
  return text;
}

std::string closing(const core::Job& job) {
  std::string text(core::name_of(job.state));
  if (job.started_at && job.finished_at && job.finished_at > job.started_at) {
    const core::Seconds took = *job.finished_at - *job.started_at;
    text += std::format(" after {:.1f} s", took.count());
  }
  if (job.attempts > 1) text += std::format(", on attempt {}", job.attempts);
  for (const Status status : {Status::failed, Status::unsupported}) {
    std::set<std::pair<std::optional<core::Side>, std::string>> cases;
    for (const core::Result& result : job.results) {
      if (result.status != status) continue;
      cases.emplace(result.side, core::case_label(result.benchmark, result.params));
    }
    if (cases.empty()) continue;
    text += std::format("; {} {}", core::counted(cases.size(), "case"), core::name_of(status));
  }
  if (job.state == core::JobState::running && job.progress) {
    text += std::format("; {} of {} done", job.progress->done, job.progress->total);
  }
  if (!job.waiting.empty()) text += ": " + job.waiting;
  if (!job.error.empty()) text += ": " + job.error;
  return safe_lines("State: " + text);
}

/// The cases that have no row in `shown`, though theirs in `whole` decides the exit status. Where
/// nothing is left to show, these are all.
std::set<std::string> lost_findings(const core::Comparison& whole,
                                    const std::optional<core::Comparison>& shown) {
  const auto label_of = [](const core::ComparisonRow& row) {
    return core::case_label(row.series.benchmark, row.series.params);
  };
  std::set<std::string> judged;
  if (shown) std::ranges::transform(shown->rows, std::inserter(judged, judged.end()), label_of);
  std::set<std::string> lost;
  for (const core::ComparisonRow& row : whole.rows) {
    const bool is_finding = row.suspected || row.verdict == core::Verdict::regressed ||
                            row.verdict == core::Verdict::different;
    if (shown && (!is_finding || judged.contains(label_of(row)))) continue;
    lost.insert({label_of(row), row.head_case});
  }
  return lost;
}

}  // namespace

void JobView::declare_metric(Options& options) {
  options.option("--metric", "NAME", metrics, "Show only this metric; repeatable");
}

void JobView::declare(Options& options) {
  declare_metric(options);
  options.flag("--json", json, "Print JSON, as the API does");
}

void JobView::check_metrics(std::span<const std::string> known) const {
  const std::set<std::string_view> names(known.begin(), known.end());
  for (const std::string& metric : metrics) {
    if (names.contains(metric)) continue;
    throw usage_error(core::unknown_name("metric", metric, names));
  }
}

void JobView::filter(core::Job& job) const {
  if (metrics.empty()) return;
  const auto narrow = [&](core::Job& whole, const std::set<std::string>& kept_cases) {
    const auto hidden = std::erase_if(whole.results, [&](const core::Result& result) {
      return result.status == Status::ok && result.metric != core::shader_count_metric &&
             std::ranges::count(metrics, result.metric) == 0 &&
             !kept_cases.contains(core::case_label(result.benchmark, result.params));
    });
    if (hidden > 0) whole.comparison = compare::compare_sides(whole);
    return hidden;
  };
  std::set<std::string> kept_cases;
  if (job.comparison) {
    core::Job narrowed = job;
    narrow(narrowed, {});
    kept_cases = lost_findings(*job.comparison, narrowed.comparison);
    if (kept_cases.empty()) {
      job = std::move(narrowed);
      return;
    }
  }
  if (narrow(job, kept_cases) > 0 && job.results.empty()) {
    note("No result has a metric that --metric names.");
  }
}

void JobView::print(core::Job job) const {
  filter(job);
  if (json) {
    print_job_json(std::move(job));
  } else {
    cli::print(job_text(job));
  }
}

std::string disassemblies(const core::Job& job) {
  std::string text;
  for (const core::Result& result : job.results) {
    if (result.disassembly.empty()) continue;
    const std::string side = result.side ? std::format(" on the {}", name_of(*result.side)) : "";
    text += safe_lines(std::format("Disassembly of {}{}:\n{}",
                                   core::case_label(result.benchmark, result.params), side,
                                   result.disassembly)) +
            '\n';
  }
  return text;
}

std::string job_text(const core::Job& job) {
  std::string text = heading(job);
  if (!job.tuning.empty()) return text + tuning_text(job.tuning) + '\n' + closing(job);
  if (!job.results.empty()) {
    const bool only_compiled = job.request && job.request->mode == core::Mode::compile;
    text += '\n' + results_table(job.results, only_compiled) + '\n' + disassemblies(job);
  }
  if (job.comparison) text += api::render(*job.comparison, api::ComparisonFormat::table) + '\n';
  return text + closing(job);
}

Exit exit_for(const core::Job& job) {
  if (std::ranges::any_of(job.results, &core::Result::bad_input)) return Exit::bad_input;
  if (job.state == core::JobState::succeeded)
    return job.comparison ? exit_for(*job.comparison) : Exit::fine;
  return job.state == core::JobState::failed && job.error.empty() ? Exit::finding : Exit::trouble;
}

}  // namespace vkdyno::cli
