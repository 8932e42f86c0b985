// The round loop. Each fresh device does one round of every case that still needs one, so that its
// start-up is shared and each case's rounds spread over the whole job.
#pragma once

#include <span>

#include "core/assignment.hpp"
#include "core/job.hpp"
#include "engine/engine.hpp"
#include "engine/measure/plan.hpp"
#include "engine/measure/station.hpp"

namespace vkdyno::engine {

/// Tasks, and where they run.
struct Entry {
  const Rig* rig = nullptr;
  std::span<const Task> tasks;
};

/// There is one entry, or a paired job's base and head, which may share a rig. Results come in the
/// order of the tasks. If a rig throws, the outcome has those that were complete, and unless it
/// threw `Stopped`, the error.
core::Outcome run_rounds(std::span<const Entry> entries, const core::JobSpec& spec,
                         const core::Sizes& sizes, const ProgressSink& on_progress);

}  // namespace vkdyno::engine
