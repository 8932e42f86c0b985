// The sampler's own kernels. They are compiled with a job's plans, before anything is timed.
#pragma once

#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

struct Instruments {
  Instruments(const DeviceInfo& info, const Compile& compile);

  /// The reference's chain all over the device, so many times in a row. It is one dispatch, since a
  /// long command buffer moves where later ones lie, and with that an H100's time for each
  /// dispatch.
  Dispatch load(std::uint32_t chains) const;

  Workload probes;
  Dispatch empty;      ///< Does nothing.
  Dispatch reference;  ///< One short dependent chain, whose time follows the shader clock.
  std::uint32_t load_groups = 0;

  /// It is apart because its buffer is large, and only cold samples need it.
  TimedPlan flusher;
};

}  // namespace vkdyno::engine
