#pragma once

#include "engine/gpu/device_info.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// Fills in what `info` says of cooperative matrices. Its features must be known already.
void add_matrix_shapes(const vk::raii::PhysicalDevice& device, DeviceInfo& info);

}  // namespace vkdyno::engine
