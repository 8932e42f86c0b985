// One runner after another.
#include "engine/runner/runners.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "engine/compiler/compiler.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

std::set<int> children() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<int>(list), {}};
}

bool works(Gpu& gpu) {
  const WorkloadId id = gpu.load({.buffers = {{.size = 4, .data = "abcd"}}});
  return gpu.read(id, {{.size = 4}}) == "abcd";
}

TEST_CASE_FIXTURE(Lavapipe, "each round has a new runner, also after a failure, and none is left") {
  {
    Runners runners(setup, device, {});
    CHECK(works(runners.fresh()));
    const std::set<int> first = children();
    CHECK_THROWS(runners.fresh().read(99, {{.size = 4}}));
    CHECK(works(runners.fresh()));
    CHECK(children().size() == 1);
    CHECK(children() != first);
  }
  CHECK(children().empty());
}

TEST_CASE_FIXTURE(Lavapipe, "the runner that listed the devices is the first, unless it has died") {
  for (const bool dies : {false, true}) {
    auto lister = std::make_unique<Runner>(setup, std::stop_token());
    lister->devices();
    const std::set<int> listed = children();
    if (dies) kill(*listed.begin(), SIGKILL);
    Runners runners(setup, device, {}, std::move(lister));
    CHECK(works(runners.fresh()));
    CHECK((children() != listed) == dies);
  }
}

/// The faulty runner's pipeline cache is a program's name.
struct FaultyRunners : Lavapipe {
  FaultyRunners() { setup.runner = build_dir() / "tests/faulty-runner"; }

  Workload programs(const std::vector<std::string>& names) const {
    const Shader empty{.name = "empty.comp", .text = "#version 450\nvoid main() {}"};
    Workload workload;
    for (const std::string& name : names) {
      workload.programs.push_back({name, Compiler(setup, {}).compile(empty)});
    }
    return workload;
  }

  Runners runners{setup, device, {}};
};

TEST_CASE_FIXTURE(FaultyRunners, "what one runner compiled reaches all later ones") {
  runners.fresh().load(programs({"first"}));
  runners.fresh();
  CHECK_THROWS_WITH(runners.fresh().load(programs({"recall"})), "reused first");
}

TEST_CASE_FIXTURE(FaultyRunners, "pipelines are built ahead while runners fail and are replaced") {
  Runner& first = runners.fresh();
  runners.precompile(programs({"a", "b", "c"}));
  CHECK_FALSE(runners.await_precompiled(1));
  CHECK_THROWS_WITH(first.load(programs({"recall"})), "reused a");
  Runner& second = runners.fresh();
  CHECK(runners.await_precompiled(3));
  CHECK_THROWS_WITH(second.load(programs({"recall"})), "reused abc");
}

TEST_CASE_FIXTURE(FaultyRunners,
                  "later runners get only the pipelines that were built ahead last") {
  runners.fresh().load(programs({"all that the first one holds"}));
  for (const char* name : {"a", "b"}) {
    runners.precompile(programs({name}));
    runners.await_precompiled(1);
  }
  CHECK_THROWS_WITH(runners.fresh().load(programs({"recall"})), "reused b");
  runners.fresh().load(programs({"c"}));
  CHECK_THROWS_WITH(runners.fresh().load(programs({"recall"})), "reused c");
}

TEST_CASE_FIXTURE(FaultyRunners, "the runner at work does not pile up what was built ahead") {
  Runner& runner = runners.fresh();
  for (const char* name : {"a", "b", "c"}) {
    runners.precompile(programs({name}));
    runners.await_precompiled(1);
  }
  CHECK_THROWS_WITH(runner.load(programs({"recall"})), "reused c");
}

TEST_CASE_FIXTURE(FaultyRunners, "a compiler that crashes ahead spares the runner at work") {
  Runner& runner = runners.fresh();
  runners.precompile(programs({"a", "crash", "c"}));
  CHECK(runners.await_precompiled(3));
  CHECK_THROWS_WITH(runner.load(programs({"recall"})), "reused a");
  runners.precompile(programs({"spoil"}));
  runners.fresh();
  CHECK_THROWS(runners.await_precompiled(1));
  CHECK_NOTHROW(runners.fresh().load(programs({"works"})));
}

}  // namespace
}  // namespace vkdyno::test
