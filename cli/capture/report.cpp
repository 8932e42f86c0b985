#include "cli/capture/report.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "api/reports/case_table.hpp"
#include "cli/capture/folder.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace vkdyno::cli {
namespace {

struct Row {
  const CapturedCase* captured = nullptr;
  const core::Result* replay = nullptr;

  double total_seconds() const {
    return replay != nullptr ? replay->value.value_or(0) * static_cast<double>(captured->calls) : 0;
  }
};

std::string more(std::size_t count, std::size_t shown) {
  if (count <= shown) return {};
  return std::format("  and {} more, in {}\n", count - shown, capture_report_file);
}

std::vector<std::string> remarks_on(const Row& row) {
  const CapturedCase& one = *row.captured;
  std::vector<std::string> remarks;
  if (row.replay != nullptr && !row.replay->verified) {
    remarks.emplace_back(one.saved->changed_something ? "unverified"
                                                      : "unverified: it changed nothing");
  }
  if (!one.varying_push.empty()) {
    std::vector<std::string> offsets;
    for (const std::uint32_t offset : one.varying_push) offsets.push_back(std::to_string(offset));
    remarks.push_back("at its first push constants, which vary at byte " +
                      core::join(offsets, ", "));
  }
  if (one.saved->indirect) remarks.emplace_back("indirect, at its first size");
  return remarks;
}

std::string table_of(std::vector<Row> rows, std::size_t max_rows) {
  if (rows.empty()) return {};
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) {
    return std::pair(row.total_seconds(), row.captured->calls);
  });
  double total = 0;
  for (const Row& row : rows) total += row.total_seconds();
  constexpr auto right = core::Table::Align::right;
  std::vector<api::Column> columns{
      {"kernel"}, {"calls", right}, {"time", right}, {"share", right}, {"note"}};
  const auto shown = std::span(rows).first(std::min(rows.size(), max_rows));
  for (const Row& row : shown) {
    const bool timed = row.total_seconds() > 0;
    const std::array cells{row.captured->name, std::to_string(row.captured->calls),
                           timed ? core::format_quantity(*row.replay->value, "s") : "",
                           timed ? std::format("{:.1f}%", 100 * row.total_seconds() / total) : "",
                           core::join(remarks_on(row), "; ")};
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells.at(i));
  }
  api::Footnotes footnotes;
  if (api::width_of(columns) > api::terminal_width) {
    for (std::size_t i = 0; i < shown.size(); ++i) {
      std::vector<std::string> marks = remarks_on(shown[i]);
      for (std::string& remark : marks) remark = footnotes.mark(remark);
      columns.back().cells[i] = core::join(marks, " ");
    }
  }
  return api::columns_text(columns) + more(rows.size(), max_rows) + footnotes.text();
}

/// Many are listed under their reasons, each of which is then said once.
std::string list_of(std::string_view title, std::span<const api::LeftOut> cases,
                    std::size_t max_rows) {
  constexpr std::size_t few = 5;
  if (cases.empty()) return {};
  if (cases.size() > few) {
    return api::list_by_reason(title, cases, std::format("{} lists each", capture_report_file),
                               max_rows);
  }
  std::string text = std::format("\n{}:\n", title);
  for (const api::LeftOut& one : cases) {
    text += std::format("  {}: {}\n", core::printable(one.name), core::printable(one.reason));
  }
  return text;
}

}  // namespace

std::string capture_report(const Recording& recording, std::span<const CapturedCase> cases,
                           const Replays& replays, std::size_t max_rows) {
  std::vector<Row> rows;
  std::vector<api::LeftOut> unrecorded;
  std::vector<api::LeftOut> unsupported;
  std::vector<api::LeftOut> failed;
  for (const CapturedCase& one : cases) {
    const auto line = [&](const std::string& reason) {
      const std::string name = std::format("{} ({})", one.name, core::counted(one.calls, "call"));
      return api::LeftOut{reason, name, name};
    };
    const auto found = replays.find(one.name);
    const core::Result* replay = found != replays.end() ? &found->second : nullptr;
    if (!one.saved) {
      unrecorded.push_back(line(one.problem));
    } else if (replay == nullptr || replay->status == core::Status::ok) {
      rows.push_back({&one, replay});
    } else {
      (replay->status == core::Status::failed ? failed : unsupported)
          .push_back(line(replay->reason));
    }
  }
  if (recording.calls_past_limit > 0) {
    const std::string calls = std::format("{} past the first {} distinct dispatches",
                                          core::counted(recording.calls_past_limit, "call"),
                                          engine::capture::max_records);
    unrecorded.insert(unrecorded.begin(), {"narrow with --match", calls, calls});
  }
  std::string text = table_of(std::move(rows), max_rows);
  text += list_of("Not recorded", unrecorded, max_rows);
  text += list_of("Recorded, but vkdyno cannot run them here", unsupported, max_rows);
  text += list_of(std::format("Set aside as *.json{}, since the replay failed", set_aside_suffix),
                  failed, max_rows);
  if (recording.unmatched_calls > 0) {
    text += std::format("\n--match left out {}, which the shares do not count.\n",
                        core::counted(recording.unmatched_calls, "call"));
  }
  return text;
}

std::string why_no_case(const Recording& recording) {
  if (recording.unmatched_calls > 0) {
    return std::format("--match fits no kernel of the program's {}",
                       core::counted(recording.unmatched_calls, "compute call"));
  }
  return recording.devices > 0
             ? "the program made no compute dispatch"
             : "the program made no compute dispatch, and created no Vulkan device under the layer";
}

}  // namespace vkdyno::cli
