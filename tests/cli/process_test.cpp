#include "cli/process.hpp"

#include <csignal>
#include <thread>

#include "tests/support/checks.hpp"
#include "tests/support/waiting.hpp"

namespace vkdyno::cli {

TEST_CASE("a child gets its arguments as they are, and its folder and environment") {
  const Finished child = run_process(
      {{"sh", "-c", R"(echo "$PWD $A ${HOME-unset} $1"; echo b >&2; exit 7)", "sh", "$A *"},
       "/",
       {{"A", "a"}, {"HOME", std::nullopt}}});
  CHECK(child.out == "/ a unset $A *\n");
  CHECK(child.err == "b\n");
  CHECK(child.status == 7);
}

TEST_CASE("more output than a pipe holds does not block a child") {
  CHECK(run_process({{"head", "-c", "1000000", "/dev/zero"}}).out.size() == 1'000'000);
}

TEST_CASE("a child dies with the thread that started it") {
  std::optional<Process> child;
  std::thread([&] { child.emplace(Launch{{"sleep", "1000"}}); }).join();
  test::wait_until("it ends", [&] { return !child->running(); });
  CHECK(child->wait().status == 128 + SIGKILL);
}

TEST_CASE("a missing program is an error") {
  for (const char* name : {"no-such-program", "./no-such-program"}) {
    CHECK(test::contains(test::error_of([&] { run_process({{name}}); }).what(), name));
  }
}

}  // namespace vkdyno::cli
