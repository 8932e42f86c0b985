#include "stats/stopping.hpp"

#include <cmath>

#include <boost/math/distributions/students_t.hpp>

namespace vkdyno::stats {
namespace {

/// How much wider than Student's 95% interval ours is. The constant comes from simulation.
double widening(double rounds) {
  const double alpha = 0.05 * rounds / (rounds + 60);
  const boost::math::students_t student(rounds - 1);
  return quantile(student, 1 - alpha / 2) / quantile(student, 0.975);
}

}  // namespace

bool StoppingRule::satisfied(std::span<const double> rounds) const {
  if (rounds.size() < min_rounds) return false;
  const auto [value, interval] = estimate(rounds);
  return interval->high - value <= precision_ * std::abs(value);
}

Estimate StoppingRule::estimate(std::span<const double> rounds) {
  Estimate result = stats::estimate(rounds);
  if (result.interval) {
    const double reach =
        (result.interval->high - result.value) * widening(static_cast<double>(rounds.size()));
    result.interval = {result.value - reach, result.value + reach};
  }
  return result;
}

}  // namespace vkdyno::stats
