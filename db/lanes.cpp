#include "db/lanes.hpp"

#include <algorithm>
#include <format>

#include "core/text.hpp"
#include "db/devices.hpp"

namespace vkdyno::db {

std::int64_t lane_for(Connection& connection, std::int64_t project, const core::JobSpec& spec) {
  const auto known = connection.one<std::int64_t>(
      "SELECT id FROM lanes WHERE project_id = ? AND pattern = ? AND placement = ?", project,
      spec.device, spec.placement);
  if (known) return *known;
  return connection.insert("INSERT INTO lanes (project_id, pattern, placement) VALUES (?, ?, ?)",
                           project, spec.device, spec.placement);
}

Dispatcher::Dispatcher(Connection& connection, std::span<const std::int64_t> online)
    : connection_(connection), online_(online), devices_(list_devices(connection)) {
  std::erase_if(devices_,
                [](const auto& device) { return device.type == core::DeviceType::external; });
}

bool Dispatcher::claim(std::int64_t lane, std::int64_t device) const {
  const std::vector<core::Device> able = takers(load_lane(lane));
  if (std::ranges::find(able, std::optional(device), &core::Device::id) == able.end()) return false;
  connection_.run("UPDATE lanes SET device_id = ? WHERE id = ? AND placement = ?", device, lane,
                  core::Placement::sticky);
  return true;
}

std::string Dispatcher::why_waiting(std::int64_t job) const {
  const auto id = connection_.one<std::int64_t>("SELECT lane_id FROM queue WHERE job_id = ?", job);
  const Lane lane = load_lane(id.value());
  if (!takers(lane).empty()) return {};
  const std::vector<core::Device> wanted = named(lane);
  if (wanted.empty()) return core::no_matching_device(devices_, lane.pattern);
  std::string offline = std::format("{} on {} has no worker", core::in_quotes(wanted[0].name),
                                    core::in_quotes(wanted[0].host));
  if (!lane.device) return offline;
  return offline +
         ", and this project's jobs stay on it so that their results can be compared; to run "
         "elsewhere, name another device or set placement to \"any\"";
}

Dispatcher::Lane Dispatcher::load_lane(std::int64_t id) const {
  Lane lane;
  auto row = connection_.query("SELECT pattern, device_id FROM lanes WHERE id = ?", id);
  row.step();
  row.into(lane.pattern, lane.device);
  return lane;
}

// Offline devices count here, or "rig-1" would fall to "rig-10" while rig-1 is down.
std::vector<core::Device> Dispatcher::named(const Lane& lane) const {
  return core::match_devices(devices_, lane.device ? std::to_string(*lane.device) : lane.pattern);
}

std::vector<core::Device> Dispatcher::takers(const Lane& lane) const {
  std::vector<core::Device> devices = named(lane);
  std::erase_if(devices, [&](const core::Device& device) {
    return std::ranges::find(online_, *device.id) == online_.end();
  });
  if (devices.empty()) return devices;
  // An idle lavapipe must not take the jobs that wait for a busy GPU.
  const core::DeviceType best = devices.front().type;
  std::erase_if(devices, [&](const core::Device& device) { return device.type != best; });
  return devices;
}

}  // namespace vkdyno::db
