#include "core/arenas.hpp"

#include <latch>
#include <vector>

#include "tests/support/checks.hpp"
#include "tests/support/sanitizer.hpp"

namespace vkdyno::test {
namespace {

TEST_CASE("each thread runs once, on the arena that it was started for") {
  using enum core::Arena;
  const std::vector wanted{bulk, bulk, queries, queries, queries, bulk, queries, bulk, bulk};
  std::vector<std::vector<core::Arena>> got(wanted.size());
  core::limit_arenas();
  {
    std::latch all_started(std::ssize(wanted));
    std::vector<std::jthread> threads;
    threads.reserve(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      threads.push_back(core::start_thread(wanted[i], [&, i](const std::stop_token&) {
        got[i].push_back(core::current_arena());
        all_started.arrive_and_wait();
      }));
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    REQUIRE(got[i].size() == 1);
    // A sanitizer brings its own allocator.
    if (!is_sanitized) CHECK(got[i][0] == wanted[i]);
  }
}

}  // namespace
}  // namespace vkdyno::test
