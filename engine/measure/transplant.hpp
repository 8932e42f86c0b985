// A change may touch a kernel and its data at once, as two captures of a program with random data
// do. The outputs then differ in any case, so the new code is run on the old data.
#pragma once

#include <vector>

#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// Whether both dispatch the same programs in the same way, whatever their data.
bool have_same_code(const TimedPlan& one, const TimedPlan& other);
bool have_same_push_constants(const TimedPlan& one, const TimedPlan& other);

/// The programs of `code`, bound by number to the buffers and images of `data`. Empty where they do
/// not fit: a size differs, other than a generated input's, or `code` would only read an output.
/// Push constants may belong to the data or to the code, so where they differ there is a plan with
/// each side's.
std::vector<TimedPlan> transplant(const TimedPlan& code, const TimedPlan& data);

}  // namespace vkdyno::engine
