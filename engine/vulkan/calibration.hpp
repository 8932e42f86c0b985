// Relates the host's steady clock to a device's timestamps.
#pragma once

#include <chrono>
#include <cstdint>

#include "engine/gpu/device_info.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// For a device with VK_EXT_calibrated_timestamps.
bool can_calibrate(const vk::raii::PhysicalDevice& device);

/// The device's timestamp at a moment. The clocks drift apart, so it must be a recent one.
std::uint64_t tick_at(const vk::raii::Device& device, const DeviceInfo& info,
                      std::chrono::steady_clock::time_point time);

}  // namespace vkdyno::engine
