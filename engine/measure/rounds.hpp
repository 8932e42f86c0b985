// The round loop. Each fresh device does one round of every case that still needs one, so that its
// start-up is shared and each case's rounds spread over the whole job.
#pragma once

#include <functional>
#include <span>

#include "core/assignment.hpp"
#include "core/job.hpp"
#include "engine/engine.hpp"
#include "engine/gpu/gpu.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// Where a job's work is done.
struct Rig {
  /// A device that nothing has run on. It is valid until the next call.
  std::function<Gpu&()> fresh_gpu;
  Compile compile;
};

/// Results come in the order of the tasks. If the rig throws, the outcome has those that were
/// complete, and unless it threw `Stopped`, the error.
core::Outcome run_rounds(const Rig& rig, std::span<const Task> tasks, const core::JobSpec& spec,
                         const core::Sizes& sizes, const ProgressSink& on_progress);

}  // namespace vkdyno::engine
