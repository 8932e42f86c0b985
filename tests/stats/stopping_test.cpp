#include "stats/estimate/stopping.hpp"

#include <vector>

#include <doctest/doctest.h>

#include "tests/stats/verdict_trials.hpp"

namespace vkdyno::stats {
namespace {

using test::normal;
using test::Random;

TEST_CASE("intervals keep their coverage under adaptive stopping") {
  for (const test::RoundNoise& noise : test::noises) {
    for (const double deviation : test::deviations) {
      INFO(noise.name, " ", deviation);
      CHECK(simulate_results(noise, deviation, 2000) >= 0.94);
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
