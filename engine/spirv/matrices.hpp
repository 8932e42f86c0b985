#pragma once

#include "engine/gpu/device_info.hpp"
#include "engine/spirv/interface.hpp"

namespace vkdyno::engine {

/// Throws `unsupported` unless every cooperative-matrix type and product of the module is one that
/// the device lists. Drivers do not check this, and crash.
void require_matrices(const DeviceInfo& info, const Module& module, const Interface& interface);

}  // namespace vkdyno::engine
