#pragma once

#include <span>

#include "engine/engine.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// run_job() for tasks from any source; `spec.benchmarks` is not read.
core::Outcome run_tasks(const Setup& setup, const core::Device& device, std::span<const Task> tasks,
                        const core::JobSpec& spec, const core::Sizes& sizes,
                        const std::stop_token& stop, const ProgressSink& on_progress);

}  // namespace vkdyno::engine
