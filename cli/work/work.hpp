// From WORK arguments and their flags to the entries of a job.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/options/shader_options.hpp"
#include "core/base/error.hpp"
#include "core/work/description.hpp"
#include "core/work/files.hpp"
#include "core/work/work.hpp"

namespace vkdyno::cli {

/// A description file is a job's entry, without the files and with no need for a name.
struct DescriptionFile {
  std::string name;
  core::Sweep params;
  core::Description description;
};

void describe(core::Codec& codec, DescriptionFile& file);

struct SourcePaths {
  std::vector<std::string> shaders;  ///< In the order of the steps.
  std::set<std::string> includes;
};

/// Which of an entry's files hold its code. The description is as read_work() gives it.
SourcePaths sources_of(const DescriptionFile& file, const core::Files& files);

/// A folder holds nothing that could be run.
struct NoWorkError : core::Error {
  explicit NoWorkError(const std::string& message)
      : core::Error(core::ErrorKind::invalid, message) {}
};

/// Whether it is one shader's source or module, by its name.
bool is_shader_file(const std::filesystem::path& path);

/// Whether the argument is a file or folder, and so no selector.
bool is_own_work(const std::string& argument, const std::filesystem::path& root = ".");

/// Each argument is a selector, a shader, a description, an Amber script or a folder of them.
/// A path may end in parameters, as in "blur.comp{TILE=8}". Relative paths start at `root`. A file
/// is named by its path in its git checkout, or outside one by its path from `root`, so that names
/// hold from commit to commit and in every worktree. `sources` gets the real path of each file that
/// is read.
std::vector<core::Work> read_work(std::span<const std::string> arguments,
                                  const ShaderOptions& options,
                                  const std::filesystem::path& root = ".",
                                  std::set<std::filesystem::path>* sources = nullptr);

}  // namespace vkdyno::cli
