#pragma once

#include "core/base/error.hpp"

namespace vkdyno::cli {

enum class Exit {
  fine = 0,
  finding = 1,  ///< A regression, a failed benchmark, or outputs that differ.
  bad_input = 2,
  trouble = 3,
  suspected = 4,   ///< An undecided row looks like a regression, or an edit is unchecked.
  git_skip = 125,  ///< See cli/compare/git_bisect.hpp.
  git_abort = 128,
};

constexpr Exit exit_for(core::ErrorKind kind) {
  using enum core::ErrorKind;
  switch (kind) {
    case failed:
      return Exit::finding;
    case invalid:
    case too_large:
    case not_found:
    case conflict:
      return Exit::bad_input;
    default:
      return Exit::trouble;
  }
}

/// For a command that has several outcomes. A suspicion never hides a finding or an error.
constexpr Exit worse(Exit a, Exit b) {
  if (a == Exit::suspected && b != Exit::fine) return b;
  if (b == Exit::suspected && a != Exit::fine) return a;
  return a < b ? b : a;
}

inline core::Error usage_error(const std::string& problem) {
  return {core::ErrorKind::invalid, problem};
}

}  // namespace vkdyno::cli
