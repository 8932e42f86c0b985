#include "stats/stopping.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>

namespace vkdyno::stats {
namespace {

using Random = std::mt19937_64;

/// Noise with a mean of 0 and a standard deviation of 1.
struct Noise {
  std::string name;
  double (*draw)(Random&);
};

double normal(Random& random) {
  return std::normal_distribution()(random);
}

double log_normal(Random& random) {
  return (std::lognormal_distribution(0.0, 0.5)(random) - 1.133148) / 0.603901;
}

/// Each process has an offset of its own, and a round is the median of three samples around it.
double nested(Random& random) {
  std::array samples{normal(random), normal(random), normal(random)};
  std::ranges::sort(samples);
  return 0.742 * normal(random) + samples[1];
}

/// Each process lands on one of two plateaus.
double plateaus(Random& random) {
  const double level = random() % 2 == 0 ? 0.9 : -0.9;
  return level + 0.436 * normal(random);
}

struct Tally {
  double coverage = 0;
  double rounds = 0;
};

/// Measures a value of 1 to ±1%, with a budget of 40 rounds.
Tally simulate(const Noise& noise, double deviation) {
  constexpr int runs = 2000;
  const StoppingRule rule(0.01);
  Random random(1);
  Tally tally;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> rounds;
    while (rounds.size() < 40 && !rule.satisfied(rounds)) {
      rounds.push_back(1 + deviation * noise.draw(random));
    }
    const auto interval = *StoppingRule::estimate(rounds).interval;
    if (interval.low <= 1 && 1 <= interval.high) tally.coverage += 1.0 / runs;
    tally.rounds += static_cast<double>(rounds.size()) / runs;
  }
  return tally;
}

TEST_CASE("intervals keep their coverage under adaptive stopping") {
  for (const Noise& noise : {Noise{"normal", normal}, Noise{"skewed", log_normal},
                             Noise{"nested", nested}, Noise{"plateaus", plateaus}}) {
    for (const double deviation : {0.002, 0.007, 0.015, 0.022, 0.05}) {
      const Tally tally = simulate(noise, deviation);
      INFO(noise.name, " ", deviation, ", after ", tally.rounds, " rounds");
      CHECK(tally.coverage >= 0.94);
    }
  }
}

TEST_CASE("quiet rounds stop at the first look, and never before") {
  const StoppingRule rule(0.01);
  CHECK_FALSE(rule.satisfied(std::vector(4, 2.0)));
  CHECK(rule.satisfied(std::vector(5, 2.0)));
  CHECK(rule.satisfied(std::vector(5, 0.0)));
  CHECK(rule.satisfied(std::vector{-100.1, -100.0, -99.9, -100.1, -99.9}));
  CHECK_FALSE(rule.satisfied(std::vector{101.0, 100.0, 99.0, 101.0, 99.0}));
  CHECK(simulate({"normal", normal}, 0.002).rounds < 5.1);
}

TEST_CASE("with many rounds the interval nears Student's") {
  Random random(2);
  std::vector<double> rounds(1000);
  for (double& round : rounds) round = normal(random);
  const auto width = [](const Estimate& e) { return e.interval->high - e.interval->low; };
  CHECK(width(StoppingRule::estimate(rounds)) / width(estimate(rounds)) < 1.03);
}

}  // namespace
}  // namespace vkdyno::stats
