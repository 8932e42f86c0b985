// A user's shaders run first as a checked copy. So one that would stray out of its buffers, never
// end or take too long is found out before it can fault or hang the device.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/safety/checked_copy.hpp"

namespace vkdyno::engine {

struct RunCommands {
  GpuCommands set_up;  ///< Runs once.
  GpuCommands reset;   ///< Runs before each run of `timed`.
  GpuCommands timed;
};

class CheckedRun {
 public:
  /// Loads the copy, and gives its buffers their first contents. See CheckedCopy.
  CheckedRun(Gpu& gpu, const Workload& workload, RunCommands commands, Counting counting = {});

  /// The original's commands and ranges hold for it.
  WorkloadId id() const { return id_; }

  LoopLimits& loops() { return copy_.loops(); }

  /// Throws `failed` for a loop that does not end, for a dispatch that would take too long, and for
  /// an indirect one that is past the device's limits.
  Findings run();

  /// No destructor does this, since a Gpu that has thrown is of no further use.
  void unload() { gpu_.unload(id_); }

 private:
  GpuCommands try_each_dispatch();
  void resolve(Dispatch& indirect);
  void restart(const GpuCommands& commands);

  Gpu& gpu_;
  RunCommands commands_;
  CheckedCopy copy_;
  WorkloadId id_;
  std::string refusal_;  ///< It only stands once no loop was cut short.
};

}  // namespace vkdyno::engine
