#include <algorithm>
#include <format>
#include <map>

#include "cli/client.hpp"
#include "cli/print/output.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "engine/engine.hpp"

namespace vkdyno::cli {
namespace {

using Benchmarks = std::vector<core::BenchmarkInfo>;

std::string values_of(const core::ParamInfo& param) {
  std::vector<std::string> parts;
  for (const core::Scalar& choice : param.choices) parts.push_back(core::format_scalar(choice));
  if (!parts.empty()) return core::join(parts, ", ");
  if (param.power_of_two) parts.emplace_back("a power of two");
  if (param.min) parts.push_back(std::format("from {}", *param.min));
  if (param.max) parts.push_back(std::format("up to {}", *param.max));
  return core::join(parts, " ");
}

std::vector<std::string> row_of(const core::ParamInfo& param) {
  return {param.name, param.default_value ? core::format_scalar(*param.default_value) : "none",
          values_of(param), param.summary};
}

std::string details(const Benchmarks& benchmarks) {
  std::vector<std::string> sections;
  for (const core::BenchmarkInfo& benchmark : benchmarks) {
    core::Table table(
        {{"parameter"}, {"default"}, core::Table::prose("values"), core::Table::prose("meaning")});
    for (const core::ParamInfo& param : benchmark.params) table.add(row_of(param));
    sections.push_back(
        safe_lines(benchmark.name + ": " + benchmark.summary) +
        safe_lines("metrics: " + core::join(benchmark.metrics, ", "), "  ") +
        (benchmark.params.empty() ? "" : safe_lines(table.text(core::terminal_width - 2), "  ")));
  }
  return core::join(sections, "\n");
}

std::string markdown_section(const core::BenchmarkInfo& benchmark) {
  std::string text =
      std::format("{}\n\nMetrics: {}.", benchmark.summary, core::join(benchmark.metrics, ", "));
  if (!benchmark.suites.empty()) text += " Suites: " + core::join(benchmark.suites, ", ") + ".";
  if (benchmark.params.empty()) return text + "\n";
  text += "\n\n| Parameter | Default | Values | Meaning |\n| --- | --- | --- | --- |\n";
  for (const core::ParamInfo& param : benchmark.params) {
    text += std::format("| {} |\n", core::join(row_of(param), " | "));
  }
  return text;
}

/// Benchmarks that differ only in their names share a section.
std::string markdown(const Benchmarks& benchmarks) {
  std::vector<std::string> sections;
  std::map<std::string, std::vector<std::string>> names;
  for (const core::BenchmarkInfo& benchmark : benchmarks) {
    const std::string section = markdown_section(benchmark);
    if (!names.contains(section)) sections.push_back(section);
    names[section].push_back(std::format("`{}`", benchmark.name));
  }
  std::string page = "# Benchmarks\n";
  for (const std::string& section : sections) {
    page += std::format("\n## {}\n\n{}", core::join(names[section], ", "), section);
  }
  return safe_lines(page);
}

std::string overview(const Benchmarks& benchmarks) {
  core::Table table({{"benchmark"}, {"suites"}, core::Table::prose("measures")});
  for (const core::BenchmarkInfo& benchmark : benchmarks) {
    table.add({benchmark.name, core::join(benchmark.suites, ", "), benchmark.summary});
  }
  return table.text();
}

Benchmarks matching(const Benchmarks& all, const std::string& pattern) {
  Benchmarks matches;
  std::vector<std::string_view> known;
  for (const core::BenchmarkInfo& benchmark : all) {
    known.push_back(benchmark.name);
    if (core::glob_matches(pattern, benchmark.name) ||
        std::ranges::find(benchmark.suites, pattern) != benchmark.suites.end()) {
      matches.push_back(benchmark);
    }
  }
  if (matches.empty()) throw usage_error(core::unknown_name("benchmark", pattern, known));
  return matches;
}

}  // namespace

Exit benchmarks_command(Options& options) {
  std::string pattern;
  bool json = false;
  bool as_markdown = false;
  ServerOptions server;
  options.argument("NAME", pattern, "A name, glob or suite, whose parameters to show")
      .offers(Completion::benchmark);
  options.flag("--json", json, "Print JSON, as the API does");
  options.flag("--markdown", as_markdown, "Print their parameters as Markdown");
  server.declare(options);
  options.examples(
      {"vkdyno benchmarks", "vkdyno benchmarks 'memory/*'", "vkdyno benchmarks peak --json"});
  options.footer("With no --server or VKDYNO_SERVER, it lists this program's benchmarks.\n");
  options.parse();

  Benchmarks benchmarks = server.server
                              ? Client(server).list<core::BenchmarkInfo>("/benchmarks").items
                              : engine::catalogue().benchmarks;
  if (!pattern.empty()) benchmarks = matching(benchmarks, pattern);
  if (json) {
    print_json(core::Page<core::BenchmarkInfo>{std::move(benchmarks)});
  } else if (as_markdown) {
    print(markdown(benchmarks));
  } else {
    print(pattern.empty() ? overview(benchmarks) : details(benchmarks));
  }
  return Exit::fine;
}

}  // namespace vkdyno::cli
