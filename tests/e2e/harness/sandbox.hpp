#pragma once

#include <string>
#include <vector>

#include "cli/process.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/waiting.hpp"

namespace vkdyno::test {

using Arguments = std::vector<std::string>;

/// A temporary folder in which the real program runs, apart from the user's data, daemon, git
/// settings and GPU lock.
class Sandbox : public TempDir {
 public:
  explicit Sandbox(cli::Environment changes = {});

  /// Any command, in this folder and environment.
  cli::Launch launch_other(Arguments command) const;

  /// For a cli::Process that runs `vkdyno ARGUMENTS`.
  cli::Launch launch(Arguments arguments) const;

  /// Runs `vkdyno ARGUMENTS` to its end.
  cli::Finished vkdyno(Arguments arguments) const;

  /// Runs `git ARGUMENTS`, which must succeed. Returns its trimmed output.
  std::string git(Arguments arguments) const;

  cli::Environment environment;
};

}  // namespace vkdyno::test
