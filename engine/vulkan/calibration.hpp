// Relates the host's steady clock to a device's timestamps.
#pragma once

#include <chrono>
#include <cstdint>

#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// For a device with VK_EXT_calibrated_timestamps.
bool can_calibrate(const vk::raii::PhysicalDevice& device);

/// Both clocks at one moment. They drift apart, so it is good for a short while only.
class Calibration {
 public:
  Calibration(const vk::raii::Device& device, double period_ns);

  std::uint64_t tick_at(std::chrono::steady_clock::time_point time) const;

 private:
  double period_ns_;
  std::uint64_t tick_ = 0;
  std::chrono::nanoseconds host_{};
};

}  // namespace vkdyno::engine
