#include "engine/kernel/tasks.hpp"

#include <algorithm>
#include <format>

#include "core/kernel_cases.hpp"
#include "core/text.hpp"
#include "engine/kernel/assembly.hpp"

namespace vkdyno::engine {
namespace {

Metric rate_of(const std::string& unit, const core::Amount& amount, const core::Params& params) {
  std::string name = core::lower_case(unit) + "_rate";
  if (unit == "FLOP") name = "throughput";
  if (unit == "B") name = "bandwidth";
  return {name, unit + "/s", core::Better::higher, [&amount, params](const Reading& reading) {
            return static_cast<double>(Scope(params).number(amount)) / reading.seconds;
          }};
}

std::vector<Stage> stages_of(Context& context, const std::string& benchmark,
                             const Compile& compile) {
  const core::Kernel& kernel = context.kernel;
  std::vector<Stage> stages;
  for (core::KernelStep& step : kernel.all_steps()) {
    if (!kernel.each.empty()) step.shader = kernel.each.at(benchmark);
    stages.push_back(compile_stage(context, std::move(step), compile));
  }
  // The shaders of a folder share one description, and none need use all of it.
  if (!kernel.each.empty()) return stages;
  for (const Stage& stage : stages) context.spec.require_known(stage.step.spec);
  return stages;
}

/// A misspelt name would otherwise measure the defaults under another label.
void require_all_used(const Context& context) {
  const auto steps = context.kernel.all_steps();
  for (const core::KernelStep& step : steps) {
    context.push.require_known(step.push);
    context.descriptors.require_known(step.bind);
  }
  context.buffers.require_known(context.kernel.buffers);
  context.uniforms.require_known(context.kernel.uniforms);
  for (const auto& param : context.scope.params()) {
    const std::string& name = param.first;
    const auto takes_macro = [&](const auto& step) { return is_macro(context, step, name); };
    const auto mentions = [&](const auto& file) {
      return file.second.find(name) != std::string::npos;
    };
    if (context.scope.was_used(name) || (std::ranges::any_of(steps, takes_macro) &&
                                         std::ranges::any_of(context.work.files, mentions))) {
      continue;
    }
    refuse_kernel(std::format(
        "nothing uses the parameter {}: no formula names it, and only one in capitals is a macro",
        core::in_quotes(name)));
  }
}

Plan bare_plan(std::vector<Stage> stages) {
  Plan plan;
  Steps steps;
  for (Stage& stage : stages) {
    steps.emplace_back(Dispatch{static_cast<std::uint32_t>(steps.size())});
    plan.workload.programs.push_back(std::move(stage.program));
  }
  plan.timed = [steps](const Trial&) { return steps; };
  return plan;
}

Plan full_plan(const std::shared_ptr<Context>& context, std::vector<Stage> stages,
               const DeviceInfo& info, const DataBudget& budget) {
  const core::Kernel& kernel = context->kernel;
  for (const auto& [unit, amount] : kernel.work) {
    if (!(context->scope.number(amount) > 0))
      refuse_kernel("the work in " + unit + " must be above 0");
  }
  const auto assembly = std::make_shared<Assembly>(*context, std::move(stages), info, budget);
  Plan plan{.cache = kernel.cold_cache ? Cache::cold : Cache::warm};
  assembly->fill(*context, info, plan);
  if (kernel.each.empty()) require_all_used(*context);
  plan.rehearse = [assembly, context](Gpu& gpu, Plan& self) {
    assembly->rehearse(*context, gpu, self);
  };
  return plan;
}

}  // namespace

KernelTasks::KernelTasks(core::Mode mode)
    : mode_(mode), data_budget_(std::make_shared<std::uint64_t>(max_job_data)) {}

std::vector<Task> KernelTasks::of(const core::Work& work) const {
  std::vector<Task> tasks;
  for (const core::Case& one : core::kernel_cases(work)) {
    Task& task = tasks.emplace_back(Task{one.benchmark, one.params, 0, {duration("time")}});
    for (const auto& [unit, amount] : work.kernel->work) {
      task.metrics.push_back(rate_of(unit, amount, one.params));
    }
    task.plan = [*this, &work, one](const DeviceInfo& info, const Compile& compile) {
      const auto context =
          std::make_shared<Context>(Context{work, *work.kernel, Scope(one.params)});
      auto stages = stages_of(*context, one.benchmark, compile);
      return mode_ == core::Mode::compile
                 ? bare_plan(std::move(stages))
                 : full_plan(context, std::move(stages), info, data_budget_);
    };
  }
  return tasks;
}

}  // namespace vkdyno::engine
