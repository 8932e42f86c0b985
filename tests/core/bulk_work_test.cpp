#include "core/bulk_work.hpp"

#include <thread>

#include <sched.h>

#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using namespace std::chrono_literals;

int own_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

TEST_CASE("bulk work leaves a core to queries while they come, and keeps at least one") {
  const int all = own_cores();
  const auto start = std::chrono::steady_clock::now();
  std::vector<int> seen;
  std::jthread([&] {
    const auto work_at = [&](core::SteadyTime time) {
      core::begin_bulk_work(time);
      seen.push_back(own_cores());
    };
    work_at(start);
    core::note_query(start);
    work_at(start + 100ms);
    work_at(start + 200ms);
    work_at(start + 2s);
  }).join();
  const int fewer = std::max(all - 1, 1);
  CHECK(seen == std::vector{all, fewer, fewer, all});
  CHECK(own_cores() == all);
}

}  // namespace
}  // namespace vkdyno::test
