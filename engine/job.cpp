#include "engine/job.hpp"

#include <deque>
#include <format>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/version.hpp"
#include "engine/compile_mode/compile_mode.hpp"
#include "engine/compile_mode/totals.hpp"
#include "engine/compiler/pool.hpp"
#include "engine/conditions.hpp"
#include "engine/corpus_job.hpp"
#include "engine/device_lock.hpp"
#include "engine/drivers.hpp"
#include "engine/machine.hpp"
#include "engine/measure/rounds.hpp"
#include "engine/measure/total.hpp"
#include "engine/runner/runners.hpp"
#include "engine/tasks.hpp"
#include "engine/tune/tune.hpp"

namespace vkdyno::engine {
namespace {

/// The device under one driver: a named build, or the system's.
class DriverBackend {
 public:
  DriverBackend(const Setup& setup, const std::string& driver, core::Device device,
                CompilerPool& compiler, const std::stop_token& stop,
                std::unique_ptr<Runner> first = {})
      : setup_(with_driver(setup, driver)),
        device_(std::move(device)),
        runners_(setup_, device_, stop, std::move(first)),
        backend_{[this]() -> Gpu& { return fresh(); },
                 std::bind_front(&CompilerPool::compile, &compiler),
                 std::bind_front(&CompilerPool::compile_ahead, &compiler),
                 std::bind_front(&CompilerPool::was_compiled_ahead, &compiler),
                 std::bind_front(&Runners::precompile, &runners_),
                 std::bind_front(&Runners::await_precompiled, &runners_),
                 {setup.cache}} {
    if (!driver.empty()) device_.driver.reset();
  }

  const Backend* backend() const { return &backend_; }

 private:
  Gpu& fresh() {
    try {
      return runners_.fresh();
    } catch (const core::Error& error) {
      throw driver_error(setup_.driver.name, error);
    }
  }

  Setup setup_;
  core::Device device_;
  Runners runners_;
  Backend backend_;
};

}  // namespace

core::Outcome run_tasks(const Setup& setup, const core::Device& device, std::span<const Task> tasks,
                        const core::JobSpec& spec, const core::Sizes& sizes,
                        const std::stop_token& stop, const ProgressSink& on_progress,
                        std::span<const Task> head, std::unique_ptr<Runner> lister) {
  core::Outcome outcome;
  try {
    require_able(device, spec.mode);
    const DeviceLock lock(setup, device.key);
    std::optional<ConditionsProbe> probe;
    if (lock.wait(stop, on_progress, static_cast<int>(tasks.size()))) {
      CompilerPool compiler(setup, stop);
      const std::string& base_driver = spec.driver_of(core::Side::base);
      const std::string& head_driver = spec.driver_of(core::Side::head);
      // Conditions explain steps in history. The sides of a pair meet the same ones.
      if (!spec.is_paired()) probe.emplace(setup, device);
      std::deque<DriverBackend> backends;
      backends.emplace_back(setup, base_driver, device, compiler, stop, std::move(lister));
      if (head_driver != base_driver)
        backends.emplace_back(setup, head_driver, device, compiler, stop);
      std::vector<SideTasks> sides{{backends.front().backend(), tasks}};
      if (spec.is_paired()) sides.push_back({backends.back().backend(), head});
      outcome = spec.mode == core::Mode::tune ? run_tuning(*sides[0].backend, spec, on_progress)
                                              : run_rounds(sides, spec, sizes, on_progress);
    }
    if (probe) outcome.conditions = probe->finish();
  } catch (const core::Error& error) {
    outcome.error = error.what();
  }
  if (!outcome.device) {
    outcome.device = device;
    if (!spec.drivers().empty()) outcome.device->driver.reset();
  }
  if (spec.device.empty()) warn_of_unusable_gpus(outcome);
  outcome.vkdyno_version = core::version();
  return outcome;
}

core::Outcome run_job(const Setup& machine_setup, const core::Device& device,
                      const core::JobSpec& spec, const core::Sizes& sizes,
                      const std::stop_token& stop, const ProgressSink& on_progress) {
  return run_job(machine_setup, device, spec, sizes, stop, on_progress, nullptr);
}

core::Outcome run_job(const Setup& machine_setup, const core::Device& device,
                      const core::JobSpec& spec, const core::Sizes& sizes,
                      const std::stop_token& stop, const ProgressSink& on_progress,
                      std::unique_ptr<Runner> lister) {
  // These jobs give their runners other settings.
  if (spec.mode == core::Mode::compile || has_archives(spec)) lister.reset();
  const Setup setup = with_compile_limit(machine_setup, spec);
  if (has_archives(spec)) return run_corpus_job(setup, device, spec, stop, on_progress);
  const bool compiling = spec.mode == core::Mode::compile;
  const auto tasks = [&](core::Side side) {
    std::vector<Task> all = tasks_of(spec.work_of(side), spec.mode);
    keep_only(all, spec.side(side).only);
    return compiling ? compile_tasks(std::move(all), setup, spec, stop) : all;
  };
  const auto run = [&](const Setup& where, const core::JobSpec& how) {
    return run_tasks(where, device, tasks(core::Side::base), how, sizes, stop, on_progress,
                     spec.is_paired() ? tasks(core::Side::head) : std::vector<Task>(),
                     std::move(lister));
  };
  if (!compiling) {
    core::Outcome outcome = run(setup, spec);
    add_call_total(outcome.results);
    return outcome;
  }
  core::Outcome outcome = run(without_driver_caches(setup), with_compile_rounds(spec));
  add_totals(outcome.results, spec.work_of(core::Side::head));
  return outcome;
}

}  // namespace vkdyno::engine
