#pragma once

#include <vector>

#include "engine/gpu/gpu.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

/// Of a pipeline that was created to capture them. Where it has several executables, their names
/// lead the statistics' names.
std::vector<Statistic> statistics_of(const vk::raii::Device& device, vk::Pipeline pipeline);

}  // namespace vkdyno::engine
