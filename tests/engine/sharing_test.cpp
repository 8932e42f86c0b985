// The sides of a pair use the same memory, and each finds its own contents there.
#include "engine/measure/sharing.hpp"

#include <format>

#include "core/json/json.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

TimedPlan plan_with(std::vector<Buffer> buffers, std::uint32_t written) {
  return {.workload = {.buffers = std::move(buffers)},
          .checks = {.written = {{.range = {written}}}}};
}

const Buffer ones{.size = 8, .data = "1111"};
const Buffer twos{.size = 8, .data = "2222"};
const Buffer threes{.size = 8, .data = "3333"};

TEST_CASE("buffers agree when they hold the same and are written alike") {
  using Map = std::map<std::uint32_t, std::uint32_t>;
  const TimedPlan lender = plan_with({ones, ones, twos}, 2);
  CHECK(agreeing_buffers(lender, plan_with({twos, ones, ones}, 0)) == Map{{0, 2}, {1, 0}, {2, 1}});
  CHECK(agreeing_buffers(lender, plan_with({ones, twos}, 0)).empty());

  TimedPlan filled = lender;
  filled.set_up = {Fill{{0, 4, 4}, 9}};
  CHECK(agreeing_buffers(lender, filled) == Map{{1, 0}, {2, 2}});
}

TEST_CASE("buffers of one size that do not agree are exchanged, while they are small") {
  using Set = std::set<std::uint32_t>;
  const TimedPlan lender = plan_with({ones, twos, ones}, 2);
  TimedPlan borrower = plan_with({ones, threes, twos}, 2);
  CHECK(exchangeable_buffers(lender, borrower, 16) == Set{1, 2});
  CHECK(exchangeable_buffers(lender, borrower, 15).empty());

  SUBCASE("a larger one") {
    borrower.workload.buffers[1].size = 12;
  }
  SUBCASE("one that holds an address") {
    borrower.workload.buffers[1].addresses.emplace_back();
  }
  SUBCASE("one that only resets another") {
    borrower.reset = {Copy{{1, 0, 8}, {2, 0, 8}}};
  }
  CHECK(exchangeable_buffers(lender, borrower, 16) == Set{2});
}

TEST_CASE_FIXTURE(OwnWork, "sides with different data meet their own expectations in every round") {
  spec.mode = core::Mode::measure;
  spec.rounds = 3;
  // In these, a and b stand for a side's first contents.
  const std::map<std::string, std::string> outputs{
      {"b[i] = a[i];", "a"},
      {"b[i] += a[i];", "a + b"},
      {"if (i > 9) b[i] = a[i];", "(i > 9) * a + (i <= 9) * b"}};
  for (const auto& entry : outputs) {
    const std::string& body = entry.first;
    const std::string& output = entry.second;
    const auto side = [&](int a, int b) {
      auto work = core::from_json<core::Work>(std::format(
          R"({{"name": "k", "shader": "k.comp", "groups": 4, "params": {{"a": {}, "b": {}}},
               "buffers": {{"a": {{"count": 256, "fill": "a"}}, "b": {{"count": 256, "fill": "b"}}}},
               "expect": [{{"buffer": "b", "fill": "{}"}}]}})",
          a, b, output));
      work.files = {{"k.comp", shader_with(body)}};
      return work;
    };
    for (const auto& [a, b] : {std::pair{3, 4}, {1, 4}, {3, 2}}) {
      CAPTURE(body);
      spec.base = {.benchmarks = {side(1, 2)}};
      spec.benchmarks = {side(a, b)};
      const auto results = run_job(setup, device, spec, {}, {}, {}).results;
      REQUIRE(!results.empty());
      for (const core::Result& result : results) {
        check_verified(result);
        CHECK(result.rounds.size() == 3);
      }
    }
  }
}

}  // namespace
}  // namespace vkdyno::test
