// This machine's devices, and what they can be used for.
#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"
#include "engine/runner/runner.hpp"

namespace vkdyno::engine {

struct DeviceListing {
  std::vector<core::Device> devices;
  std::unique_ptr<Runner> lister;  ///< It has loaded the drivers, which a job need not do again.
};

/// Like list_devices(), but it opens none, which is far sooner done. So no driver has its `build`.
DeviceListing list_unopened_devices(const Setup& setup);

/// Throws `unsupported` where the device cannot take a job in this mode.
void require_able(const core::Device& device, core::Mode mode);

/// For a job that named no device and so may have fallen to the CPU: says on each result which GPUs
/// could not be used, and why.
void warn_of_unusable_gpus(core::Outcome& outcome);

}  // namespace vkdyno::engine
