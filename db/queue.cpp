#include "db/queue.hpp"

#include <algorithm>
#include <format>

#include "core/error.hpp"
#include "core/json.hpp"
#include "db/history.hpp"
#include "db/jobs.hpp"
#include "db/lanes.hpp"

namespace vkdyno::db {
namespace {

using core::JobState;

struct Head {
  std::int64_t lane = 0;
  int priority = 0;
  std::int64_t job = 0;
};

/// The first job of each lane that has one, in the order in which they should run.
std::vector<Head> lane_heads(Connection& connection) {
  std::vector<Head> heads;
  auto next = connection.query(R"(
    SELECT lane_id, priority, job_id FROM queue WHERE NOT leased AND lane_id > ?
    ORDER BY lane_id, priority DESC, job_id LIMIT 1)");
  for (Head head; next.with(head.lane).step(); heads.push_back(head)) {
    next.into(head.lane, head.priority, head.job);
  }
  std::ranges::sort(heads, {},
                    [](const Head& head) { return std::pair(-head.priority, head.job); });
  return heads;
}

core::Assignment start(Connection& connection, std::int64_t id, std::int64_t device) {
  connection.run("UPDATE queue SET leased = 1 WHERE job_id = ?", id);
  connection.run(R"(
    UPDATE jobs SET state = ?, started_at = ?, attempts = attempts + 1, device_id = ? WHERE id = ?)",
                 JobState::running, core::now(), device, id);
  const core::Job job = load_job(connection, id, Detail::summary);
  announce_state(connection, job, job.state);
  return {{id, job.attempts},
          load_request(connection, id).value(),
          series_sizes(connection, job.origin, device)};
}

void put_back(Connection& connection, std::int64_t id) {
  connection.run("UPDATE queue SET leased = 0 WHERE job_id = ?", id);
  connection.run(
      "UPDATE jobs SET state = ?, started_at = NULL, device_id = NULL, progress = NULL WHERE id = "
      "?",
      JobState::queued, id);
  announce_state(connection, load_job(connection, id, Detail::summary), JobState::queued);
}

void take_out(Connection& connection, std::int64_t id, JobState state,
              const core::Outcome& outcome) {
  connection.run("DELETE FROM queue WHERE job_id = ?", id);
  end_job(connection, load_job(connection, id, Detail::summary), state, core::now(), outcome);
}

}  // namespace

core::Job submit_job(Connection& connection, const core::JobSpec& spec) {
  if (connection.one<int>("SELECT jobs FROM queue_length") >= max_queue_length) {
    throw core::Error(core::ErrorKind::busy,
                      std::format("the queue is full: it holds {} jobs", max_queue_length));
  }
  const std::int64_t project = admit(connection, spec);
  core::Job job = create_job(connection, project, spec, core::now());
  job.request = spec;
  connection.run("INSERT INTO requests (job_id, spec) VALUES (?, ?)", job.id, core::to_json(spec));
  connection.run("INSERT INTO queue (job_id, lane_id, priority) VALUES (?, ?, ?)", job.id,
                 lane_for(connection, project, spec), spec.priority);
  announce_state(connection, job, job.state);
  return job;
}

std::optional<core::Assignment> lease_job(Connection& connection, std::int64_t device,
                                          std::span<const std::int64_t> online) {
  const Dispatcher dispatcher(connection, online);
  for (const Head& head : lane_heads(connection)) {
    if (dispatcher.claim(head.lane, device)) return start(connection, head.job, device);
  }
  return std::nullopt;
}

bool holds_lease(Connection& connection, const core::Lease& lease) {
  return connection
      .query("SELECT 1 FROM jobs WHERE id = ? AND attempts = ? AND state = ?", lease.job,
             lease.attempt, JobState::running)
      .step();
}

void record_progress(Connection& connection, const core::Lease& lease,
                     const core::Progress& progress) {
  if (!holds_lease(connection, lease)) return;
  connection.run("UPDATE jobs SET progress = ? WHERE id = ?", core::to_json(progress), lease.job);
  const core::Job job = load_job(connection, lease.job, Detail::summary);
  connection.announce({core::EventKind::progress, job.origin.project, job.id, job.state, progress});
}

void finish_job(Connection& connection, const core::Lease& lease, const core::Outcome& outcome) {
  if (holds_lease(connection, lease))
    take_out(connection, lease.job, outcome.final_state(), outcome);
}

void release_job(Connection& connection, const core::Lease& lease) {
  if (holds_lease(connection, lease)) put_back(connection, lease.job);
}

void recover_jobs(Connection& connection) {
  for (const auto id :
       connection.all<std::int64_t>("SELECT id FROM jobs WHERE state = ?", JobState::running)) {
    const auto crashes = connection.one<int>(
        "UPDATE queue SET crashes = crashes + 1 WHERE job_id = ? RETURNING crashes", id);
    if (crashes < max_crashes) {
      put_back(connection, id);
      continue;
    }
    take_out(
        connection, id, JobState::failed,
        {.error = std::format("the daemon died {} times while this job was running", max_crashes)});
  }
}

void cancel_job(Connection& connection, std::int64_t id) {
  const JobState state = load_job(connection, id, Detail::summary).state;
  if (state == JobState::cancelled) return;
  if (core::has_ended(state)) {
    throw core::Error(core::ErrorKind::conflict,
                      std::format("job {} has already ended: it {}", id, core::name_of(state)));
  }
  take_out(connection, id, JobState::cancelled, {});
}

}  // namespace vkdyno::db
