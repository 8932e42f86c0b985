// Chooses how much work a sample does, and checks that its time really follows that work.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "engine/measure/clock_guard.hpp"
#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

/// The time to aim for in a sample: a hundred empty dispatches or more.
double target_ns(Sampler& sampler);

struct Sizing {
  Variant variant;
  bool in_doubt = false;  ///< Noise left the scaling check open.
};

/// Grows the size from the plan's least until a sample reaches the target, so that a slow device
/// never meets a long dispatch. `earlier` is what the series last used; it is kept while it is
/// near enough, since another size moves the value.
///
/// Then interleaves that size with its double. Throws `failed` when the ratio of their times, net
/// of an empty dispatch, is clearly not 2, and a larger size does not cure that.
Sizing choose_size(Sampler& sampler, ClockGuard& guard, Subject& subject,
                   std::optional<std::int64_t> earlier, std::mt19937_64& random);

}  // namespace vkdyno::engine
