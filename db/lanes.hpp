// Which device may run which job. A lane is the jobs of one project with one device pattern and
// placement; 001_jobs.sql says why.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/job.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

/// The id of the job's lane, which is created on first use.
std::int64_t lane_for(Connection& connection, std::int64_t project, const core::JobSpec& spec);

/// Matches lanes to devices, as they are at its construction.
class Dispatcher {
 public:
  /// `online` are the devices that have a worker now.
  Dispatcher(Connection& connection, std::span<const std::int64_t> online);

  /// Whether the device may run the lane's jobs. If so, a sticky lane stays with it from now on.
  bool claim(std::int64_t lane, std::int64_t device) const;

  /// Why no device can take a queued job; empty when one can.
  std::string why_waiting(std::int64_t job) const;

 private:
  struct Lane {
    std::string pattern;
    std::optional<std::int64_t> device;
  };

  Lane load_lane(std::int64_t id) const;
  std::vector<core::Device> named(const Lane& lane) const;
  std::vector<core::Device> takers(const Lane& lane) const;

  Connection& connection_;
  std::span<const std::int64_t> online_;
  std::vector<core::Device> devices_;
};

}  // namespace vkdyno::db
