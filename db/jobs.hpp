// Jobs as clients see them. db/queue.hpp moves them from state to state.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "core/report.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

/// Each level includes the ones before it.
enum class Detail { summary, results, samples };

/// Throws `not_found`.
core::Job load_job(Connection& connection, std::int64_t id, Detail detail);

struct JobFilter {
  std::string project;  ///< Empty for all.
  std::optional<core::JobState> state;
  std::optional<std::int64_t> before;
  int limit = 0;
};

/// Summaries, newest first.
std::vector<core::Job> list_jobs(Connection& connection, const JobFilter& filter);

/// Stores a report as a finished job, and returns its id. Its results must have their values.
std::int64_t store_report(Connection& connection, const core::Report& report);

}  // namespace vkdyno::db
