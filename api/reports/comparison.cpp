#include "api/reports/comparison.hpp"

#include <format>

#include "api/message.hpp"
#include "api/reports/comparison_ministat.hpp"
#include "api/reports/comparison_table.hpp"
#include "api/reports/markdown.hpp"
#include "api/reports/output_checks.hpp"
#include "api/reports/shader_db.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"

namespace vkdyno::api {

namespace {

/// The formats of a commit message.
std::string mesa_text(const core::Comparison& comparison, ComparisonFormat format) {
  if (format == ComparisonFormat::shader_db) return shader_db_text(comparison, Unchanged::sections);
  const std::string tests = comparison_ministat(comparison);
  if (format == ComparisonFormat::commit) {
    return shader_db_text(comparison, Unchanged::one_line) + (tests.empty() ? "" : '\n' + tests);
  }
  return tests.empty() ? "Nothing for ministat to test: no timing has both sides.\n" : tests;
}

std::string report_text(const core::Comparison& comparison, ComparisonFormat format) {
  if (format == ComparisonFormat::table) return comparison_table(comparison);
  if (format == ComparisonFormat::markdown) return comparison_markdown(comparison);
  const std::string outputs = output_lines(comparison, "", core::printable);
  return mesa_text(comparison, format) + (outputs.empty() ? "" : '\n' + outputs);
}

}  // namespace

std::string render(const core::Comparison& comparison, ComparisonFormat format) {
  if (format == ComparisonFormat::json) return core::to_json(comparison) + '\n';
  std::string report = report_text(comparison, format);
  const bool has_finding = comparison.verdict == core::Verdict::regressed ||
                           comparison.verdict == core::Verdict::different;
  if (has_finding) return report;
  return with_outcome(std::move(report), unchecked_outcome(comparison.unchecked_edits, format),
                      format);
}

std::string unchecked_outcome(std::span<const std::string> kernels, ComparisonFormat format) {
  if (kernels.empty()) return {};
  const Quote quote = format == ComparisonFormat::markdown ? markdown_code : core::printable;
  return "Unchecked: the edit of " + quote(core::some_of(kernels));
}

std::string with_outcome(std::string report, std::string_view outcome, ComparisonFormat format) {
  if (outcome.empty()) return report;
  return format == ComparisonFormat::markdown ? std::format("**{}.**\n\n{}", outcome, report)
                                              : std::format("{}{}\n", report, outcome);
}

std::string_view media_type(ComparisonFormat format) {
  if (format == ComparisonFormat::json) return json_type;
  return format == ComparisonFormat::markdown ? "text/markdown; charset=utf-8"
                                              : "text/plain; charset=utf-8";
}

}  // namespace vkdyno::api
