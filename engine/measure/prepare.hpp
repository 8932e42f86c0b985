// Plans are made before the first sample, so that the device is not left idle between cases. Their
// shaders are compiled on all cores, since each takes 0.03 s.
#pragma once

#include "core/base/function_ref.hpp"
#include "engine/measure/measurement.hpp"

namespace vkdyno::engine {

/// Makes the plans of one session's cases.
void make_plans(const Group& cases, core::FunctionRef<void(const Measurement&)> announce);

}  // namespace vkdyno::engine
