// From what screening and the race found to the job's report.
#pragma once

#include "core/model/tuning.hpp"
#include "engine/tune/race.hpp"
#include "engine/tune/screening.hpp"

namespace vkdyno::engine {

/// One shape after its race. See tuning_of() for a null heat.
struct RacedShape {
  Screening* screening = nullptr;
  const Heat* heat = nullptr;
};

/// The best single setting by screening, unless the race shows that a shape's winner is better.
/// Empty if none of those is still right for every shape.
std::optional<core::Params> best_after_race(std::span<const RacedShape> shapes,
                                            core::Params screened);

/// With no heat that has been run to its end, the winner is the best so far. `overall` is the best
/// single setting for all shapes. The ranking keeps `most_ranked` settings at most.
core::Tuning tuning_of(Screening& screening, const Heat* heat,
                       const std::optional<core::Params>& overall, std::size_t most_ranked);

}  // namespace vkdyno::engine
