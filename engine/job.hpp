#pragma once

#include <memory>
#include <span>

#include "engine/engine.hpp"
#include "engine/measure/plan.hpp"
#include "engine/runner/runner.hpp"

namespace vkdyno::engine {

/// run_job() for tasks from any source; the job's `benchmarks` are not read. A paired job has
/// `head` too, and `tasks` are its base.
core::Outcome run_tasks(const Setup& setup, const core::Device& device, std::span<const Task> tasks,
                        const core::JobSpec& spec, const core::Sizes& sizes,
                        const std::stop_token& stop, const ProgressSink& on_progress,
                        std::span<const Task> head = {}, std::unique_ptr<Runner> lister = {});

/// run_job(), whose first round takes the runner that listed the devices of the base's driver.
core::Outcome run_job(const Setup& setup, const core::Device& device, const core::JobSpec& spec,
                      const core::Sizes& sizes, const std::stop_token& stop,
                      const ProgressSink& on_progress, std::unique_ptr<Runner> lister);

}  // namespace vkdyno::engine
