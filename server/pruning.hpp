#pragma once

#include <thread>

#include "core/time.hpp"
#include "db/database.hpp"

namespace vkdyno::server {

/// Deletes raw samples older than `keep`, now and then every hour, until the thread is stopped.
std::jthread start_pruning(db::Database& database, core::Seconds keep);

}  // namespace vkdyno::server
