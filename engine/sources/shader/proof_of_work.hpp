// What a kernel's checked run says about the work that its description claims.
#pragma once

#include "engine/measure/plan.hpp"
#include "engine/safety/checked_copy.hpp"
#include "engine/sources/shader/resources.hpp"

namespace vkdyno::engine {

/// `throughput` for FLOP, `bandwidth` for B, and otherwise as in `pixel_rate`.
std::string rate_name(const std::string& unit);

/// This much work over the time of a sample.
Metric work_rate(std::string name, const std::string& unit, std::function<double()> amount);

/// Throws `failed` where a buffer got fewer bytes than its `written` asks for.
void require_stated_writes(Context& context, const KernelResources& resources,
                           const Findings& found);

/// Reports what was touched. Withdraws the rate of stated work that plainly was not done, and where
/// none is stated, adds the rate of the touched bytes.
void report_work(Context& context, const KernelResources& resources, const Findings& found,
                 Remarks& remarks);

}  // namespace vkdyno::engine
