#include "cli/work/work_files.hpp"

#include <algorithm>
#include <format>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/disk.hpp"
#include "core/work/includes.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

/// Larger files stay on disk, where runners read them.
constexpr std::size_t largest_read_at_once = 1U << 20U;

}  // namespace

bool holds(const fs::path& folder, const fs::path& path) {
  const fs::path rest = path.lexically_relative(folder);
  return !rest.empty() && *rest.begin() != "..";
}

std::string read_work_file(const fs::path& path) {
  return core::read_file(path, core::max_loaded_file_bytes);
}

bool is_under_git(const fs::path& path) {
  return std::ranges::any_of(
      path, [](const fs::path& part) { return core::lower_case(part.string()) == ".git"; });
}

Gatherer::Gatherer(std::vector<fs::path> allowed, std::set<fs::path>& sources)
    : allowed_(std::move(allowed)), top_(allowed_.at(0)), sources_(sources) {
  for (fs::path& folder : allowed_) {
    while (!holds(top_, folder)) top_ = top_.parent_path();
    folder = fs::weakly_canonical(folder);
  }
}

std::string Gatherer::key(const fs::path& path) const {
  return core::path_from({}, path.lexically_relative(top_).string()).value();
}

const core::File* Gatherer::add(const std::string& key) {
  if (const auto known = files_.find(key); known != files_.end()) return &known->second;
  std::error_code missing;
  const fs::path real = fs::canonical(top_ / key, missing);
  const auto is_inside = [&](const fs::path& folder) { return holds(folder, real); };
  if (missing || !fs::is_regular_file(real) || std::ranges::none_of(allowed_, is_inside)) {
    return nullptr;
  }
  // A whole work tree may lie inside another's .git folder.
  const fs::path& home = allowed_.front();
  if (is_under_git(holds(home, real) ? real.lexically_relative(home) : real)) return nullptr;
  sources_.insert(real);
  const core::File file = core::File::at(real);
  if (file.size() > core::max_file_bytes) {
    throw core::Error(
        core::ErrorKind::too_large,
        std::format("{} is larger than {} GiB", real.string(), core::max_file_bytes >> 30U));
  }
  return &(files_[key] = file.size() <= largest_read_at_once ? read_work_file(real) : file);
}

const std::string* Gatherer::add_source(const std::string& key) {
  const core::File* file = add(key);
  return file == nullptr ? nullptr : &file->bytes();
}

void Gatherer::add_includes(const std::string& key, std::string_view text,
                            const std::vector<std::string>& folders, core::Macros macros) {
  core::included_paths(
      key, text, folders, [&](const std::string& path) { return add_source(path); },
      std::move(macros));
}

}  // namespace vkdyno::cli
