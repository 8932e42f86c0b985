#pragma once

#include "cli/client.hpp"
#include "core/job.hpp"

namespace vkdyno::cli {

/// Follows a daemon's job to its end, showing progress. The job goes on if this process ends.
core::Job wait_for_job(Client& client, core::Job job);

}  // namespace vkdyno::cli
