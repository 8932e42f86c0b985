// Users' plans have no reference and no scaling check. These are the signs that one measures
// nothing.
#pragma once

#include <string>
#include <vector>

#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// The program of each dispatch in a sample.
std::vector<std::uint32_t> timed_programs(const Plan& plan);

/// For a program whose work a compiler may remove entirely.
std::string no_output_warning(const std::string& shader);

/// Throws for a plan that the device must not be given, and adds warnings for idle shaders.
void scrutinize_code(const DeviceInfo& info, Plan& plan);

/// Adds warnings for what the samples left in the plan's `floats`.
void scrutinize_floats(Output& output, Plan& plan);

/// Adds a warning where a sample takes little longer than its dispatches would if they were
/// empty, and then asks less precision of it.
void scrutinize_time(double sample_ns, double empty_ns, Plan& plan);

}  // namespace vkdyno::engine
