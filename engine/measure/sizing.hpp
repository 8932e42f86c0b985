// Chooses how much work a sample does, and checks that its time really follows that work.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

/// The time to aim for in a sample: a hundred empty dispatches or more.
double target_ns(Sampler& sampler);

struct Calibration {
  Variant variant;
  Samples samples;  ///< The last that it took.
};

/// Grows the size from the plan's least until a sample reaches the target, so that a slow device
/// never meets a long dispatch. `earlier` is what the series last used; it is kept while it is
/// near enough, since another size moves the value.
Calibration calibrate(Sampler& sampler, Subject& subject, std::optional<std::int64_t> earlier);

/// Interleaves the variant with one of twice its size. Throws `failed` when the ratio of their
/// times, net of an empty dispatch, is clearly not 2. Returns false when noise leaves that open.
bool confirm_scaling(Sampler& sampler, const Variant& variant, std::mt19937_64& random);

}  // namespace vkdyno::engine
