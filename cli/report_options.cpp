#include "cli/report_options.hpp"

#include "cli/output.hpp"

namespace vkdyno::cli {

void ReportOptions::declare(Options& options) {
  options.option("--format", "FORMAT", format_,
                 "table, json, markdown, ministat, shader-db, or commit for the last two");
  options.flag("--json", json_, "The same as --format json").excludes("--format");
}

api::ComparisonFormat ReportOptions::format(api::ComparisonFormat usual) const {
  return json_ ? api::ComparisonFormat::json : format_.value_or(usual);
}

Exit ReportOptions::print(const core::Comparison& comparison, api::ComparisonFormat usual) const {
  cli::print(api::render(comparison, format(usual)));
  return exit_for(comparison);
}

Exit exit_for(const core::Comparison& comparison) {
  return comparison.verdict == core::Verdict::regressed ? Exit::finding : Exit::fine;
}

}  // namespace vkdyno::cli
