// Numbers that lie outside the range of an input, and a plan that has them in place of some.
#pragma once

#include <span>
#include <vector>

#include "core/base/function_ref.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// A number of an input.
struct NumberPlace {
  std::uint64_t offset = 0;  ///< In its buffer.
  std::size_t field = 0;
};

/// An even sample of the numbers that `is_wanted` accepts by their offsets, and the last of them.
/// It looks at one element in `step` bytes.
std::vector<NumberPlace> sample_of(const WrittenRange& input, std::uint64_t step,
                                   core::FunctionRef<bool(std::uint64_t)> is_wanted);

struct Outlier {
  std::uint64_t offset = 0;
  Bytes bytes;
};

enum class Extreme { high, low };

/// Each lies further out than the one before. They are past the extreme of `first_bytes` by a
/// factor of 2 to 4 and have its sign, since a kernel may rightly count on that.
std::vector<Outlier> outliers_at(std::span<const NumberPlace> places, const WrittenRange& input,
                                 const Bytes& first_bytes, Extreme extreme);

/// Leaves out those that lie past the range.
TimedPlan with_outliers(TimedPlan plan, const Range& input, std::span<const Outlier> outliers);

}  // namespace vkdyno::engine
