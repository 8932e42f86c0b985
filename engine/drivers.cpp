#include "engine/drivers.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "engine/device_lock.hpp"
#include "engine/driver_build.hpp"

namespace vkdyno::engine {
namespace {

namespace fs = std::filesystem;

/// Hidden folders are left out, so that a build can be unpacked under such a name and then renamed.
std::map<std::string, fs::path> builds_of(const Setup& setup) {
  std::map<std::string, fs::path> builds = setup.local_drivers;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(setup.drivers, absent)) {
    const std::string name = entry.path().filename();
    const bool nameable = name == core::trim(core::printable(name)) && !name.starts_with('.');
    if (nameable && entry.is_directory(absent)) builds.emplace(name, entry.path());
  }
  return builds;
}

/// Changes when the build does, as it will while it is still being copied.
std::string stamp_of(const DriverBuild& build) {
  std::string stamp = core::to_json(build.environment);
  std::error_code absent;
  for (const fs::path& file : build.files) {
    stamp += std::format(" {} {}", fs::file_size(file, absent),
                         fs::last_write_time(file, absent).time_since_epoch().count());
  }
  return stamp;
}

}  // namespace

Setup with_driver(Setup setup, const std::string& name) {
  if (name.empty()) return setup;
  const auto builds = builds_of(setup);
  const auto found = builds.find(name);
  if (found == builds.end()) {
    throw core::Error(core::ErrorKind::not_found,
                      core::unknown_name("driver", name, std::views::keys(builds)), "driver");
  }
  try {
    DriverBuild build = read_driver_build(found->second);
    build.environment.merge(setup.environment);
    setup.environment = std::move(build.environment);
    setup.driver = {name, std::move(build.settings), std::move(build.dynamic_linker)};
    return setup;
  } catch (const std::exception& error) {
    throw driver_error(name, {core::ErrorKind::unavailable, error.what()});
  }
}

core::Error driver_error(const std::string& name, const core::Error& error) {
  if (name.empty()) return error;
  return {error.kind(), std::format("driver {}: {}", core::in_quotes(name), error.what())};
}

bool DriverWatch::refresh() {
  const std::vector<core::InstalledDriver> before = drivers();
  std::map<std::string, Build> now;
  for (const auto& [name, path] : builds_of(setup_)) now[name] = examine(name, path);
  // Dropping a probe would wait for it, and so for the job that it waits for.
  for (auto& [name, build] : builds_) {
    if (now.contains(name) || !build.probe.valid()) continue;
    if (build.probe.wait_for(core::Seconds()) == std::future_status::timeout)
      now[name].probe = build.probe;
  }
  builds_ = std::move(now);
  return drivers() != before;
}

DriverWatch::Build DriverWatch::examine(const std::string& name, const fs::path& path) const {
  // What it lacked may be elsewhere, and have come since.
  constexpr std::chrono::minutes retry_period{1};
  const auto known = builds_.find(name);
  Build build = known == builds_.end() ? Build() : known->second;
  try {
    if (!build.probe.valid()) {
      const std::string stamp = stamp_of(read_driver_build(path));
      const auto now = std::chrono::steady_clock::now();
      if (stamp == build.stamp && (build.problem.empty() || now < build.examined + retry_period))
        return build;
      build.stamp = stamp;
      build.examined = now;
      start_probe(build, name);
    }
    if (build.probe.wait_for(core::Seconds()) == std::future_status::timeout) return build;
    build.devices = std::exchange(build.probe, {}).get();
    build.problem.clear();
  } catch (const std::exception& error) {
    build.devices.clear();
    build.problem = error.what();
  }
  return build;
}

/// Which devices a build offers is known only afterwards, so the probe takes the locks of all.
void DriverWatch::start_probe(Build& build, const std::string& name) const {
  auto lock = std::make_unique<DeviceLock>(setup_);
  const auto when = lock->try_lock() ? std::launch::deferred : std::launch::async;
  build.probe = std::async(when, [lock = std::move(lock), setup = with_driver(setup_, name),
                                  stop = stop_.get_token()]() mutable {
    const auto held = std::move(lock);
    return held->wait(stop) ? list_devices(setup) : std::vector<core::Device>();
  });
}

std::vector<core::InstalledDriver> DriverWatch::drivers() const {
  std::vector<core::InstalledDriver> drivers;
  for (const auto& [name, build] : builds_) {
    drivers.push_back({.name = name, .problem = build.problem});
    for (const core::Device& device : build.devices) {
      drivers.back().devices.push_back(device.key);
      if (device.driver) drivers.back().builds[device.key] = device.driver->build;
    }
  }
  return drivers;
}

std::vector<core::Device> DriverWatch::devices() const {
  std::vector<core::Device> devices;
  for (const auto& [name, build] : builds_) {
    for (const core::Device& device : build.devices) {
      if (std::ranges::count(devices, device.key, &core::Device::key) == 0) {
        devices.push_back(device);
      }
    }
  }
  return devices;
}

}  // namespace vkdyno::engine
