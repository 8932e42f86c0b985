#pragma once

#include <vector>

#include "core/work/selector.hpp"

namespace vkdyno::core {

/// The benchmarks of an entry that has a description: each of its shaders with each point of its
/// sweep. Throws `invalid` for what can be seen to be wrong without compiling, and for more than
/// `room`.
std::vector<Case> description_cases(const Work& work, std::size_t room = max_cases);

/// Every combination of values in each shape, with `params` overriding the shapes.
std::vector<Params> sweep_points(const Description& description, const Sweep& params,
                                 std::size_t room = max_cases);

/// Throws if an entry of `chosen` misspells a parameter, and so would suit no case. `params` are
/// the description's own, before any flag has added to them.
void check_chosen_shapes(const Description& description, const Sweep& params);

/// A value for each tuned name: the case's own, or else the one that was chosen for such a case, or
/// else the first that may be.
Params chosen_for(const Description& description, const Params& params);

}  // namespace vkdyno::core
