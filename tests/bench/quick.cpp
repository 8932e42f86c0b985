#include <stdexcept>

#include "tests/bench/bench.hpp"
#include "tests/e2e/harness/sandbox.hpp"

namespace vkdyno::bench {
namespace {

Figures measure() {
  test::Sandbox sandbox;
  sandbox.environment["XDG_CACHE_HOME"] = sandbox.path() / "cache";
  const auto run_quick = [&] {
    const cli::Finished run = sandbox.vkdyno({"run", "quick", "--device", "llvmpipe"});
    if (run.status != 0) throw std::runtime_error(run.out + run.err);
  };
  return {{"with empty shader caches", seconds_of(run_quick), "s", at_most(15)},
          {"again", seconds_of(run_quick), "s", at_most(15)}};
}

const Benchmark registered{"quick", "Wall time of `vkdyno run quick` on lavapipe.", measure};

}  // namespace
}  // namespace vkdyno::bench
