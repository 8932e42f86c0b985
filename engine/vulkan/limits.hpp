#pragma once

#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// Throws `unsupported` for images and bindings that the device cannot take. A driver need not
/// check any of them, and may crash or compute nonsense instead.
void require_within_limits(const vk::raii::PhysicalDevice& device, const Workload& workload);

}  // namespace vkdyno::engine
