// What a kernel's code is given, apart from its data: push constants, uniforms, bindings and steps.
// Another wiring is an edit like one of the code, but new names and sizes are none.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/work/description.hpp"

namespace vkdyno::cli {

class Wiring {
 public:
  /// A capture has several descriptions for one kernel.
  void add(const core::Description& description);

  /// Whether they differ at most in the names of buffers and images, and in constants that hold
  /// sizes.
  bool is_like(const Wiring& later) const;

 private:
  void take_values(core::Constants& constants);
  bool has_like_constants(const Wiring& later) const;
  bool has_like_names(const Wiring& later) const;

  std::string frame_;  ///< All but the constants' values and the bound names, as text.
  std::vector<core::Amount> constants_;
  std::vector<std::string> bound_;
  std::set<std::string> names_;   ///< Of all buffers and images.
  std::set<core::Amount> sizes_;  ///< Of those and of the dispatches.
};

}  // namespace vkdyno::cli
