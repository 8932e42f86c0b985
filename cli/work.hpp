// From WORK arguments and their flags to the entries of a job.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "core/work.hpp"

namespace vkdyno::cli {

/// The flags that describe a shader. They override what a description says.
struct ShaderOptions {
  std::string name;
  std::vector<std::string> defines;
  std::vector<std::filesystem::path> include_dirs;
  std::vector<std::string> buffers;
  NamedValues spec;
  NamedValues push;
  NamedValues uniforms;
  NamedValues sweep;
  NamedValues work;
  std::string groups;
  std::string invocations;
  std::string entry;
  std::string target_env;
  std::vector<std::string> passes;
  bool optimize = false;

  bool operator==(const ShaderOptions&) const = default;

  void declare(Options& options);

  /// Sets all but the name and the include folders.
  void apply(core::Kernel& kernel, core::Sweep& params) const;

  /// The flags that change what is measured, as the end of a series' name.
  std::string suffix() const;
};

/// Whether the argument is a file or folder, and so no selector.
bool is_own_work(const std::string& argument, const std::filesystem::path& root = ".");

/// Each argument is a selector, a shader, a description, an Amber script or a folder of them.
/// Relative paths start at `root`. A file is named by its path in its git checkout, or outside one
/// by its path from `root`, so that names hold from commit to commit and in every worktree.
/// `sources` gets the real path of each file that is read.
std::vector<core::Work> read_work(std::span<const std::string> arguments,
                                  const ShaderOptions& options,
                                  const std::filesystem::path& root = ".",
                                  std::set<std::filesystem::path>* sources = nullptr);

}  // namespace vkdyno::cli
