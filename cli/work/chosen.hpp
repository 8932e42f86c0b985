// Between a description's tuned names and the command line.
#pragma once

#include <filesystem>
#include <span>

#include "cli/options/job_options.hpp"
#include "core/model/tuning.hpp"
#include "core/work/description.hpp"

namespace vkdyno::cli {

/// The job for `vkdyno tune`. `choose` adds to the descriptions' `tune`, and is written as --sweep
/// is. A parameter or specialization constant that it replaces gives the present setting.
core::JobSpec tuning_job(MeasureOptions measure, const NamedValues& choose);

/// Throws unless later runs of the job's one description file would use what is written into it.
void require_writable(const MeasureOptions& measure, const NamedValues& choose);

/// The present setting may win with a value that its author has since taken out of `tune`. Returns
/// a sentence that says so, or none.
std::string unlisted_winner(const core::Description& tuned, const NamedValues& choose,
                            std::span<const core::Tuning> shapes);

/// Puts the winners into the file's `chosen`, and the names that it lacks into its `tune`. Every
/// shape must have a winner. Returns a sentence that says what was done.
std::string write_winners(const std::filesystem::path& file, const core::Description& tuned,
                          std::span<const core::Tuning> shapes);

}  // namespace vkdyno::cli
