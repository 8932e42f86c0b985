#include "stats/estimate.hpp"

#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace vkdyno::stats {

Estimate estimate(std::span<const double> rounds) {
  const auto n = static_cast<double>(rounds.size());
  const double mean = std::accumulate(rounds.begin(), rounds.end(), 0.0) / n;
  if (rounds.size() < 2) return {mean, std::nullopt};
  double squares = 0;
  for (const double round : rounds) squares += (round - mean) * (round - mean);
  const double t = quantile(boost::math::students_t(n - 1), 0.975);
  const double reach = t * std::sqrt(squares / (n - 1) / n);
  return {mean, core::Interval{mean - reach, mean + reach}};
}

}  // namespace vkdyno::stats
