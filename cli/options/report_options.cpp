#include "cli/options/report_options.hpp"

#include "cli/compare/git_bisect.hpp"
#include "cli/print/output.hpp"

namespace vkdyno::cli {

void ReportOptions::declare(Options& options) {
  options.option("--format", "FORMAT", format_,
                 "table, json, markdown, ministat, shader-db, or commit for the last two");
  options.flag("--json", json_, "The same as --format json").excludes("--format");
  options.flag(std::string(git_bisect_flag), git_bisect_,
               "Exit as `git bisect run` expects: 0 good, 1 bad, 125 skip, 128 stop");
}

api::ComparisonFormat ReportOptions::format(api::ComparisonFormat usual) const {
  return json_ ? api::ComparisonFormat::json : format_.value_or(usual);
}

Exit ReportOptions::print(const core::Comparison& comparison, api::ComparisonFormat usual) const {
  cli::print(api::render(comparison, format(usual)));
  return status(comparison);
}

Exit ReportOptions::status(const core::Comparison& comparison) const {
  return git_bisect_ ? git_bisect_exit(comparison) : exit_for(comparison);
}

Exit exit_for(const core::Comparison& comparison) {
  using enum core::Verdict;
  if (comparison.verdict == regressed || comparison.verdict == different) return Exit::finding;
  return comparison.suspected || !comparison.unchecked_edits.empty() ? Exit::suspected : Exit::fine;
}

}  // namespace vkdyno::cli
