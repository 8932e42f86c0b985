#include "core/base/version.hpp"
#include "tests/e2e/harness/sandbox.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

TEST_CASE("help and version go to standard output") {
  const Sandbox sandbox;
  const auto help = sandbox.vkdyno({"--help"});
  CHECK(help.status == 0);
  CHECK(contains(help.out, "submit"));
  CHECK(contains(sandbox.vkdyno({"--version"}).out, core::version()));
  CHECK(contains(sandbox.vkdyno({"submit", "--help"}).out, "--project"));
  CHECK(sandbox.vkdyno({"help", "jobs"}).out == sandbox.vkdyno({"jobs", "-h"}).out);
}

TEST_CASE("help on help is the overview") {
  const Sandbox sandbox;
  CHECK(contains(sandbox.vkdyno({"help", "--help"}).out, "Usage: vkdyno COMMAND"));
}

TEST_CASE("comparing and bisecting offer no --check, and no default precision") {
  const Sandbox sandbox;
  for (const std::string command : {"run", "ab", "bisect"}) {
    const std::string help = sandbox.vkdyno({command, "--help"}).out;
    CHECK(contains(help, "--check").holds == (command == "run"));
    CHECK(contains(help, "0.25%").holds == (command == "run"));
  }
  CHECK(sandbox.vkdyno({"ab", "alu/fma", "alu/fma", "--check"}).status == 2);
}

TEST_CASE("bad usage exits with 2 and names the cause") {
  const Sandbox sandbox;
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{}, "Usage: vkdyno"},
      {{"sumbit"}, R"(did you mean "submit")"},
      {{"--json", "jobs"}, "a command must come before"},
      {{"submit"}, "WORK is required"},
      {{"submit", "quick", "--projcet", "x"}, R"(did you mean "--project")"},
      {{"submit", "quick", "--rounds", "many"}, "--rounds: must be a whole number"},
      {{"submit", "quick", "--rounds", "0"}, "rounds"},
      {{"submit", "quick", "--check", "--rounds", "3"}, "excludes"},
      {{"submit", "quick", "--compile-only", "--check"}, "excludes"},
      {{"submit", "quick", "--commit", ""}, "--commit: must not be empty"},
      {{"submit", "quick", "--position", "3"}, "need a --commit"},
      {{"ab", "a.comp", "b.comp", "--server", "http://127.0.0.1:1"}, "need --submit"},
      {{"tune", "k.json", "--server", "http://127.0.0.1:1"}, "need --submit"},
      {{"jobs", "1", "2"}, "unexpected argument"},
      {{"jobs", "--cancel"}, "need a job's id"},
      {{"jobs", "--state", "runing"}, R"(did you mean "running")"},
      {{"jobs", "--server", "ftp://127.0.0.1"}, "http://HOST:PORT"},
  };
  for (const auto& [arguments, message] : cases) {
    const auto finished = sandbox.vkdyno(arguments);
    CHECK(contains(finished.err, message));
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
  }
}

}  // namespace vkdyno::test
