// Stored results, job by job: walking through them, and deleting them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "db/connection.hpp"

namespace vkdyno::db {

struct RunFilter {
  std::string project;  ///< Empty for all.
  std::optional<core::Time> from;
  std::optional<core::Time> to;
  bool with_aside = false;
};

/// A job that has results.
struct Run {
  std::int64_t job = 0;
  bool aside = false;  ///< It does not stand for its commit.
  std::int64_t device = 0;
};

/// The first after this job id. Throws for an unknown project.
std::optional<Run> next_run(Connection& connection, const RunFilter& filter, std::int64_t after);

/// Removes a job that has ended, and its results from all history. Throws for any other.
void delete_job(Connection& connection, std::int64_t id);

/// Deletes the raw samples of one job that ended before `cutoff`, and comes after the job `after`.
/// Returns that job. Rounds, values and intervals stay.
std::optional<std::int64_t> prune_samples(Connection& connection, core::Time cutoff,
                                          std::int64_t after);

}  // namespace vkdyno::db
