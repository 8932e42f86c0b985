// Keeps `points` equal to the main-branch rows of `placed_results`. A point's key holds its
// commit's rank, so remove a commit's points before changing its rank, and add them after.
#pragma once

#include <cstdint>

#include "db/connection.hpp"

namespace vkdyno::db {

void add_job_points(Connection& connection, std::int64_t job);

void add_commit_points(Connection& connection, std::int64_t commit);
void remove_commit_points(Connection& connection, std::int64_t commit);

void add_project_points(Connection& connection, std::int64_t project);
void remove_project_points(Connection& connection, std::int64_t project);

}  // namespace vkdyno::db
