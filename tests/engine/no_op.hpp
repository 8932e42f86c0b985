// Jobs for Mesa's real drivers on its no-op devices.
#pragma once

#include <algorithm>
#include <string>

#include "engine/drivers.hpp"
#include "engine/machine.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/no_op_drivers.hpp"

namespace vkdyno::test {

/// Compile mode for one round, under the validation layer.
struct NoOpDevice : OwnWork {
  explicit NoOpDevice(const std::string& driver = "radv-rdna3") {
    turn_on_validation(setup);
    setup.drivers = no_op_drivers();
    setup.cache = build_dir() / "tests/cache/no-op";
    spec.mode = core::Mode::compile;
    spec.driver = driver;
    device = engine::list_unopened_devices(engine::with_driver(setup, driver)).devices.at(0);
  }

  core::Outcome run_work(std::vector<core::Work> work) {
    spec.benchmarks = std::move(work);
    return engine::run_job(setup, device, spec, {}, {}, {});
  }
};

/// The result with this metric. Null where there is none.
inline const core::Result* with_metric(const std::vector<core::Result>& results,
                                       std::string_view metric) {
  const auto found = std::ranges::find(results, metric, &core::Result::metric);
  return found == results.end() ? nullptr : &*found;
}

}  // namespace vkdyno::test
