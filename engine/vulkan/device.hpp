#pragma once

#include <memory>

#include "engine/gpu/gpu.hpp"
#include "engine/vulkan/api.hpp"
#include "engine/vulkan/messages.hpp"

namespace vkdyno::engine {

/// The instance and the messages must outlive the result.
std::unique_ptr<Gpu> open_device(const vk::raii::Instance& instance,
                                 const vk::raii::PhysicalDevice& physical, DeviceInfo info,
                                 Messages& messages);

}  // namespace vkdyno::engine
