#include "tests/e2e/harness/chaos.hpp"

#include <doctest/doctest.h>

namespace vkdyno::test {

TEST_CASE("nothing is lost or doubled while the daemon and its workers are killed") {
  const ChaosTally tally = run_chaos({.workers = 8, .clients = 4, .jobs = 200, .kills = 4});
  CHECK(tally.acknowledged == 200);
  CHECK(tally.worker_deaths > 0);
  CHECK(tally.run_again > 0);
  CHECK(tally.not_ended_once == 0);
  CHECK(tally.extra_jobs == 0);
  CHECK(tally.results_lost == 0);
  CHECK(tally.results_doubled == 0);
  CHECK(tally.intact);
}

}  // namespace vkdyno::test
