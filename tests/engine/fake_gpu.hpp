// A device that runs nothing, and keeps time by a model.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/model/assignment.hpp"
#include "engine/gpu/gpu.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::test {

/// Timed steps of this many nanoseconds for each unit of size, with the metric "time".
engine::Task fake_task(const std::string& name, double ns_per_size = 1000);

/// What outlives a runner. Tests set its faults.
struct FakeCard {
  std::uint32_t timestamp_bits = 64;
  double stated_period_ns = 1;  ///< The true one is 1.
  double now_ns = 0;
  /// The load that the clock still needs to be fully up; 350 ms is from idle.
  double load_owed_ns = 0;
  double heat = 1;  ///< A slowdown that no load cures.

  std::function<void(int count)> on_open;
  /// Called with the program's name and its usual time, which it may change.
  std::function<void(const std::string& program, double& ns)> on_dispatch;

  std::filesystem::path cache;  ///< See Backend::cache.
  int opened = 0;

  std::vector<std::string> dispatched;

  core::Outcome run(const std::vector<engine::Task>& tasks, const core::JobSpec& spec = {},
                    const core::Sizes& sizes = {}, const std::vector<engine::Task>& head = {});
};

inline constexpr double idle = 350e6;

}  // namespace vkdyno::test
