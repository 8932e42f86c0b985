// What each of a side's kernels is made of, apart from its name and from where its files lie. With
// that, an edit can be told from a move, and one shader of a folder from its neighbours.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "cli/compare/wiring.hpp"
#include "core/base/function_ref.hpp"
#include "core/work/work.hpp"

namespace vkdyno::cli {

/// The texts serve only to be compared. Each has a line for every entry of the kernel's name, since
/// a capture has one for each case.
struct Kernel {
  std::set<std::string> shaders;  ///< Their paths among the job's files.
  std::string sources;            ///< The contents of the shaders and their includes, or a script.
  std::string settings;           ///< What else makes its code: macros, constants, workgroup sizes.
  std::string description;        ///< Without its paths and parameters.
  Wiring wiring;
  std::string dispatch_sizes;
  std::map<std::string, std::string> image_sizes;
  std::set<std::string> scratch;  ///< The names of such buffers and images.
  std::string cases;
  bool is_bare = false;  ///< It is a folder's shader that no description names.

  bool has_same_code(const Kernel& other) const {
    return sources == other.sources && settings == other.settings;
  }
};

/// How two versions of a kernel differ.
struct KernelChange {
  bool code = false;
  bool wiring = false;
  bool dispatch_sizes = false;
  bool image_sizes = false;       ///< Whatever their names, and apart from scratch.
  std::set<std::string> scratch;  ///< On either side.
};

KernelChange change_between(const Kernel& earlier, const Kernel& later);

/// By the benchmark's name.
using Kernels = std::map<std::string, Kernel>;

/// Built-ins are left out.
Kernels kernels_of(std::span<const core::Work> work);

/// Gives the entry, and each of its shaders if it is a folder's, the name that `rename` returns.
void rename_kernels(core::Work& entry, core::FunctionRef<std::string(const std::string&)> rename);

}  // namespace vkdyno::cli
