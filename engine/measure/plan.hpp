// What the round loop is told of one case. A plan holds no timing loop, and comes alike from a
// built-in benchmark or from anywhere else. A timed plan says what to run on the device and how to
// check it; a compile plan does a round by itself.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <variant>

#include "core/model/result.hpp"
#include "engine/compiler/shader.hpp"
#include "engine/gpu/gpu.hpp"
#include "engine/measure/metric.hpp"
#include "engine/measure/output.hpp"
#include "engine/safety/counting.hpp"

namespace vkdyno::engine {

/// One run of the timed commands.
struct Trial {
  std::uint32_t size = 1;  ///< The work is in proportion to this.
  std::uint64_t done = 0;  ///< The sum of the sizes that have run since set-up.
};

/// A cold sample follows a flush of the device's caches, and a warm one follows its like.
enum class Cache { warm, cold };

/// What a sample times. With all but the first, each sample is a submission of its own.
enum class Stopwatch {
  device,             ///< The commands, by the device's timestamps.
  launch,             ///< From submission until the commands start. See Span::bare.
  round_trip,         ///< From submission to fence, by the host's clock.
  polled_round_trip,  ///< The same, while the host polls the fence.
};

struct SamplingOptions {
  Cache cache = Cache::warm;
  Stopwatch stopwatch = Stopwatch::device;
  /// On a GPU, the samples of a round, for a plan that needs more than would fit the usual time.
  std::optional<std::size_t> samples;
  /// A round's value is its fastest sample and not the median, since others' traffic slows it.
  bool takes_fastest = false;
  /// For a case that is noisy by nature: rounds stop at this relative precision even if the job
  /// asks for a finer one, and a comparison takes no smaller change for real.
  double precision_floor = 0;
  bool narrow_barriers = false;  ///< See Span.
};

/// Powers of two. The scaling check also runs twice the chosen size.
struct SizeRange {
  std::uint32_t min = 1;
  std::uint32_t max = 1;
};

/// How the work of a sample can be made to grow.
struct Scaling {
  /// Without it the size is always 1, and there is no scaling check.
  std::optional<SizeRange> sizes;
  /// Samples last this many times the usual target, for a kernel that is slow to start and end.
  double target_factor = 1;
  double work_per_size = 1;  ///< Operations, bytes or whatever else the metrics count.
};

struct Checks {
  /// Run after a sample and before its output is read. It copies written images into buffers.
  GpuCommands read_back;
  /// Filled with `poison` before the sample that is verified.
  std::vector<Range> outputs;
  /// Throws `failed` for wrong output. Without it, results are not `verified`.
  std::function<void(const Trial&, Output&)> verify;
  bool verified_in_rehearsal = false;  ///< The rehearsal checks the output, in place of `verify`.
  bool is_spot_check = false;          ///< `verify` looks at less than half of some output.
  bool only_at_first = false;          ///< After the first round, nothing reads the output.
  /// By metric, what reads its value from the output, once that is verified. See observed().
  std::map<std::string, std::function<double(const RoundData&, Output&)>> observers;
  /// All that a user's timed commands may write. NaN or infinity there is a warning.
  std::vector<WrittenRange> written;
  /// Inputs with default or random contents, in whose place any other numbers would do.
  std::vector<WrittenRange> generated;
  /// Written buffers that only pass values between steps. They are not compared.
  std::set<std::uint32_t> scratch;
  Counting counting;
  std::uint64_t counted_unit = 0;  ///< See Findings::unit.
  /// Buffers whose first contents no shader reads, and no check after the first round.
  std::set<std::uint32_t> unread;
  /// The turns that the loops of a like kernel needed, and after the rehearsal, those of this one.
  std::uint32_t loop_limit = 0;
};

/// What planning and rehearsing found out, for the case's results.
struct Remarks {
  std::vector<std::string> warnings;
  std::vector<core::BufferUse> buffers;
  std::int64_t calls = 0;    ///< See core::ResultDetails.
  std::string shader_table;  ///< For the case's first result only. See core::ResultDetails.
  std::string disassembly;   ///< Likewise.
  /// Added to the task's definition, where the benchmark has changed for this device alone.
  int revision = 0;
  std::vector<Metric> added_metrics;
  std::vector<std::string> withdrawn_metrics;  ///< The task's that would not be true.
};

struct TimedPlan {
  Workload workload;
  GpuCommands set_up;  ///< Run once a round, before the samples.
  GpuCommands reset;   ///< Run before each run of the timed commands, outside the timed span.
  std::function<GpuCommands(const Trial&)> timed;
  SamplingOptions sampling;
  Scaling scaling;
  Checks checks;
  /// Runs once a job, before the first round, and may change the plan.
  std::function<void(Gpu&, TimedPlan&)> rehearse;
  Remarks remarks;
};

struct CompilePlan {
  std::vector<Program> programs;  ///< They identify the code in the results.
  /// Runs once a job, before the first round, and adds the metrics that only the device can tell.
  std::function<void(Gpu&, Remarks&)> rehearse;
  /// Does a whole round, and fills RoundData::observed.
  std::function<RoundData(Gpu&)> run_round;
  Remarks remarks;
};

using Plan = std::variant<TimedPlan, CompilePlan>;

/// The version of the method by which users' own work is timed. Raise it when old values can no
/// longer be compared with new ones.
inline constexpr int users_definition = 2;

/// One case of a job, before a device is known.
struct Task {
  std::string benchmark;
  core::Params params;
  int definition = 0;
  std::vector<Metric> metrics;
  /// Throws `unsupported`, with what the device lacks.
  std::function<Plan(const DeviceInfo&, const Compile&)> plan;
  bool own = false;  ///< It comes from a user, so engine/measure/sanity.hpp applies.
};

}  // namespace vkdyno::engine
