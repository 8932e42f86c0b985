#include "api/reports/shader_db.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "api/reports/row_groups.hpp"
#include "compare/shader_changes.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/model/driver_statistics.hpp"
#include "core/model/quantities.hpp"
#include "core/model/shader_table.hpp"

namespace vkdyno::api {
namespace {

using core::ComparisonRow;

/// Two decimals, or three digits where those would hide the value.
std::string decimal(double value) {
  const bool tiny = value != 0 && std::abs(value) < 0.01;
  return tiny ? std::format("{:.3g}", value) : std::format("{:.2f}", value);
}

/// Seconds are often below 1, where two decimals would hide a change.
std::string number(double value) {
  if (value == std::trunc(value)) return std::format("{:.0f}", value);
  return std::abs(value) < 1 ? std::format("{:.4g}", value) : decimal(value);
}

std::string percent(double fraction) {
  if (fraction != 0 && std::abs(fraction) < 0.0001) return "<.01%";
  return std::format("{:.2f}%", fraction * 100);
}

std::string change_text(double before, double after) {
  return std::format("{} -> {}{}", number(before), number(after),
                     before == 0 ? "" : " (" + percent((after - before) / std::abs(before)) + ")");
}

std::string stats_lines(std::string_view name, const core::ShaderGroup& group) {
  const auto label = [&](std::string_view kind) {
    return std::format("{} stats ({})", name, kind);
  };
  std::string text;
  if (const auto& size = group.absolute) {
    text += std::format("{:18} min: {} max: {} x̄: {} x̃: {}\n", label("abs"), number(size->min),
                        number(size->max), decimal(size->mean), number(size->median));
  }
  if (const auto& share = group.relative) {
    text += std::format("{:18} min: {} max: {} x̄: {} x̃: {}\n", label("rel"), percent(share->min),
                        percent(share->max), percent(share->mean), percent(share->median));
  }
  return text;
}

std::string conclusion(std::string metric, core::Better better, core::Interval value,
                       core::Interval share) {
  const auto has_zero = [](core::Interval range) { return range.low <= 0 && range.high >= 0; };
  if (has_zero(value)) return "Inconclusive result (value mean confidence interval includes 0).";
  if (has_zero(share)) return "Inconclusive result (%-change mean confidence interval includes 0).";
  if ((value.low > 0) != (share.low > 0)) {
    return "Inconclusive result (value mean confidence interval and %-change mean confidence "
           "interval disagree).";
  }
  if (metric.front() >= 'a' && metric.front() <= 'z') metric.front() -= 'a' - 'A';
  const bool helped = (value.low > 0) == (better == core::Better::higher);
  return metric + (helped ? " are helped." : " are HURT.");
}

std::string total_line(const core::Series& series, double before, double after) {
  return core::printable(std::format("total {} in shared programs: {}{}", series.metric,
                                     change_text(before, after),
                                     series.unit.empty() ? "" : " [" + series.unit + "]")) +
         '\n';
}

std::string affected_lines(const core::Series& series, const core::ShaderChanges& changes) {
  const std::string metric = core::printable(series.metric);
  const auto& [before, after, helped, hurt, value, share] = changes;
  std::string text = std::format("{} in affected programs: {}\nhelped: {}\nHURT: {}\n", metric,
                                 change_text(before, after), helped.count, hurt.count);
  const bool both = helped.count > 0 && hurt.count > 0;
  if (both || helped.count > 2) text += stats_lines("helped", helped);
  if (both || hurt.count > 2) text += stats_lines("HURT", hurt);
  if (!value) return text;
  text += std::format("95% mean confidence interval for {} value: {} {}\n", metric,
                      decimal(value->low), decimal(value->high));
  if (share) {
    text += std::format("95% mean confidence interval for {} %-change: {} {}\n", metric,
                        percent(share->low), percent(share->high));
  }
  return text + conclusion(metric, series.better, *value, share.value_or(*value)) + '\n';
}

/// For one total of a corpus.
std::string corpus_section(const ComparisonRow& row) {
  constexpr std::size_t most_named = 3;
  std::string text =
      total_line(row.series, row.base, *row.head) + affected_lines(row.series, *row.shaders);
  for (const auto& [label, group] :
       {std::pair("most helped:", &row.shaders->helped), {"most HURT:", &row.shaders->hurt}}) {
    for (const auto& [name, base, head] :
         std::span(group->most).first(std::min(most_named, group->most.size()))) {
      text += std::format("{:12} {}: {}\n", label, core::printable(name), change_text(base, head));
    }
  }
  return text;
}

/// The row in which a compile job judged the sum of these timings, if it did.
const ComparisonRow* total_of(const core::Comparison& comparison, const core::Series& series) {
  const auto total = std::ranges::find_if(comparison.rows, [&](const ComparisonRow& row) {
    return core::is_total(row.series) && row.series.metric == series.metric && row.head &&
           !row.exact && place_label(row.series) == place_label(series);
  });
  return total == comparison.rows.end() ? nullptr : &*total;
}

/// For one metric of programs that are a row each.
std::string programs_section(const core::Comparison& comparison, const Rows& rows) {
  const core::Series& series = rows.front()->series;
  double before = 0;
  double after = 0;
  int undecided = 0;
  std::vector<compare::Affected> affected;
  for (const ComparisonRow* row : rows) {
    before += row->base;
    after += *row->head;
    const bool moved = row->exact || row->verdict == core::Verdict::improved ||
                       row->verdict == core::Verdict::regressed;
    if (moved && *row->head != row->base) affected.push_back({0, row->base, *row->head});
    if (!moved && row->verdict == core::Verdict::inconclusive) ++undecided;
  }
  const ComparisonRow* total = rows.front()->exact ? nullptr : total_of(comparison, series);
  std::string text = total_line(series, before, after);
  // "helped: 0" would deny a change that is too fine to see in any one program.
  if (undecided == 0 || !affected.empty()) {
    text += affected_lines(series, compare::summarize(affected, series.better,
                                                      [](std::size_t) { return std::string(); }));
  }
  if (undecided > 0) text += std::format("too noisy to judge one by one: {}\n", undecided);
  if (total == nullptr) return text;
  return text +
         std::format("verdict on the total: {}{}\n", name_of(total->verdict),
                     total->interval ? " (" + core::format_range(*total->interval) + ")" : "");
}

/// How far a side got with a program.
enum class Stage { nowhere, spirv, pipeline };

struct Program {
  Stage base = Stage::nowhere;
  Stage head = Stage::nowhere;
  std::string problem;  ///< Why one of its metrics has a value on neither side.
};

std::map<std::string, Program> programs_of(const core::Comparison& comparison) {
  const bool one_place = !common_place(comparison).empty();
  std::map<std::string, Program> programs;
  const auto add = [&](const core::Series& series, bool on_base, bool on_head,
                       const std::string& reason) {
    if (core::is_total(series)) return;
    const std::string place = one_place ? "" : place_label(series);
    Program& program = programs[core::case_label(series.benchmark, series.params) +
                                (place.empty() ? "" : " on " + place)];
    const bool before_driver = series.metric == core::spirv_size ||
                               series.metric == core::glslang_time ||
                               series.metric == core::optimizer_time;
    const Stage stage = before_driver ? Stage::spirv : Stage::pipeline;
    if (on_base) program.base = std::max(program.base, stage);
    if (on_head) program.head = std::max(program.head, stage);
    if (!on_base && !on_head && program.problem.empty()) program.problem = reason;
  };
  for (const ComparisonRow& row : comparison.rows) add(row.series, true, row.head.has_value(), {});
  for (const core::Unmatched& item : comparison.missing)
    add(item.series, item.base_ok, item.head_ok, item.reason);
  return programs;
}

/// A program is lost or gained as a whole, not when a driver stops reporting one of its metrics.
std::string lost_and_gained(const core::Comparison& comparison) {
  std::vector<std::string> lost;
  std::vector<std::string> gained;
  std::vector<std::string> skipped;
  for (const auto& [name, program] : programs_of(comparison)) {
    if (program.base != program.head) {
      (program.base > program.head ? lost : gained).push_back(name);
    } else if (program.base != Stage::pipeline && !program.problem.empty()) {
      skipped.push_back(std::format("{} ({})", name, core::trim(program.problem)));
    }
  }
  std::string names;
  const auto list = [&](std::string_view label, const std::vector<std::string>& programs) {
    for (const std::string& name : programs)
      names += std::format("{:7} {}\n", label, core::printable(name));
    return std::format("{:7} {}\n", label, programs.size());
  };
  std::string counts = list("LOST:", lost);
  counts += list("GAINED:", gained);
  if (!skipped.empty()) counts += list("SKIPPED:", skipped);
  return names.empty() ? counts : names + '\n' + counts;
}

}  // namespace

std::string shader_db_text(const core::Comparison& comparison, Unchanged unchanged) {
  std::map<std::pair<std::string, std::string>, std::string> parts;  // By place and corpus.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> left_out;
  for (auto& [place, rows] : rows_by_metric(comparison)) {
    for (const ComparisonRow* row : rows) {
      if (!row->shaders) continue;
      const std::pair key(place, row->series.benchmark);
      if (unchanged == Unchanged::one_line &&
          row->shaders->helped.count + row->shaders->hurt.count == 0) {
        left_out[key].push_back(core::printable(row->series.metric));
      } else {
        parts[key] += corpus_section(*row) + '\n';
      }
    }
    std::erase_if(rows, [](const ComparisonRow* row) {
      return row->shaders || row->series.metric == core::shader_count_metric;
    });
    if (!rows.empty()) parts[{place, {}}] += programs_section(comparison, rows) + '\n';
  }
  for (const auto& [key, metrics] : left_out)
    parts[key] += std::format("unchanged: {}\n\n", core::join(metrics, ", "));
  std::string text;
  for (const auto& [key, sections] : parts) {
    const auto& [place, corpus] = key;
    std::string heading = parts.size() > 1 ? corpus : "";
    if (!place.empty()) heading += (heading.empty() ? "" : " on ") + place;
    text += (heading.empty() ? "" : core::printable(heading) + '\n') + sections;
  }
  text += lost_and_gained(comparison);
  if (!comparison.notes.empty()) text += '\n';
  for (const std::string& note : comparison.notes) text += core::printable(note) + '\n';
  return text;
}

}  // namespace vkdyno::api
