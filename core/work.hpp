#pragma once

#include <string>

#include "core/codec.hpp"
#include "core/params.hpp"

namespace vkdyno::core {

/// The most benchmarks in one job, with every sweep multiplied out.
inline constexpr std::size_t max_cases = 10'000;

/// One entry of a job's `benchmarks`.
struct Work {
  std::string name;
  Sweep params;

  bool operator==(const Work&) const = default;
};

void describe(Codec& codec, Work& work);

}  // namespace vkdyno::core
