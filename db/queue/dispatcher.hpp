// Which device may run which job, and which job is next.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/farm.hpp"
#include "db/sqlite/connection.hpp"

namespace vkdyno::db {

/// Matches lanes to the fleet, as it is when first asked.
class Dispatcher {
 public:
  explicit Dispatcher(Connection& connection) : connection_(connection) {}

  std::optional<std::int64_t> next_job(const core::WorkerDevice& worker_device);

  /// Why no device can take a queued job, or one of a parent's children; empty when one can.
  std::string why_waiting(const core::Job& job);

  /// The devices for placement `each`. Throws `conflict` when there is none.
  std::vector<std::int64_t> each_device(const core::JobSpec& spec);

 private:
  struct Lane {
    std::string pattern;
    core::Labels labels;
    std::optional<std::vector<std::string>> drivers;  ///< With none, any will do.
    std::optional<std::int64_t> home;
  };

  /// A device of a worker.
  struct Candidate {
    std::string worker;
    const core::Device* device = nullptr;
    bool online = false;
    core::Time seen;
    bool needs_driver = false;
  };

  struct Match {
    std::vector<Candidate> candidates;
    std::string obstacle;  ///< Why there is none. Empty where one is about to come.
  };

  void load_fleet();
  const core::Worker& worker(const std::string& id);
  Lane load_lane(std::int64_t id);
  /// Null for one that takes no jobs.
  const core::Device* device(std::int64_t id);
  bool is_gone(std::int64_t id);
  /// A lane leaves a home that is gone for any other device, and a CPU for any GPU.
  bool may_be_left(std::int64_t home);
  /// The devices that could run the lane's jobs, whether or not their workers are online.
  Match matching(const Lane& lane);
  /// Those of them that are online, and of the best type.
  Match best_online(const Lane& lane);
  /// Those that may take the lane's next job.
  const Match& eligible(std::int64_t lane_id);

  Connection& connection_;
  bool loaded_ = false;
  std::vector<core::Device> devices_;
  std::vector<Candidate> candidates_;
  std::map<std::string, core::Worker> workers_;
  std::map<std::int64_t, Match> eligible_;
  std::map<std::int64_t, bool> may_be_left_;
};

}  // namespace vkdyno::db
