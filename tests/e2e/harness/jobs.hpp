// Jobs that tests have in common.
#pragma once

#include <format>
#include <string>
#include <string_view>

#include "cli/process.hpp"

namespace vkdyno::test {

/// A benchmark with one result, which lavapipe runs quickly.
inline constexpr const char* cheap_benchmark = "alu/fma";

/// Ends quickly. `fields` are further members of the JSON object.
inline std::string cheap_job(std::string_view fields = {}) {
  return std::format(R"({{"benchmarks": ["{}"], "mode": "check"{}{}}})", cheap_benchmark,
                     fields.empty() ? "" : ", ", fields);
}

/// Runs until the test stops it.
inline std::string long_job() {
  return R"({"benchmarks": ["quick"], "rounds": 1000})";
}

/// An environment in which the Vulkan loader finds no driver.
inline cli::Environment without_driver() {
  return {{"VK_DRIVER_FILES", "/nonexistent/icd.json"}};
}

}  // namespace vkdyno::test
