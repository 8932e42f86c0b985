// A short first run of a capture. It gives the table its times, and finds the cases that do not
// replay as the program ran them. Times taken inside the program would be those of first calls,
// between copies and on idle clocks.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "cli/capture/naming.hpp"
#include "core/model/result.hpp"

namespace vkdyno::cli {

/// The `time` of each case, by name.
using Replays = std::map<std::string, core::Result>;

/// Runs each case on the device that it came from, and sets aside those that fail. If the run
/// cannot be made or is interrupted, it says so, and those cases have no result.
Replays replay_capture(const std::filesystem::path& folder, std::span<const CapturedCase> cases);

}  // namespace vkdyno::cli
