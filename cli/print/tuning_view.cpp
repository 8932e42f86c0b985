#include "cli/print/tuning_view.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>

#include "api/reports/case_names.hpp"
#include "cli/print/output.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace vkdyno::cli {
namespace {

using core::RankedSetting;
using core::Tuning;
using Align = core::Table::Align;

constexpr std::size_t most_rows = 10;

std::string choice_text(const core::Params& choice) {
  std::vector<std::string> values;
  for (const auto& [name, value] : choice)
    values.push_back(name + '=' + core::format_scalar(value));
  return choice.empty() ? "the kernel as it is written" : core::join(values, " ");
}

std::string heading(const Tuning& shape, const std::string& label) {
  constexpr std::array checks{"checked against `expect`", "checked against the present setting",
                              "checked against the one that most settings give", "not checked"};
  const std::string tried =
      std::format("{} of {}", std::min(shape.tried, shape.settings),
                  core::counted(static_cast<std::size_t>(shape.settings), "setting"));
  const bool lacks_majority = shape.checked_against == core::Oracle::majority && !shape.winner;
  const char* check = lacks_majority ? "compared with each other"
                                     : checks.at(static_cast<std::size_t>(shape.checked_against));
  return api::one_line_or_two(label + ':', std::format("{} tried; outputs {}", tried, check));
}

/// Of a driver's many statistics, those that tell why one setting beats another.
bool is_telling(std::string_view statistic) {
  return std::ranges::any_of(
      std::array{"regist", "gpr", "spill", "local_mem", "scratch"},
      [&](const char* part) { return statistic.find(part) != std::string_view::npos; });
}

std::string note_on(const RankedSetting& setting, const Tuning& shape) {
  std::vector<std::string> notes;
  if (setting.choice == shape.winner) {
    notes.emplace_back(shape.raced ? "winner" : "best so far");
  } else if (setting.tied) {
    notes.emplace_back("ties");
  }
  if (setting.same_as && setting.choice != shape.winner) notes.emplace_back("same code as another");
  if (setting.choice == shape.present)
    notes.emplace_back(setting.choice.empty() ? "as written" : "present");
  if (setting.choice == shape.overall) notes.emplace_back("best overall");
  return core::join(notes, ", ");
}

std::vector<std::string> row_of(const RankedSetting& setting, const Tuning& shape,
                                const std::set<std::string>& names,
                                const std::set<std::string>& statistics) {
  std::vector<std::string> cells;
  for (const std::string& name : names) {
    const auto found = setting.choice.find(name);
    cells.push_back(found == setting.choice.end() ? "" : core::format_scalar(found->second));
  }
  const double seconds = setting.value.value();
  const RankedSetting& first = shape.ranking.front();
  cells.push_back(core::format_quantity(seconds, "s"));
  cells.push_back(setting.interval ? core::format_spread(seconds, *setting.interval) : "");
  cells.push_back(
      &setting == &first || !first.value ? "" : core::format_change(seconds / *first.value - 1));
  for (const std::string& name : statistics) {
    const auto found = setting.statistics.find(name);
    cells.push_back(found == setting.statistics.end() ? "" : std::format("{}", found->second));
  }
  cells.push_back(note_on(setting, shape));
  return cells;
}

std::string table_of(const Tuning& shape) {
  std::vector<const RankedSetting*> shown;
  std::set<std::string> names;
  std::set<std::string> statistics;
  std::size_t hidden = 0;
  for (const RankedSetting& setting : shape.ranking) {
    if (!setting.value) continue;
    if (shown.size() >= most_rows && setting.choice != shape.present &&
        setting.choice != shape.overall) {
      ++hidden;
      continue;
    }
    shown.push_back(&setting);
    for (const auto& [name, value] : setting.choice) names.insert(name);
    for (const auto& [name, value] : setting.statistics) {
      if (is_telling(name) && statistics.size() < 4) statistics.insert(name);
    }
  }
  if (shown.empty()) return {};

  std::vector<api::Column> columns;
  const bool several = shown.size() > 1;
  for (const std::string& name : names) columns.push_back({name, Align::right, several});
  columns.insert(columns.end(), {{"time", Align::right}, {"95%"}, {"behind", Align::right}});
  for (const std::string& name : statistics) columns.push_back({name, Align::right, several});
  columns.emplace_back();
  for (const RankedSetting* setting : shown) {
    const std::vector<std::string> cells = row_of(*setting, shape, names, statistics);
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
  }
  const std::vector<std::string> shared = api::width_of(columns) > api::terminal_width
                                              ? api::take_shared(columns, 0)
                                              : std::vector<std::string>();
  api::Footnotes footnotes;
  if (api::width_of(columns) > api::terminal_width) {
    for (std::string& note : columns.back().cells) note = note.empty() ? "" : footnotes.mark(note);
  }
  return api::wrapped_list("All rows:", shared) + api::columns_text(columns) +
         (hidden > 0 ? std::format("and {} slower; --json lists them\n", hidden) : "") +
         footnotes.text();
}

/// Where they are many, reasons that differ only in their numbers are shown by their first example.
std::string losers_of(const Tuning& shape) {
  const auto has_lost = [](const RankedSetting& one) { return one.status != core::Status::ok; };
  const auto losers = static_cast<std::size_t>(std::ranges::count_if(shape.ranking, has_lost));
  std::vector<const RankedSetting*> shown;
  std::map<std::string, std::size_t> counts;
  const auto cause_of = [&](const RankedSetting& setting) {
    if (losers <= most_rows) return choice_text(setting.choice);
    std::string cause = setting.reason;
    std::erase_if(cause, [](unsigned char c) { return std::isalpha(c) == 0; });
    return cause;
  };
  for (const RankedSetting& setting : shape.ranking | std::views::filter(has_lost)) {
    if (++counts[cause_of(setting)] == 1 && shown.size() < most_rows) shown.push_back(&setting);
  }
  if (shown.empty()) return {};
  std::string text = "\nCannot win:\n";
  for (const RankedSetting* setting : shown) {
    const std::size_t more = counts[cause_of(*setting)] - 1;
    text += safe_lines(
        std::format("{}{}: {}", choice_text(setting->choice),
                    more > 0 ? std::format(" (and {} like it)", more) : "", setting->reason),
        "  ");
  }
  if (shown.size() < losers) text += std::format("  --json lists all {}\n", losers);
  return text;
}

std::string conclusion(const Tuning& shape) {
  if (!shape.winner) return safe_lines("No winner: " + shape.reason);
  std::string text = (shape.raced ? "Winner: " : "Best so far: ") + choice_text(*shape.winner);
  if (shape.gain == 0.0) {
    text += ", which is the present setting";
  } else if (shape.gain) {
    text += std::format(", {:.4g} times as fast as the present setting", 1 + *shape.gain);
    if (const auto& range = shape.gain_interval) {
      text += std::format(" ({:.4g} to {:.4g})", 1 + range->low, 1 + range->high);
    }
  }
  return safe_lines(text);
}

/// After the last shape of a kernel.
std::string overall_text(std::span<const Tuning> shapes, std::span<const std::string> labels) {
  if (!shapes.front().overall) return {};
  std::string text = safe_lines("Best single setting: " + choice_text(*shapes.front().overall));
  for (const Tuning& shape : shapes) {
    if (!shape.overall_loss) continue;
    const std::string loss = shape.overall_loss == 0.0 ? "the winner"
                                                       : core::format_change(*shape.overall_loss) +
                                                             " against the winner's time";
    text += safe_lines(labels[&shape - shapes.data()] + ": " + loss, "  ");
  }
  return '\n' + text;
}

}  // namespace

std::string tuning_text(std::span<const Tuning> shapes) {
  api::CaseNames names;
  for (const Tuning& shape : shapes) names.add(shape.benchmark, shape.params);
  names.take_shared_params();
  names.take_shared_parts(api::terminal_width / 2);
  std::string text = names.shared_text();
  if (!text.empty()) text.insert(0, "\n");
  std::vector<std::string> labels;
  for (std::size_t i = 0, first = 0; i < shapes.size(); ++i) {
    const Tuning& shape = shapes[i];
    text += '\n' + heading(shape, labels.emplace_back(names.label(i))) + '\n' + table_of(shape) +
            losers_of(shape) + '\n' + conclusion(shape);
    if (i + 1 == shapes.size() || shapes[i + 1].benchmark != shape.benchmark) {
      text += overall_text(shapes.subspan(first, i + 1 - first), std::span(labels).subspan(first));
      first = i + 1;
    }
  }
  return text;
}

}  // namespace vkdyno::cli
