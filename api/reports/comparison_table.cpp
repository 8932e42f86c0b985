#include "api/reports/comparison_table.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>
#include <set>

#include "api/reports/case_names.hpp"
#include "api/reports/case_table.hpp"
#include "api/reports/markdown.hpp"
#include "api/reports/output_checks.hpp"
#include "api/reports/row_groups.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/model/commit.hpp"

namespace vkdyno::api {
namespace {

constexpr auto right = core::Table::Align::right;

/// Of the tables in Markdown.
struct Layout {
  bool with_place;
  std::map<std::string, std::string> short_names;  ///< By benchmark.
};

/// A file goes by its name alone, unless another file of the table has that name too.
std::map<std::string, std::string> short_names_of(const core::Comparison& comparison) {
  std::map<std::string, std::set<std::string>> by_file_name;
  for (const core::ComparisonRow& row : comparison.rows) {
    const std::string& name = row.series.benchmark;
    const std::size_t flags = path_length(name);
    if (flags == 0) continue;
    const std::filesystem::path path = name.substr(0, flags);
    by_file_name[path.filename().string() + name.substr(flags)].insert(name);
  }
  std::map<std::string, std::string> names;
  for (const auto& [name, paths] : by_file_name) {
    if (paths.size() == 1) names[*paths.begin()] = name;
  }
  return names;
}

std::string name_cell(const core::ComparisonRow& row, const Layout& layout) {
  const auto known = layout.short_names.find(row.series.benchmark);
  if (known == layout.short_names.end() || !row.head_case.empty()) {
    return markdown_cell(subject_of(row));
  }
  return markdown_cell(core::case_label(known->second, row.series.params));
}

std::string verdict_text(core::Verdict verdict, bool suspected) {
  const bool open = verdict == core::Verdict::inconclusive;
  return std::format("{}{}", name_of(verdict), open && suspected ? ", regression suspected" : "");
}

/// Only a unit that we do not know is users' text, but one rule keeps a column uniform.
std::string value_cell(double value, const core::Series& series) {
  return markdown_cell(core::format_quantity(value, series.unit));
}

core::Table rows_table(std::span<const core::ComparisonRow> rows, const Layout& layout) {
  core::Table table({{"device"},
                     {"benchmark"},
                     {"metric"},
                     {"base commit"},
                     {"base", right},
                     {"head", right},
                     {"change", right},
                     {"95% interval"},
                     {"threshold", right},
                     {"verdict"},
                     {"output"},
                     {"settled by"},
                     {"note"}});
  for (const core::ComparisonRow& row : rows) {
    table.add(
        {layout.with_place ? markdown_cell(place_label(row.series)) : "", name_cell(row, layout),
         markdown_cell(row.series.metric), markdown_cell(core::short_commit(row.base_commit)),
         value_cell(row.base, row.series), row.head ? value_cell(*row.head, row.series) : "",
         row.change ? core::format_change(*row.change) : "",
         row.interval ? core::format_range(*row.interval) : "",
         row.threshold ? std::format("{:g}%", *row.threshold * 100) : "",
         verdict_text(row.verdict, row.suspected),
         std::string(row.output ? name_of(row.output->match) : ""),
         row.settled_by ? std::format("job {}", *row.settled_by) : "", markdown_cell(row.note)});
  }
  return table;
}

core::Table missing_table(std::span<const core::Unmatched> missing, const Layout& layout) {
  core::Table table({{"device"}, {"not compared"}, {"metric"}, {"reason"}});
  for (const core::Unmatched& item : missing) {
    table.add({layout.with_place ? markdown_cell(place_label(item.series)) : "",
               markdown_cell(core::case_label(item.series.benchmark, item.series.params)),
               markdown_cell(item.series.metric), markdown_cell(item.reason)});
  }
  return table;
}

std::string title(const core::Comparison& comparison, const std::string& place, Quote quote) {
  return std::format("Base {}, head {}{}{}{}", quote(core::short_commit(comparison.base)),
                     quote(core::short_commit(comparison.head)),
                     comparison.paired ? ", paired" : "", place.empty() ? "" : ": ", quote(place));
}

/// The geometric means, the checks of outputs and the notes, each on a line that starts with
/// `mark`.
std::string remarks(const core::Comparison& comparison, std::string_view mark, Quote quote,
                    std::span<const std::string> labels = {}) {
  std::string text;
  for (const core::Summary& summary : comparison.summary) {
    if (summary.rows < 2) continue;
    const bool omits = std::ranges::any_of(comparison.rows, [&](const core::ComparisonRow& row) {
      return row.verdict == core::Verdict::different && row.series.metric == summary.metric;
    });
    text += std::format("{}Geometric mean of {} over {} rows{}: {}{}\n", mark,
                        quote(summary.metric), summary.rows, omits ? " that are not different" : "",
                        core::format_change(summary.change),
                        summary.interval ? " (" + core::format_range(*summary.interval) + ")" : "");
  }
  text += output_lines(comparison, mark, quote, labels);
  const auto ran_apart = [&](const core::ComparisonRow& row) {
    return !comparison.paired && !row.settled_by && !row.exact && row.head;
  };
  if (const auto count = std::ranges::count_if(comparison.rows, ran_apart)) {
    text += std::format("{}Outputs are unchecked in {}: the sides ran in separate jobs\n", mark,
                        core::counted(count, "row"));
  }
  for (const std::string& note : comparison.notes) {
    text += std::format("{}Note: {}\n", mark, quote(note));
  }
  return text;
}

/// Many read no further than the verdict, so it says where the outputs do not vouch for it.
std::string tally(const core::Comparison& comparison) {
  int differing = 0;
  int unchecked = 0;
  for (const core::ComparisonRow& row : comparison.rows) {
    if (!row.output || row.verdict == core::Verdict::different) continue;
    if (row.output->match == core::OutputMatch::different) ++differing;
    if (row.output->match == core::OutputMatch::unchecked) ++unchecked;
  }
  std::string outputs;
  if (differing > 0) outputs += std::format("; outputs differ in {}", differing);
  if (unchecked > 0) outputs += std::format("; outputs unchecked in {}", unchecked);
  return std::format("({}{}; threshold {:g}%)", core::format_counts(comparison.counts), outputs,
                     comparison.criteria.threshold * 100);
}

/// A table of the first items. Hosts refuse a comment of more than about 65,000 characters.
template <class Item>
std::string first_items(std::span<const Item> items, std::size_t most, const Layout& layout,
                        core::Table (*table_of)(std::span<const Item>, const Layout&)) {
  if (items.empty()) return {};
  const std::size_t shown = std::min(items.size(), most);
  return std::format(
      "\n{}{}", table_of(items.first(shown), layout).markdown(),
      shown == items.size() ? "" : std::format("\nAnd {} more.\n", items.size() - shown));
}

std::string terminal_title(const core::Comparison& comparison, const std::string& place) {
  const std::string line = title(comparison, place, core::printable);
  if (core::text_width(line) <= terminal_width) return line + '\n';
  return one_line_or_two(std::format("Base {},", core::short_commit(comparison.base)),
                         std::format("head {}{}", core::short_commit(comparison.head),
                                     comparison.paired ? ", paired" : "")) +
         (place.empty() ? "" : std::format("On {}\n", core::printable(place)));
}

std::string terminal_verdict(const core::ComparisonRow& row) {
  const bool open = row.verdict == core::Verdict::inconclusive;
  return std::string(open && row.suspected ? "regression suspected" : name_of(row.verdict));
}

/// Outputs that are equal need no word in the row, since a line below the table counts them.
std::string output_remark(const core::ComparisonRow& row) {
  if (!row.output || row.verdict == core::Verdict::different) return {};
  if (row.output->match == core::OutputMatch::different) return "outputs differ";
  return row.output->match == core::OutputMatch::unchecked ? "outputs are unchecked" : "";
}

CaseTable terminal_rows(const core::Comparison& comparison, bool with_place,
                        IntervalForm interval) {
  std::vector<CaseRow> rows;
  for (const core::ComparisonRow& row : comparison.rows) {
    const std::string& unit = row.series.unit;
    rows.push_back(
        {.quantity = static_cast<const core::Quantity&>(row.series),
         .head_case = row.head_case,
         .place = with_place ? place_label(row.series) : "",
         .cells = {core::short_commit(row.base_commit), core::format_quantity(row.base, unit),
                   row.head ? core::format_quantity(*row.head, unit) : "",
                   row.change ? core::format_change(*row.change) : "",
                   interval_cell(row.change, row.interval, interval), terminal_verdict(row)},
         .remarks = {
             row.note, output_remark(row),
             row.threshold ? std::format("its threshold is {:g}%", *row.threshold * 100) : "",
             row.settled_by ? std::format("settled by job {}", *row.settled_by) : ""}});
  }
  return case_table(rows, {{.title = "base commit", .may_be_shared = true},
                           {"base", right},
                           {"head", right},
                           {"change", right},
                           interval_column(interval),
                           {"verdict"}});
}

std::string terminal_missing(const core::Comparison& comparison, bool with_place) {
  const auto label_of = [](const core::Series& series) {
    return core::case_label(series.benchmark, series.params);
  };
  std::set<std::pair<std::string, std::string>> compared;
  for (const core::ComparisonRow& row : comparison.rows) {
    compared.emplace(place_label(row.series), label_of(row.series));
  }
  std::set<std::pair<std::string, std::string>> listed;
  std::vector<LeftOut> cases;
  for (const core::Unmatched& item : comparison.missing) {
    const std::string place = place_label(item.series);
    LeftOut one{(with_place ? place + ": " : "") + item.reason, item.series.benchmark,
                label_of(item.series)};
    if (compared.contains({place, one.name})) one.name += ' ' + item.series.metric;
    if (listed.emplace(one.reason, one.name).second) cases.push_back(std::move(one));
  }
  return list_by_reason("Not compared", cases, "the JSON lists each");
}

}  // namespace

std::string comparison_table(const core::Comparison& comparison) {
  const std::string place = common_place(comparison);
  const CaseTable table = with_fitting_interval(
      [&](IntervalForm form) { return terminal_rows(comparison, place.empty(), form); });
  return std::format("{}\n{}{}\n{}Verdict: {} {}\n", terminal_title(comparison, place), table.text,
                     terminal_missing(comparison, place.empty()),
                     remarks(comparison, "", core::printable, table.labels),
                     verdict_text(comparison.verdict, comparison.suspected), tally(comparison));
}

std::string comparison_markdown(const core::Comparison& comparison) {
  const std::string place = common_place(comparison);
  const Layout cells{place.empty(), short_names_of(comparison)};
  const std::span rows(comparison.rows);
  const std::size_t others =
      std::ranges::find(rows, core::Verdict::same, &core::ComparisonRow::verdict) - rows.begin();
  constexpr std::size_t most_rows = 100;
  std::string text = std::format("**Verdict: {}** {}\n\n{}\n{}",
                                 verdict_text(comparison.verdict, comparison.suspected),
                                 tally(comparison), title(comparison, place, markdown_code),
                                 first_items(rows.first(others), most_rows, cells, rows_table));
  if (const auto same = rows.subspan(others); !same.empty()) {
    const std::size_t room = std::max<std::size_t>(most_rows - std::min(others, most_rows), 1);
    text +=
        std::format("\n<details><summary>{} the same</summary>\n{}\n</details>\n",
                    core::counted(same.size(), "row"), first_items(same, room, cells, rows_table));
  }
  text += first_items(std::span(comparison.missing), 20, cells, missing_table);
  const std::string list = remarks(comparison, "- ", markdown_code);
  return list.empty() ? text : text + '\n' + list;
}

}  // namespace vkdyno::api
