#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "core/device.hpp"

namespace vkdyno::engine {

/// What benchmarks and the sampler need to know of a device.
struct DeviceInfo {
  core::Device device;
  /// The features and extensions that runners enable, by their names in the Vulkan specification,
  /// and the subgroup operations as `subgroupBasic`, `subgroupArithmetic` and so on.
  std::set<std::string> features;
  std::uint32_t compute_units = 0;  ///< A generous guess where the driver does not tell.
  std::uint64_t max_buffer_bytes = 0;
  std::uint32_t max_workgroup_size = 0;
  std::uint32_t timestamp_bits = 0;
  double timestamp_period_ns = 0;

  bool is_cpu() const { return device.type == core::DeviceType::cpu; }
};

}  // namespace vkdyno::engine
