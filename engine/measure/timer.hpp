// From a device's timestamps to times that can be believed.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/gpu/gpu.hpp"

namespace vkdyno::engine {

/// The nanoseconds of each of a submission's timed spans. The counter may wrap at its valid bits.
/// Throws `failed` when it runs backwards, or claims more time than the host saw pass.
std::vector<double> span_times(const DeviceInfo& info, const Timing& timing, std::size_t spans);

}  // namespace vkdyno::engine
