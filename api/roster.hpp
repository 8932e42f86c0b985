// The workers that are running now. Devices are stored; having a worker is not.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/worker.hpp"

namespace vkdyno::api {

class Roster {
 public:
  /// Replaces any worker of the same name. Its devices must have their ids.
  void enrol(core::Worker worker);

  std::vector<core::Worker> workers() const;

  /// The ids of the devices that have a worker.
  std::vector<std::int64_t> online() const;

  /// When there are workers but none has a device, their reason; otherwise empty.
  std::string why_no_device() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, core::Worker> workers_;
};

}  // namespace vkdyno::api
