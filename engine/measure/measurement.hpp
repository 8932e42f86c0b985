// One case during a job: its plan, where it runs, and what it has found so far.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "core/base/function_ref.hpp"
#include "engine/measure/case_record.hpp"
#include "engine/measure/device_session.hpp"

namespace vkdyno::engine {

using Random = std::mt19937_64;

/// How a timed plan is sampled. It is chosen in the first round.
struct Calibration {
  SampleShape shape;
  std::size_t samples_per_round = 0;
};

class Measurement {
 public:
  /// The task and the session must outlive it.
  Measurement(const Task& its_task, DeviceSession& its_session,
              std::optional<std::int64_t> its_earlier_size = {})
      : task(its_task), session(its_session), earlier_size(its_earlier_size), record(its_task) {}

  /// Makes the plan and compiles its shaders. A failure finishes the record.
  void prepare(const Compile& compile);
  /// Does what the plan needs done once on the device, unless that has been done.
  bool rehearse();

  /// False when the action threw. That fails the case, and gives up the device that it ran on.
  bool attempt(std::string_view step, core::FunctionRef<void()> action);

  /// What the timed plan's last sample wrote.
  Output read_back(const LoadedPlan& loaded, Random& random, bool thorough);

  /// Checks that against the plan's expectation, if it has one. One that turns out to prove nothing
  /// is taken out of the plan, with a warning.
  void verify(const LoadedPlan& loaded, Output& output);

  bool is_timed() const { return std::holds_alternative<TimedPlan>(plan); }
  TimedPlan& timed_plan() { return std::get<TimedPlan>(plan); }
  const TimedPlan& timed_plan() const { return std::get<TimedPlan>(plan); }
  std::string label() const { return core::case_label(task.benchmark, task.params); }

  const Task& task;
  DeviceSession& session;
  std::optional<std::int64_t> earlier_size;  ///< What its series used last.
  CaseRecord record;
  Plan plan;
  std::optional<Calibration> calibration;

 private:
  void adopt(TimedPlan& timed);
  void adopt(CompilePlan& compiled);

  bool rehearsed_ = false;
};

/// Cases that take their samples in turns within a round. In a pair, the base comes first.
using Group = std::vector<Measurement*>;

}  // namespace vkdyno::engine
