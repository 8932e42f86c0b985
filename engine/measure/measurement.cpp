#include "engine/measure/measurement.hpp"

#include "engine/measure/sanity.hpp"
#include "engine/measure/work_hash.hpp"

namespace vkdyno::engine {

void Measurement::prepare(const Compile& compile) {
  const DeviceInfo& info = session.gpu().info();
  try {
    plan = task.plan(info, compile);
    if (task.own && is_timed()) check_code(info, timed_plan());
    std::visit([&](auto& held) { adopt(held); }, plan);
  } catch (const std::exception& error) {
    record.fail("preparing its shaders", error);
  }
}

void Measurement::adopt(TimedPlan& timed) {
  record.common.shader_hash =
      task.own ? hash_of_work(timed) : hash_of_code(timed.workload.programs);
  timed.sampling.narrow_barriers = task.own;
  if (timed.sampling.precision_floor > 0) record.common.threshold = timed.sampling.precision_floor;
  for (const Metric& metric : task.metrics) {
    if (metric.observed && !timed.checks.observers.contains(metric.name)) {
      timed.remarks.withdrawn_metrics.push_back(metric.name);
    }
  }
  record.take_remarks(timed.remarks);
}

void Measurement::adopt(CompilePlan& compiled) {
  record.common.shader_hash = hash_of_code(compiled.programs);
  record.take_remarks(compiled.remarks);
}

bool Measurement::rehearse() {
  if (std::exchange(rehearsed_, true)) return true;
  Gpu& gpu = session.gpu();
  return attempt("trying it out", [&] {
    if (auto* compiled = std::get_if<CompilePlan>(&plan)) {
      if (compiled->rehearse) compiled->rehearse(gpu, compiled->remarks);
      record.take_remarks(compiled->remarks);
      return;
    }
    TimedPlan& timed = timed_plan();
    if (timed.rehearse) std::exchange(timed.rehearse, {})(gpu, timed);
    record.take_remarks(timed.remarks);
  });
}

Output Measurement::read_back(const LoadedPlan& loaded, Random& random, bool thorough) {
  const GpuCommands& commands = timed_plan().checks.read_back;
  if (!commands.empty()) session.gpu().submit({{loaded.id, commands}});
  return {session.gpu(), session.backend().compile, loaded.id, random, thorough};
}

void Measurement::verify(const LoadedPlan& loaded, Output& output) {
  Checks& checks = timed_plan().checks;
  if (!checks.verify) return;
  checks.verify(loaded.last, output);
  if (output.doubt().empty()) return;
  checks.verify = {};
  record.common.warnings.push_back("it is not verified, since " + output.doubt() +
                                   ": give it a larger update");
}

bool Measurement::attempt(std::string_view step, core::FunctionRef<void()> action) {
  // A device that cannot be opened is the job's failure, and not this case's.
  session.sampler();
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    record.fail(step, error);
    session.release();
    return false;
  }
}

}  // namespace vkdyno::engine
