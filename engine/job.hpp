#pragma once

#include <span>

#include "engine/engine.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// run_job() for tasks from any source; the job's `benchmarks` are not read. A paired job has
/// `head` too, and `tasks` are its base.
core::Outcome run_tasks(const Setup& setup, const core::Device& device, std::span<const Task> tasks,
                        const core::JobSpec& spec, const core::Sizes& sizes,
                        const std::stop_token& stop, const ProgressSink& on_progress,
                        std::span<const Task> head = {});

}  // namespace vkdyno::engine
