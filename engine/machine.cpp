// What this machine offers: its folders, its name and its devices.
#include "engine/machine.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <format>

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/environment.hpp"
#include "engine/runner/runner.hpp"

namespace vkdyno::engine {
namespace {

namespace fs = std::filesystem;

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::optional<core::Seconds> operators_watchdog() {
  const std::string text = core::environment_value("VKDYNO_WATCHDOG");
  std::string_view number = core::trim(text);
  if (number.empty()) return std::nullopt;
  if (number.ends_with('s')) number.remove_suffix(1);
  if (const auto seconds = core::parse_number(core::trim(number));
      seconds >= 0.1 && seconds <= 3600) {
    return core::Seconds(*seconds);
  }
  throw core::Error(
      core::ErrorKind::invalid,
      "VKDYNO_WATCHDOG must be a number of seconds from 0.1 to 3600, not " + core::in_quotes(text));
}

/// The driver's build shows only in an open device. One that will not open is still listed, so that
/// its jobs fail with the cause and do not move to another device unnoticed.
core::Device with_build(const Setup& setup, std::unique_ptr<Runner>& runner, core::Device device) {
  try {
    if (!runner) runner = std::make_unique<Runner>(setup, std::stop_token());
    runner->open(device);
    return runner->info().device;
  } catch (const core::Error& error) {
    runner.reset();
    device.unusable.push_back(
        core::printable(core::first_bytes(device.name + ": " + error.what(), 2000)));
    return device;
  }
}

std::vector<core::Device> offered(const Setup& setup, std::unique_ptr<Runner>& runner) {
  std::vector<core::Device> found;
  try {
    runner = std::make_unique<Runner>(setup, std::stop_token());
    found = runner->devices();
  } catch (const core::Error& error) {
    if (error.kind() == core::ErrorKind::unavailable) throw;
    throw core::Error(core::ErrorKind::unavailable,
                      std::string("while loading the Vulkan drivers: ") + error.what());
  }
  std::vector<core::Device> devices;
  for (const core::Device& device : found) {
    // Two drivers may offer one card. The loader's first is used.
    if (std::ranges::find(devices, device.key, &core::Device::key) != devices.end()) continue;
    devices.push_back(device);
  }
  std::ranges::stable_sort(devices, {}, &core::Device::type);
  return devices;
}

}  // namespace

Setup default_setup() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path locks = core::environment_value("VKDYNO_LOCK_DIR");
  const fs::path cache = core::xdg_folder("XDG_CACHE_HOME", ".cache");
  const auto watchdog = operators_watchdog();
  return {.runner = folder / "vkdyno-runner",
          .cache = cache.empty() ? cache : cache / "shaders",
          .host = host_name(),
          .compiler = folder / "vkdyno-compiler",
          .locks = locks.empty() ? "/tmp" : locks,
          .step_deadline = std::max(Setup().step_deadline, watchdog.value_or(core::Seconds())),
          .watchdog = watchdog};
}

void require_able(const core::Device& device, core::Mode mode) {
  if (!device.no_op || mode == core::Mode::compile) return;
  throw core::Error(
      core::ErrorKind::unsupported,
      device.name +
          " has no hardware behind it, so it can time and check nothing; use --compile-only");
}

void warn_of_unusable_gpus(core::Outcome& outcome) {
  const auto& device = outcome.device;
  if (!device || device->type != core::DeviceType::cpu || device->unusable.empty()) return;
  const std::string causes = core::join(device->unusable, "; ");
  for (core::Result& result : outcome.results) {
    result.warnings.push_back(std::format("it ran on the CPU, since no GPU could be used: {}",
                                          core::first_bytes(causes, 3000)));
  }
}

DeviceListing list_unopened_devices(const Setup& setup) {
  DeviceListing listing;
  listing.devices = offered(setup, listing.lister);
  return listing;
}

std::vector<core::Device> list_devices(const Setup& setup) {
  std::unique_ptr<Runner> runner;
  std::vector<core::Device> devices = offered(setup, runner);
  for (core::Device& device : devices) device = with_build(setup, runner, device);
  return devices;
}

}  // namespace vkdyno::engine
