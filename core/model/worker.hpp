#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json/codec.hpp"
#include "core/model/device.hpp"
#include "core/model/labels.hpp"

namespace vkdyno::core {

/// One folder of a worker's drivers folder.
struct InstalledDriver {
  std::string name;
  std::vector<std::string> devices;  ///< Their keys.
  std::string problem;
  std::map<std::string, std::string> builds;  ///< Driver::build, by the device's key.

  /// A worker tries a new build only once its devices are free.
  bool is_untried() const { return devices.empty() && problem.empty(); }

  bool operator==(const InstalledDriver&) const = default;
};

/// What one machine offers.
struct Worker {
  std::string name;
  std::vector<Device> devices;
  std::string problem;
  std::vector<InstalledDriver> drivers;
  std::vector<std::string> need_driver;
  std::string id;
  Labels labels;
  std::string vkdyno_version;
  std::string boot_id;

  /// Null where it has none of that name.
  const InstalledDriver* driver(const std::string& wanted) const;

  bool operator==(const Worker&) const = default;
};

enum class WorkerState { online, stopped, lost };
VKDYNO_ENUM_NAMES(WorkerState, "online", "stopped", "lost")

/// A worker as the daemon sees it.
struct WorkerStatus : Worker {
  WorkerState state = WorkerState::online;
  bool in_daemon = false;
  Time last_seen;
  std::vector<std::int64_t> jobs;
};

void describe(Codec& codec, InstalledDriver& driver);
void describe(Codec& codec, Worker& worker);
void describe(Codec& codec, WorkerStatus& status);

}  // namespace vkdyno::core
