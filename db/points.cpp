#include "db/points.hpp"

#include "db/edits.hpp"

namespace vkdyno::db {
namespace {

std::vector<std::int64_t> jobs_of_commit(Connection& connection, std::int64_t commit) {
  return connection.all<std::int64_t>("SELECT job_id FROM runs WHERE commit_id = ?", commit);
}

}  // namespace

void add_job_points(Connection& connection, std::int64_t job) {
  const int added = connection.run(R"(
    INSERT OR IGNORE INTO points
    SELECT series_id, by_commit, rank, commit_id, job_id, value, low, high, rounds, definition,
           shader_id, driver_id, adaptive
    FROM placed_results WHERE job_id = ? AND on_main)",
                                   job);
  if (added > 0) note_added_points(connection, job);
}

void add_commit_points(Connection& connection, std::int64_t commit) {
  for (const std::int64_t job : jobs_of_commit(connection, commit)) add_job_points(connection, job);
}

void remove_commit_points(Connection& connection, std::int64_t commit) {
  for (const std::int64_t job : jobs_of_commit(connection, commit)) {
    note_removed_points(connection, job);
    connection.run(R"(
      DELETE FROM points WHERE (series_id, by_commit, rank, commit_id, job_id) IN (
        SELECT series_id, by_commit, rank, commit_id, job_id FROM placed_results WHERE job_id = ?))",
                   job);
  }
}

void add_project_points(Connection& connection, std::int64_t project) {
  // Device by device, so that the pages being filled stay in the cache.
  const auto jobs = connection.all<std::int64_t>(R"(
    SELECT job_id FROM runs JOIN jobs ON jobs.id = job_id
    WHERE runs.project_id = ? ORDER BY device_id, job_id)",
                                                 project);
  for (const std::int64_t job : jobs) add_job_points(connection, job);
}

void remove_project_points(Connection& connection, std::int64_t project) {
  const auto all_series =
      connection.all<std::int64_t>("SELECT id FROM series WHERE project_id = ?", project);
  for (const std::int64_t series : all_series) {
    note_removed_series_points(connection, series);
    connection.run("DELETE FROM points WHERE series_id = ?", series);
  }
}

}  // namespace vkdyno::db
