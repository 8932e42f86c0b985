#include "stats/estimate.hpp"

#include <cmath>

#include "stats/student.hpp"

namespace vkdyno::stats {

Estimate estimate(std::span<const double> rounds) {
  const auto n = static_cast<double>(rounds.size());
  // Measured from the first, so that equal rounds give exactly their value and no spread.
  double offsets = 0;
  for (const double round : rounds) offsets += round - rounds.front();
  const double mean = rounds.front() + offsets / n;
  if (rounds.size() < 2) return {mean, std::nullopt};
  double squares = 0;
  for (const double round : rounds) squares += (round - mean) * (round - mean);
  const double reach = student_reach(0.95, n - 1) * std::sqrt(squares / (n - 1) / n);
  return {mean, core::Interval{mean - reach, mean + reach}};
}

}  // namespace vkdyno::stats
