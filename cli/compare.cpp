#include <format>

#include "api/reports/comparison.hpp"
#include "cli/client.hpp"
#include "cli/output.hpp"
#include "cli/series_options.hpp"
#include "core/text.hpp"

namespace vkdyno::cli {
namespace {

constexpr std::string_view job_prefix = "job:";

/// Asks the daemon for comparisons that differ only in their sides.
struct Asker {
  Client& client;
  core::QueryParams common;
  bool project_is_named = false;
  bool across_devices = false;

  core::Comparison ask(const core::QueryParams& sides) const {
    core::QueryParams query = common;
    query.insert(query.end(), sides.begin(), sides.end());
    return client.get<core::Comparison>("/compare", query);
  }

  core::Comparison commits(const std::string& base, const std::string& head) const {
    return ask({{"base", base}, {"head", head}});
  }

  core::Comparison jobs(const std::string& base, const std::string& head) const {
    return ask(
        {{"base_job", base}, {"head_job", head}, {"across_devices", across_devices ? "true" : ""}});
  }

  bool has_commit(const std::string& name) const {
    try {
      commits(name, name);
    } catch (const core::Error& error) {
      // Any other error will come again when the commits are compared.
      return error.kind() != core::ErrorKind::not_found ||
             (error.field() == "project" && project_is_named);
    }
    return true;
  }
};

core::Comparison comparison_of(const Asker& asker, const std::string& base,
                               const std::string& head) {
  if (base.starts_with(job_prefix) != head.starts_with(job_prefix)) {
    throw usage_error("give two commits or two jobs, not one of each");
  }
  if (base.starts_with(job_prefix)) {
    return asker.jobs(base.substr(job_prefix.size()), head.substr(job_prefix.size()));
  }
  // Build numbers can name commits. If either is one, the other is not quietly taken for a job.
  const auto is_job = [&](const std::string& name) {
    return core::parse_integer(name) && !asker.has_commit(name);
  };
  if (is_job(base) && is_job(head)) return asker.jobs(base, head);
  if (asker.across_devices) throw usage_error("--across-devices needs two jobs");
  try {
    return asker.commits(base, head);
  } catch (const core::Error& error) {
    if (error.kind() != core::ErrorKind::not_found) throw;
  }
  return asker.commits(resolved_revision(base), resolved_revision(head));
}

std::string query_text(const std::optional<Fraction>& fraction) {
  return fraction ? std::format("{}", fraction->value) : "";
}

}  // namespace

Exit compare_command(Options& options) {
  std::string base;
  std::string head;
  SeriesOptions which;
  std::optional<Fraction> threshold;
  std::optional<Fraction> alpha;
  bool across_devices = false;
  auto format = api::ComparisonFormat::table;
  bool json = false;
  ServerOptions server;
  options.argument("BASE", base, "A commit, a git revision, or job:ID").required();
  options.argument("HEAD", head, "The one to compare with it").required();
  which.declare(options);
  options.option("--threshold", "PERCENT", threshold,
                 "The smallest change that matters (default 1%)");
  options.option("--alpha", "PERCENT", alpha, "The chance of any false alarm (default 0.5%)");
  options.flag("--across-devices", across_devices, "Let two jobs differ in device");
  options.option("--format", "FORMAT", format, "table or json");
  options.flag("--json", json, "The same as --format json").excludes("--format");
  server.declare(options);
  options.footer(
      "Two numbers that are not commits of the project are job ids.\n"
      "The exit status is 1 when anything regressed.");
  options.parse();

  Client client(server);
  Asker asker{client, which.query(), !which.project.empty(), across_devices};
  asker.common.insert(asker.common.end(),
                      {{"threshold", query_text(threshold)}, {"alpha", query_text(alpha)}});
  const core::Comparison comparison = comparison_of(asker, base, head);
  print(api::render(comparison, json ? api::ComparisonFormat::json : format));
  return comparison.verdict == core::Verdict::regressed ? Exit::finding : Exit::fine;
}

}  // namespace vkdyno::cli
