// All that a worker needs from the daemon, wherever that runs.
#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/assignment.hpp"
#include "core/worker.hpp"

namespace vkdyno::server {

/// Calls come from several threads. Any may throw core::Error, and may then be repeated.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  /// Announces a machine. Returns its devices with their ids.
  virtual std::vector<core::Device> enrol(const core::Worker& worker) = 0;

  /// Waits for a job for the device. It may come back empty at any time, and does so on a stop.
  virtual std::optional<core::Assignment> lease(const core::Device& device,
                                                const std::stop_token& stop) = 0;

  /// False when the job is no longer this worker's. `progress` is given when it has changed.
  virtual bool heartbeat(const core::Lease& lease,
                         const std::optional<core::Progress>& progress) = 0;

  virtual void finish(const core::Lease& lease, const core::Outcome& outcome) = 0;

  /// Hands back a job that this worker will not finish.
  virtual void release(const core::Lease& lease) = 0;
};

}  // namespace vkdyno::server
