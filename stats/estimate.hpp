// From the rounds of one result to its value and interval.
#pragma once

#include <optional>
#include <span>

#include "core/interval.hpp"

namespace vkdyno::stats {

struct Estimate {
  double value = 0;
  std::optional<core::Interval> interval;  ///< 95%. One round gives none.
};

/// The mean and Student's interval. There must be at least one round.
Estimate estimate(std::span<const double> rounds);

}  // namespace vkdyno::stats
