// Two versions of a user's shader, run as a pair.
#pragma once

#include "core/json/json.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

struct Pair : OwnWork {
  Pair() { spec.mode = core::Mode::measure; }

  static core::SideSpec side(const std::string& source, const std::string& fields) {
    auto work = core::from_json<core::Work>(R"({"name": "k", "shader": "k.comp", )" + fields + "}");
    work.files = {{"k.comp", source}};
    return {.benchmarks = {work}};
  }

  core::Result head_of(const core::SideSpec& base, const core::SideSpec& head) {
    spec.base = base;
    spec.head = head;
    const core::Outcome outcome = engine::run_job(setup, device, spec, {}, {}, {});
    REQUIRE(outcome.error == "");
    REQUIRE(outcome.results.front().reason == "");
    return outcome.results.back();
  }

  core::OutputCheck check(const std::string& base, const std::string& head,
                          const std::string& fields = R"("groups": 4)") {
    const core::Result result = head_of(side(base, fields), side(head, fields));
    REQUIRE(result.reason == "");
    return result.output.value();
  }
};

}  // namespace vkdyno::test
