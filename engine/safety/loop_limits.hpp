// Tells an endless loop from a long one, without ever hanging the GPU. Every loop starts with a low
// limit on its iterations. When a workgroup reaches it, the limit is raised for that workgroup
// alone, so that the added time is its own and not that of a wide dispatch. Once its loops end by
// themselves, all workgroups get its limit.
#pragma once

#include <string>
#include <vector>

#include "engine/gpu/gpu.hpp"
#include "engine/safety/loops.hpp"

namespace vkdyno::engine {

class LoopLimits {
 public:
  /// A program that with_loop_limits() has rewritten. Add them in the order in which they run.
  void add(std::uint32_t program, std::string name, Range report);

  /// Spares the first steps up to a limit that a like kernel needed, as far as that is safe.
  void start_near(std::uint32_t limit, const DeviceInfo& info);
  std::uint32_t highest() const;

  /// Gives the programs their limits, and clears their reports.
  GpuCommands setting() const;

  /// Runs `reset` and `steps`. False where a loop was cut short: a limit is then raised for the
  /// next call. Throws `failed` for a loop that does not end.
  bool suffice(Gpu& gpu, WorkloadId id, const GpuCommands& reset, const GpuCommands& steps);

 private:
  struct Limited {
    std::uint32_t program = 0;
    std::string name;
    Range report;
    LoopWords words;
  };

  std::vector<Limited> programs_;
};

}  // namespace vkdyno::engine
