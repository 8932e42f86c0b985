#include "api/reports/case_names.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "core/base/text.hpp"
#include "core/model/quantities.hpp"

namespace vkdyno::api {
namespace {

using Values = std::map<std::string, std::string>;

std::vector<std::string> assignments(const Values& values) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : values) texts.push_back(std::format("{}={}", name, value));
  return texts;
}

std::string in_braces(const std::vector<std::string>& texts) {
  return texts.empty() ? "" : '{' + core::join(texts, ",") + '}';
}

/// Undoes case_label(). A piece with no `=` is the rest of a value that has a comma.
std::pair<std::string, Values> parse_label(std::string_view label) {
  const std::size_t brace = label.rfind('{');
  if (brace == std::string_view::npos || !label.ends_with('}')) return {std::string(label), {}};
  Values values;
  std::string* last = nullptr;
  for (const std::string_view piece :
       core::split(label.substr(brace + 1, label.size() - brace - 2), ',')) {
    if (const std::size_t equals = piece.find('='); equals != std::string_view::npos) {
      last = &(values[std::string(piece.substr(0, equals))] = piece.substr(equals + 1));
    } else if (last != nullptr) {
      *last += std::format(",{}", piece);
    } else {
      return {std::string(label), {}};
    }
  }
  return {std::string(label.substr(0, brace)), values};
}

/// Gives "8->16" for each parameter that differs.
void add_changes(Values& base, Values head) {
  for (const auto& [name, value] : head) base.try_emplace(name, "unset");
  for (auto& [name, value] : base) {
    const std::string& after = head.try_emplace(name, "unset").first->second;
    if (after != value) value += "->" + after;
  }
}

/// With its last slash.
std::string shared_folder(const std::vector<std::string_view>& paths) {
  std::string_view start = paths.front();
  for (const std::string_view path : paths) {
    start = {start.begin(), std::ranges::mismatch(start, path).in1};
  }
  return std::string(start.substr(0, start.rfind('/') + 1));
}

}  // namespace

std::size_t path_length(std::string_view benchmark) {
  // The flags that follow a file's path may have slashes and dots of their own.
  const std::string_view path = benchmark.substr(0, benchmark.find(" -"));
  return std::filesystem::path(path).has_extension() ? path.size() : 0;
}

std::string CaseNames::Name::benchmark() const {
  std::string text = head_path.empty() ? path : std::format("{} -> {}", path, head_path);
  for (const std::string& flag : flags) text += ' ' + flag;
  return text;
}

std::string CaseNames::Name::label() const {
  return benchmark() + in_braces(assignments(params));
}

void CaseNames::add(const std::string& benchmark, const core::Params& params,
                    std::string_view head_case) {
  Name name{.path = benchmark,
            .is_file = path_length(benchmark) > 0,
            .is_total = core::is_total({benchmark, params})};
  for (const auto& [key, value] : params) name.params[key] = core::format_scalar(value);
  std::string flags = name.is_file ? benchmark.substr(path_length(benchmark)) : "";
  if (!head_case.empty()) {
    auto [head, values] = parse_label(head_case);
    add_changes(name.params, std::move(values));
    // Where the sides' flags differ, each side keeps its own.
    if (head.substr(name.is_file ? path_length(head) : head.size()) != flags) flags.clear();
    if (head != benchmark) name.head_path = head.substr(0, head.size() - flags.size());
  }
  name.path.resize(benchmark.size() - flags.size());
  for (std::size_t at = 0; at < flags.size();) {
    const std::size_t end = std::min(flags.find(" -", at + 1), flags.size());
    name.flags.push_back(flags.substr(at + 1, end - at - 1));
    at = end;
  }
  names_.push_back(std::move(name));
}

CaseNames::Names CaseNames::cases() {
  Names all;
  for (Name& name : names_) {
    if (!name.is_total) all.push_back(&name);
  }
  return all;
}

CaseNames::Values CaseNames::shared_params(const Names& names) {
  Values shared = names.empty() ? Values() : names.front()->params;
  for (const Name* name : names) {
    std::erase_if(shared, [&](const auto& entry) {
      const auto found = name->params.find(entry.first);
      return found == name->params.end() || found->second != entry.second;
    });
  }
  return shared;
}

std::size_t CaseNames::widest() const {
  std::size_t width = 0;
  for (const Name& name : names_) width = std::max(width, core::text_width(name.label()));
  return width;
}

void CaseNames::take_shared_params() {
  const Names all = cases();
  const auto is_first = [&](const Name* name) { return name->label() == all.front()->label(); };
  if (std::ranges::all_of(all, is_first)) return;
  params_ = shared_params(all);
  for (Name* name : all) {
    for (const auto& [key, value] : params_) name->params.erase(key);
  }
}

void CaseNames::take_shared_parts(std::size_t room) {
  Names files = cases();
  std::erase_if(files, [](const Name* name) { return !name->is_file; });
  if (!files.empty() && widest() > room) take_flags(files);
  if (!files.empty() && widest() > room) take_folder(files);
}

