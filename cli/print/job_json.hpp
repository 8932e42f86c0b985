#pragma once

#include "core/model/job.hpp"

namespace vkdyno::cli {

/// Prints it with only the hashes of its buffers' and images' files. People pass results on, and a
/// capture's files hold its program's data.
void print_job_json(core::Job job);

}  // namespace vkdyno::cli
