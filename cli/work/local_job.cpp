#include "cli/work/local_job.hpp"

#include <algorithm>
#include <format>

#include "cli/compare/git_bisect.hpp"
#include "cli/interrupt.hpp"
#include "cli/print/progress.hpp"
#include "compare/compare.hpp"
#include "core/base/text.hpp"
#include "engine/drivers.hpp"
#include "engine/job.hpp"
#include "engine/machine.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

engine::DeviceListing devices_of(const engine::Setup& setup, const std::string& driver) {
  const engine::Setup own = engine::with_driver(setup, driver);
  try {
    return engine::list_unopened_devices(own);
  } catch (const core::Error& error) {
    throw engine::driver_error(driver, error);
  }
}

/// Those that the job's pattern names, among the ones that all its drivers offer.
engine::DeviceListing matching_devices(const engine::Setup& setup, const core::JobSpec& spec) {
  const std::string& base = spec.driver_of(core::Side::base);
  auto [devices, lister] = devices_of(setup, base);
  if (const std::string& head = spec.driver_of(core::Side::head); head != base) {
    const std::vector<core::Device> others =
        std::exchange(devices, about_head([&] { return devices_of(setup, head).devices; }));
    const std::string of_head = core::in_quotes(devices.at(0).name);
    std::erase_if(devices, [&](const core::Device& device) {
      return std::ranges::count(others, device.key, &core::Device::key) == 0;
    });
    if (devices.empty()) {
      throw usage_error(
          std::format("the two drivers have no device in common: the base has {}, and the head {}",
                      core::in_quotes(others.at(0).name), of_head));
    }
  }
  std::vector<core::Device> matches = core::match_devices(devices, spec.device);
  if (matches.empty()) throw usage_error(core::no_matching_device(devices, spec.device));
  return {std::move(matches), std::move(lister)};
}

}  // namespace

void declare_drivers(Options& options, engine::Setup& setup) {
  options.option("--drivers", "DIR", setup.drivers, "Holds a folder for each named driver build")
      .environment("VKDYNO_DRIVERS");
}

void check_drivers(const engine::Setup& setup) {
  if (setup.drivers.empty() || fs::is_directory(setup.drivers)) return;
  throw usage_error(
      std::format("--drivers: {} is not a folder", core::in_quotes(setup.drivers.string())));
}

std::string local_driver(engine::Setup& setup, const std::string& given) {
  check_drivers(setup);
  const bool bare = given.find('/') == std::string::npos && !given.starts_with('.');
  const auto installed = [&](const std::string& name) {
    return !setup.drivers.empty() && fs::is_directory(setup.drivers / name);
  };
  if (given.empty() || (bare && installed(given))) return given;
  if (given == "system") return {};
  if (!fs::exists(given)) {
    if (bare && !setup.drivers.empty()) return given;  // The engine suggests the nearest name.
    throw usage_error(std::format("the driver {} is no folder or manifest{}",
                                  core::in_quotes(given),
                                  bare ? ", and there is no --drivers folder to find it in" : ""));
  }
  // Not made canonical: a manifest's relative library path starts where its link is.
  fs::path path = fs::absolute(given).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  std::string stem = path.filename();
  if (stem.empty() || stem.starts_with('.')) stem.insert(0, "driver");
  std::string name = stem;
  for (int n = 2;
       installed(name) || setup.local_drivers.try_emplace(name, path).first->second != path; ++n) {
    name = std::format("{}-{}", stem, n);
  }
  return name;
}

core::Device choose_device(const engine::Setup& setup, const core::JobSpec& spec) {
  return matching_devices(setup, spec).devices.front();
}

core::Job run_here(const engine::Setup& setup, const core::JobSpec& spec,
                   const SizeSource& sizes_of) {
  core::Job job{.origin = static_cast<const core::Origin&>(spec),
                .request = spec,
                .created_at = core::now(),
                .attempts = 1};
  auto [devices, lister] = matching_devices(setup, spec);
  const core::Device& device = devices.front();
  const core::Sizes sizes = sizes_of ? sizes_of(device) : core::Sizes();

  const Interrupt interrupt;
  ProgressDisplay display;
  job.started_at = core::now();
  static_cast<core::Outcome&>(job) = engine::run_job(
      setup, device, spec, sizes, interrupt.token(),
      [&](const core::Progress& progress) { display.show(progress, spec.rounds); },
      std::move(lister));
  job.finished_at = core::now();
  job.state = interrupt.token().stop_requested() ? core::JobState::cancelled : job.final_state();
  job.comparison = compare::compare_sides(job);
  return job;
}

}  // namespace vkdyno::cli
