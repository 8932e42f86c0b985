#pragma once

#include <memory>

#include "engine/gpu/gpu.hpp"

namespace vkdyno::engine {

/// Loads the Vulkan drivers into this process. Throws `unavailable`, with the loader's own
/// complaints, when none offers a device that we can use.
std::unique_ptr<Platform> load_vulkan();

}  // namespace vkdyno::engine