void CaseNames::take_flags(const Names& files) {
  flags_ = files.front()->flags;
  for (const Name* file : files) {
    std::erase_if(flags_, [&](const auto& flag) { return !std::ranges::count(file->flags, flag); });
  }
  for (Name* file : files) {
    for (const std::string& flag : flags_) std::erase(file->flags, flag);
  }
}

void CaseNames::take_folder(const Names& files) {
  std::vector<std::string_view> bases;
  std::vector<std::string_view> heads;
  for (const Name* file : files) {
    const std::string_view head = file->head_path.empty() ? file->path : file->head_path;
    bases.push_back(std::string_view(file->path).substr(0, path_length(file->path)));
    heads.push_back(head.substr(0, path_length(head)));
  }
  const std::string base = shared_folder(bases);
  const std::string head = shared_folder(heads);
  const auto shown = [](const std::string& folder) { return folder.empty() ? "./" : folder; };
  folder_ = base == head ? std::vector{base} : std::vector{shown(base), "-> " + shown(head)};
  std::erase(folder_, "");
  for (Name* file : files) {
    file->head_path = (file->head_path.empty() ? file->path : file->head_path).substr(head.size());
    file->path.erase(0, base.size());
    if (file->head_path == file->path) file->head_path.clear();
  }
}

/// For the cases of a single benchmark, whose name then goes above the table.
std::vector<Column> CaseNames::parameter_columns(const std::string& title) {
  const Names all = cases();
  benchmark_ = all.front()->benchmark();
  const Values shared = shared_params(all);
  params_.insert(shared.begin(), shared.end());
  std::map<std::string, std::vector<std::string>> by_name;
  Column totals{title};
  for (std::size_t row = 0; row < names_.size(); ++row) {
    totals.cells.push_back(names_[row].is_total ? names_[row].label() : "");
    for (const auto& [key, value] : names_[row].params) {
      if (names_[row].is_total || shared.contains(key)) continue;
      by_name.try_emplace(key, names_.size()).first->second[row] = value;
    }
  }
  std::vector<Column> columns{std::move(totals)};
  for (auto& [key, cells] : by_name) {
    columns.push_back({core::printable(key), core::Table::Align::right, false, std::move(cells)});
  }
  return columns;
}

/// `names` are those of one benchmark.
void CaseNames::abbreviate(const Names& names, std::size_t room, std::vector<std::string>& cells) {
  const auto cell_of = [&](const Name* name) -> std::string& {
    return cells[name - names_.data()];
  };
  const auto fits = [&](const Name* name) { return core::text_width(cell_of(name)) <= room; };
  if (std::ranges::all_of(names, fits)) return;
  const Values shared = shared_params(names);
  // A value can do without its name only if every case has one in that place.
  const auto in_all = [&](const std::string& key) {
    return std::ranges::all_of(names, [&](const Name* one) { return one->params.contains(key); });
  };
  Values pattern;
  for (const auto& [key, value] : names.front()->params) {
    if (in_all(key)) pattern[key] = shared.contains(key) ? value : "*";
  }
  if (pattern.empty()) return;
  patterns_.push_back(names.front()->benchmark() + in_braces(assignments(pattern)));
  for (const bool bare : {false, true}) {
    for (const Name* name : names) {
      std::vector<std::string> texts;
      for (const auto& [key, value] : name->params) {
        if (shared.contains(key)) continue;
        texts.push_back(bare && pattern.contains(key) ? value : std::format("{}={}", key, value));
      }
      cell_of(name) = name->benchmark() + in_braces(texts);
    }
    if (std::ranges::all_of(names, fits)) return;
  }
}

std::vector<Column> CaseNames::columns(std::string title, std::size_t room) {
  std::map<std::string, Names> by_benchmark;
  for (Name* name : cases()) by_benchmark[name->benchmark()].push_back(name);
  if (widest() > room && by_benchmark.size() == 1) return parameter_columns(title);
  Column column{std::move(title)};
  for (const Name& name : names_) column.cells.push_back(name.label());
  for (const auto& [benchmark, names] : by_benchmark) abbreviate(names, room, column.cells);
  return {std::move(column)};
}

std::string CaseNames::shared_text(std::span<const std::string> more) const {
  return (benchmark_.empty() ? "" : std::format("Benchmark: {}\n", core::printable(benchmark_))) +
         wrapped_list("Folder:", folder_, "") + wrapped_list("Flags:", flags_, "") +
         wrapped_list("Parameters:", assignments(params_)) + wrapped_list("All rows:", more);
}

std::string CaseNames::legend() const {
  if (patterns_.empty()) return {};
  const bool has_star = std::ranges::any_of(
      patterns_, [](const std::string& pattern) { return pattern.find('*') != std::string::npos; });
  return std::format("\nNames in full{}:\n{}", has_star ? ", with * for a row's own values" : "",
                     wrapped_list("   ", patterns_, ""));
}

}  // namespace vkdyno::api
