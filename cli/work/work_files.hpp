// Gathers the files of one Work from disk.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "core/work/includes.hpp"

namespace vkdyno::cli {

/// Throws with the cause, also for a file past the limit.
std::string read_work_file(const std::filesystem::path& path);

/// Whether the path is the folder or lies below it, by their names alone.
bool holds(const std::filesystem::path& folder, const std::filesystem::path& path);

bool is_under_git(const std::filesystem::path& path);

/// A script or an include names files that may go to a server, so only those in folders that the
/// user has pointed at are read, and none under .git, where CI systems keep their tokens.
class Gatherer {
 public:
  /// All are absolute. The job's paths start at the deepest folder that holds them all.
  /// `sources` gets the real path of each file that is read.
  Gatherer(std::vector<std::filesystem::path> allowed, std::set<std::filesystem::path>& sources);

  /// The job's name for a path in one of the folders.
  std::string key(const std::filesystem::path& path) const;

  /// Adds the file at a path of the job. Null when there is none, or it may not be read.
  const core::File* add(const std::string& key);
  /// The same, for a file that is needed whole.
  const std::string* add_source(const std::string& key);

  /// Adds all that a GLSL text at that path may include.
  void add_includes(const std::string& key, std::string_view text,
                    const std::vector<std::string>& folders, core::Macros macros = {});

  bool has(const std::string& key) const { return files_.contains(key); }
  core::Files take() { return std::move(files_); }

 private:
  std::vector<std::filesystem::path> allowed_;
  std::filesystem::path top_;
  core::Files files_;
  std::set<std::filesystem::path>& sources_;
};

}  // namespace vkdyno::cli
