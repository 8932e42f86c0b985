#pragma once

#include <cstdint>
#include <string_view>

namespace vkdyno::engine {

/// Vulkan 1.x with SPIR-V 1.y.
struct Target {
  std::uint32_t vulkan_minor = 0;
  std::uint32_t spirv_minor = 0;
};

/// Throws `invalid` for a name that Shader::target_env does not take.
Target parse_target(std::string_view name);

/// The oldest Vulkan that takes this SPIR-V.
Target target_of_spirv(std::uint32_t spirv_minor);

}  // namespace vkdyno::engine
