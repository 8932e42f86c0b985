#include <stdexcept>

#include "core/base/parallel.hpp"
#include "engine/compiler/compiler.hpp"
#include "engine/measure/precompiling.hpp"
#include "engine/runner/runner.hpp"
#include "engine/safety/checked_copy.hpp"
#include "engine/sources/builtin/benchmark.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

TEST_CASE_FIXTURE(Lavapipe, "pipelines are built ahead without their buffers, and validly") {
  turn_on_validation(setup);
  Runner runner(setup, {});
  runner.open(device);
  Compiler compiler(setup, {});
  std::vector<TimedPlan> plans;
  for (const Task& task : builtin_tasks(std::vector<core::Work>{{"quick"}, {"branch/*"}})) {
    plans.push_back(std::get<TimedPlan>(
        task.plan(runner.info(), [&](const Shader& shader) { return compiler.compile(shader); })));
  }
  std::vector<Planned> all;
  for (const TimedPlan& plan : plans) all.push_back({&plan});
  const Workload needed = needed_pipelines(all).workload;
  REQUIRE(needed.programs.size() > 6);
  runner.precompile(needed);
  std::vector<Bytes> caches;
  while (caches.size() < needed.programs.size()) {
    std::ranges::move(runner.precompiled(), std::back_inserter(caches));
  }
  CHECK(caches.size() == needed.programs.size());
  CHECK(std::ranges::count(caches, Bytes()) == 0);
  runner.reuse(caches);
  const WorkloadId loaded = runner.load(plans[0].workload);
  runner.clear_cache();
  CHECK_NOTHROW(runner.submit({{loaded, plans[0].set_up}, {loaded, plans[0].timed({})}}));
  CHECK_NOTHROW(runner.load(plans[1].workload));
}

TEST_CASE_FIXTURE(Lavapipe,
                  "a shader's checked copy is built ahead for each size that changes it") {
  const Spirv code =
      Compiler(setup, {}).compile({.name = "k.comp", .text = shader_with("b[i] = a[i];")});
  std::vector<TimedPlan> plans;
  for (const std::uint64_t size : {1U << 10U, 1U << 20U, 1U << 30U, 1U << 30U}) {
    const Program program{.code = code,
                          .bindings = {{.binding = 0, .elements = {{0, 0, size}}},
                                       {.binding = 1, .elements = {{1, 0, size}}}}};
    plans.push_back({.workload = {.buffers = {{size}, {size}}, .programs = {program}}});
  }
  std::vector<Planned> all;
  for (const TimedPlan& plan : plans) all.push_back({&plan, true});
  const auto [workload, counts] = needed_pipelines(all);
  const std::vector<Program>& ahead = workload.programs;
  CHECK(counts == std::vector<std::size_t>{2, 2, 3, 3});
  CHECK(ahead.at(1).code == code);
  for (const TimedPlan& plan : plans) {
    const Spirv needed = checked_programs(plan.workload).at(0).code;
    CHECK(std::ranges::count(ahead, needed, &Program::code) == 1);
  }
}

TEST_CASE("work on all cores keeps its order, and passes on an error") {
  const auto squares = core::in_parallel(100, [](std::size_t i) { return i * i; });
  REQUIRE(squares.size() == 100);
  for (std::size_t i = 0; i < squares.size(); ++i) CHECK(squares[i] == i * i);
  const auto failing = [](std::size_t i) { return i == 77 ? throw std::range_error("77") : i; };
  CHECK_THROWS_WITH(core::in_parallel(100, failing), "77");
}

}  // namespace
}  // namespace vkdyno::test
