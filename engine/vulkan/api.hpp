// Vulkan-Hpp and VulkanMemoryAllocator, as this folder configures them.
#pragma once

#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan_raii.hpp>

#define VMA_VULKAN_VERSION 1001000
#include <vk_mem_alloc.h>

namespace vkdyno::engine {

/// The size of a container, as Vulkan wants it.
inline std::uint32_t count_of(const auto& items) {
  return static_cast<std::uint32_t>(items.size());
}

}  // namespace vkdyno::engine
