// This machine's devices, for a caller that is about to open one anyway.
#pragma once

#include <vector>

#include "engine/engine.hpp"

namespace vkdyno::engine {

/// Like list_devices(), but it opens none, which is far sooner done. So no driver has its `build`.
std::vector<core::Device> list_unopened_devices(const Setup& setup);

}  // namespace vkdyno::engine
