// Cases match by name, and a kernel's name changes when a file moves, or it gains a description or
// a `name`. A gate must know it again, or any edit would pass as a new kernel.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/compare/kernels.hpp"

namespace vkdyno::cli {

/// Where the two sides' files are, and how git says that they moved.
struct FileMoves {
  std::filesystem::path base_top;
  std::filesystem::path head_top;
  std::map<std::string, std::string> renamed;  ///< See Checkout::renames_since().
};

/// What became of the kernels whose names only the base has. Those in none of these are removed.
struct Renames {
  std::map<std::string, std::string> new_names;  ///< By the earlier name.
  /// Their shaders are still there and edited, but no one kernel of the head takes their place.
  std::set<std::string> lost;
  /// Their shaders are gone and others have come, which may be the same ones, rewritten.
  std::set<std::string> replaced;
};

Renames find_renames(const Kernels& base, const Kernels& head, const FileMoves& moves);

/// Gives the base's kernels their new names.
void apply_renames(const Renames& renames, std::vector<core::Work>& base);

}  // namespace vkdyno::cli
