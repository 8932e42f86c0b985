#include "api/roster.hpp"

namespace vkdyno::api {

void Roster::enrol(core::Worker worker) {
  const std::scoped_lock guard(mutex_);
  const std::string name = worker.name;
  workers_[name] = std::move(worker);
}

std::vector<core::Worker> Roster::workers() const {
  const std::scoped_lock guard(mutex_);
  std::vector<core::Worker> all;
  for (const auto& [name, worker] : workers_) all.push_back(worker);
  return all;
}

std::vector<std::int64_t> Roster::online() const {
  const std::scoped_lock guard(mutex_);
  std::vector<std::int64_t> ids;
  for (const auto& [name, worker] : workers_) {
    for (const core::Device& device : worker.devices) ids.push_back(*device.id);
  }
  return ids;
}

std::string Roster::why_no_device() const {
  const std::scoped_lock guard(mutex_);
  std::string reason;
  for (const auto& [name, worker] : workers_) {
    if (!worker.devices.empty()) return {};
    reason = worker.problem;
  }
  return reason;
}

}  // namespace vkdyno::api
