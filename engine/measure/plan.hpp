// What the sampler is told of one case: its workload, what to time, and how to check it. A plan
// holds no timing loop, and comes alike from a built-in benchmark or from anywhere else.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "engine/compiler/shader.hpp"
#include "engine/gpu/device_info.hpp"
#include "engine/gpu/workload.hpp"
#include "engine/measure/output.hpp"

namespace vkdyno::engine {

/// One run of the timed steps.
struct Trial {
  std::uint32_t size = 1;  ///< The work is in proportion to this.
  std::uint64_t done = 0;  ///< The sum of the sizes that have run since set-up.
};

/// A cold sample follows a flush of the device's caches, and a warm one follows its like.
enum class Cache { warm, cold };

/// What a sample times. With the last two, each sample is a submission of its own.
enum class Stopwatch {
  device,      ///< The steps, by the device's timestamps.
  launch,      ///< From submission until the steps start. See Span::bare.
  round_trip,  ///< From submission to fence, by the host's clock.
};

/// Powers of two. The scaling check also runs twice the chosen size.
struct SizeRange {
  std::uint32_t min = 1;
  std::uint32_t max = 1;
};

/// What one round found.
struct Reading {
  double work = 0;
  double seconds = 0;                      ///< Of the sample that stands for it.
  std::map<std::string, double> observed;  ///< What the plan's observers found.
};

struct Metric {
  std::string name;
  std::string unit;
  core::Better better = core::Better::lower;
  std::function<double(const Reading&)> value;
  /// It comes from the output, so rounds do not go on for its sake.
  bool observed = false;
  bool exact = false;  ///< See core::Result.
};

/// A range that holds only floats of one width.
struct Floats {
  std::string name;
  Range range;
  std::uint32_t bits = 32;
};

struct Plan {
  Workload workload;
  Steps set_up;  ///< Run once a round, before the samples.
  Steps reset;   ///< Run before each sample, outside the timed span.
  std::function<Steps(const Trial&)> timed;
  Cache cache = Cache::warm;
  Stopwatch stopwatch = Stopwatch::device;
  bool polled = false;  ///< For a round trip. See Span::polled.
  /// On a GPU, the samples of a round, for a plan that needs more than would fit the usual time.
  std::optional<std::size_t> samples;
  /// A round's value is its fastest sample, in place of the median. For what others' traffic slows.
  bool takes_fastest = false;
  /// Rounds stop at this relative precision even if the job asks for a finer one.
  double precision_floor = 0;
  /// Without it the size is always 1, and there is no calibration and no scaling check.
  std::optional<SizeRange> sizes;
  /// Samples last this many times the usual target, for a kernel that is slow to start and end.
  double stretch = 1;
  double work_per_size = 1;  ///< Operations, bytes or whatever else the metrics count.

  /// Filled with `poison` before the sample that is verified.
  std::vector<Range> outputs;
  /// Throws `failed` for wrong output. Without it, results are not `verified`.
  std::function<void(const Trial&, Output&)> verify;
  /// By metric, what reads its value from the output, once that is verified. See observed().
  std::map<std::string, std::function<double(const Reading&, Output&)>> observers;

  /// Runs once a job, before the first round, and may change the plan.
  std::function<void(Gpu&, Plan&)> rehearse;
  bool checked = false;  ///< The rehearsal checks the timed steps' output, in place of `verify`.
  std::vector<std::string> warnings;
  std::vector<Floats> floats;  ///< What users' samples write. NaN or infinity there is a warning.

  /// For a plan that takes no samples: it does a whole round, and fills Reading::observed.
  std::function<Reading(Gpu&)> probe;
  std::vector<Metric> found_metrics;  ///< Those that only the rehearsal could tell.
};

/// Work a second.
inline Metric rate(std::string name, std::string unit) {
  return {std::move(name), std::move(unit), core::Better::higher,
          [](const Reading& reading) { return reading.work / reading.seconds; }};
}

/// Seconds for one unit of work.
inline Metric duration(std::string name) {
  return {std::move(name), "s", core::Better::lower,
          [](const Reading& reading) { return reading.seconds / reading.work; }};
}

/// What the plan's observer of this name finds. A plan without one does not report the metric.
inline Metric observed(const std::string& name, std::string unit, bool exact = false) {
  return {.name = name,
          .unit = std::move(unit),
          .value = [name](const Reading& reading) { return reading.observed.at(name); },
          .observed = true,
          .exact = exact};
}

using Compile = std::function<Spirv(const Shader&)>;

/// One case of a job, before a device is known.
struct Task {
  std::string benchmark;
  core::Params params;
  int definition = 0;
  std::vector<Metric> metrics;
  /// Throws `unsupported`, with what the device lacks.
  std::function<Plan(const DeviceInfo&, const Compile&)> plan;
  bool own = false;  ///< It comes from a user, so see measure/scrutiny.hpp.
};

}  // namespace vkdyno::engine
