// The durable queue. A job is queued, leased by one device's worker, and then ended or put back.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/assignment.hpp"
#include "core/job.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

inline constexpr int max_queue_length = 100'000;

/// A job that is running at this many crashes fails, since it may be their cause.
inline constexpr int max_crashes = 3;

/// Throws `busy` when the queue is full.
core::Job submit_job(Connection& connection, const core::JobSpec& spec);

/// Takes the next job that the device may run: the highest priority, and then the oldest.
/// `online` are the devices that have a worker now.
std::optional<core::Assignment> lease_job(Connection& connection, std::int64_t device,
                                          std::span<const std::int64_t> online);

/// False once the job has been cancelled, ended or put back. The calls below then do nothing.
bool holds_lease(Connection& connection, const core::Lease& lease);

void record_progress(Connection& connection, const core::Lease& lease,
                     const core::Progress& progress);
void finish_job(Connection& connection, const core::Lease& lease, const core::Outcome& outcome);

/// Puts the job back for a worker that is stopping in good order.
void release_job(Connection& connection, const core::Lease& lease);

/// Puts back the jobs that were running when the daemon died.
void recover_jobs(Connection& connection);

/// Cancelling twice is harmless. Throws `conflict` for a job that has ended otherwise.
void cancel_job(Connection& connection, std::int64_t id);

}  // namespace vkdyno::db
