#pragma once

#include "engine/gpu/device_info.hpp"
#include "engine/spirv/interface.hpp"

namespace vkdyno::engine {

/// Throws `unsupported` for a version, capability, extension, float control or cooperative-matrix
/// type of the module that the device lacks, or that runners do not enable.
void require_features(const DeviceInfo& info, const Module& module, const Interface& interface);

}  // namespace vkdyno::engine
