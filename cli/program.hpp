#pragma once

#include <string>
#include <vector>

#include "cli/exit.hpp"

namespace vkdyno::cli {

/// Runs the subcommand that the arguments name, and reports what it throws.
Exit run_program(std::vector<std::string> arguments);

}  // namespace vkdyno::cli
