// The folder that a capture leaves: a description for each case, and the files that they name.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "cli/capture/naming.hpp"
#include "core/model/result.hpp"

namespace vkdyno::cli {

/// Holds the table that the capture ended with, and marks its folder.
inline constexpr std::string_view capture_report_file = "capture.txt";

/// The ending of a description that is kept for the user to mend, and that `run` passes over.
inline constexpr std::string_view set_aside_suffix = ".off";

bool is_set_aside(const std::filesystem::path& file);

bool is_capture(const std::filesystem::path& folder);

/// Empties a folder that holds just the report of a capture which saved no case.
void clear_failed_capture(const std::filesystem::path& folder);

/// Throws for a capture that is still being made, or whose command was killed.
void refuse_unfinished_capture(const std::filesystem::path& folder);

/// Whether this is the folder of a capture's shaders and data, which are no work of their own.
bool holds_captured_files(const std::filesystem::path& folder);

/// Writes the descriptions, and removes the files that none of them names. Returns the size of
/// those that stay.
std::uint64_t write_capture(const std::filesystem::path& folder,
                            std::span<const CapturedCase> cases);

/// Adds to a case's description how much its replay wrote to each output. Without that, an edit
/// could skip what an output held before, such as zeros.
void state_writes(const std::filesystem::path& folder, const CapturedCase& one,
                  std::span<const core::BufferUse> uses);

}  // namespace vkdyno::cli
