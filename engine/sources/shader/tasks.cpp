#include "engine/sources/shader/tasks.hpp"

#include <format>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/work/description_cases.hpp"
#include "engine/sources/shader/assembly.hpp"
#include "engine/sources/shader/proof_of_work.hpp"

namespace vkdyno::engine {
namespace {

/// The case's parameters, and the tuned names.
Scope scope_of(const core::Description& description, core::Params params,
               core::Params of_device = {}) {
  params.merge(core::chosen_for(description, params));
  return Scope(std::move(params), std::move(of_device));
}

/// The first formula of `where` that does not hold, or null.
const std::string* broken_condition(const core::Description& description, Scope& scope) {
  for (const std::string& formula : description.where) {
    if (scope.number(formula) == 0) return &formula;
  }
  return nullptr;
}

bool depends_on_device(const core::Amount& amount) {
  return mentions(core::format_scalar(amount), "device");
}

Metric rate_of(const std::string& unit, const core::Amount& amount, const Scope& scope) {
  return work_rate(rate_name(unit), unit,
                   [&amount, scope] { return static_cast<double>(Scope(scope).number(amount)); });
}

std::vector<Stage> stages_of(Context& context, const std::string& benchmark,
                             const Compile& compile) {
  const core::Description& description = context.description;
  std::vector<Stage> stages;
  for (core::DispatchSpec& step : description.all_steps()) {
    if (!description.each.empty()) step.shader = description.each.at(benchmark);
    stages.push_back(compile_stage(context, std::move(step), compile));
  }
  // The shaders of a folder share one description, and none need use all of it.
  if (!description.each.empty()) return stages;
  for (const Stage& stage : stages) context.spec.require_known(stage.step.spec);
  return stages;
}

/// A misspelt name would otherwise measure the defaults under another label.
void require_all_used(const Context& context) {
  const auto steps = context.description.all_steps();
  for (const core::DispatchSpec& step : steps) context.push.require_known(step.push);
  context.uniforms.require_known(context.description.uniforms);
  // Nobody typed a capture's names, and an edit of its shader may well drop an input.
  if (context.description.calls > 0) return;
  for (const core::DispatchSpec& step : steps) context.descriptors.require_known(step.bind);
  context.buffers.require_known(context.description.buffers);
  context.images.require_known(context.description.images);
  context.samplers.require_known(context.description.samplers);
}

/// Likewise for parameters. A compile-only job works out few formulas, so it goes by their text.
void require_params_used(const Context& context, core::Mode mode) {
  for (const auto& [name, value] : context.scope.params()) {
    const bool is_macro = context.macro_params.contains(name);
    if (context.scope.was_used(name) || (is_macro && context.macros.at(name)) ||
        (mode == core::Mode::compile && mentions(core::to_json(context.description), name))) {
      continue;
    }
    std::string_view cause =
        "only one in capitals is a macro, and only in GLSL; `spec` or --spec ties one to a "
        "constant";
    if (context.macros.contains(name)) cause = "`defines` sets the macro of that name instead";
    if (is_macro) cause = "neither does the GLSL";
    refuse_description(std::format("nothing uses the parameter {}: no formula names it, and {}",
                                   core::in_quotes(name), cause));
  }
}

/// Projects give all their shaders one list of macros, so one that goes unused is no error.
void check_defines(const Context& context, TimedPlan& plan) {
  std::set<std::string> unused;
  for (const core::DispatchSpec& step : context.description.all_steps()) {
    for (const auto& [name, value] : step.defines) {
      if (!context.macros.contains(name)) {
        refuse_description("SPIR-V is compiled already, and cannot take the macro " + name);
      }
      if (!context.macros.at(name)) unused.insert(name);
    }
  }
  for (const std::string& name : unused) {
    plan.remarks.warnings.push_back(
        std::format("the macro {} has no effect: no shader names it", name));
  }
}

TimedPlan bare_plan(std::vector<Stage> stages) {
  TimedPlan plan;
  GpuCommands steps;
  for (Stage& stage : stages) {
    steps.emplace_back(Dispatch{static_cast<std::uint32_t>(steps.size())});
    plan.workload.programs.push_back(std::move(stage.program));
  }
  plan.timed = [steps](const Trial&) { return steps; };
  return plan;
}

TimedPlan full_plan(const std::shared_ptr<Context>& context, std::vector<Stage> stages,
                    const DeviceInfo& info, const DataBudget& budget, core::Mode mode) {
  const core::Description& description = context->description;
  for (const auto& [unit, amount] : description.work) {
    if (!(context->scope.number(amount) > 0))
      refuse_description("the work in " + unit + " must be above 0");
  }
  const auto assembly = std::make_shared<Assembly>(*context, std::move(stages), info, budget);
  TimedPlan plan{.sampling = {.cache = description.cold_cache ? Cache::cold : Cache::warm}};
  // A setting mostly proves its work by its output.
  plan.checks.counting.inputs = mode != core::Mode::tune;
  if (description.each.empty()) require_all_used(*context);
  assembly->fill(*context, info, plan);
  plan.remarks.calls = description.calls;
  for (const auto& [unit, amount] : description.work) {
    if (depends_on_device(amount))
      plan.remarks.added_metrics.push_back(rate_of(unit, amount, context->scope));
  }
  plan.rehearse = [assembly, context](Gpu& gpu, TimedPlan& self) {
    assembly->rehearse(*context, gpu, self);
  };
  return plan;
}

}  // namespace

ShaderTasks::ShaderTasks(core::Mode mode)
    : mode_(mode),
      data_budget_(std::make_shared<std::uint64_t>(max_job_data)),
      scratch_(std::make_shared<ScratchFiles>()) {}

std::vector<Task> ShaderTasks::of(const core::Work& work) const {
  std::vector<Task> tasks;
  for (const core::Case& one : core::description_cases(work)) tasks.push_back(of(work, one));
  return tasks;
}

Task ShaderTasks::of(const core::Work& work, const core::Case& one) const {
  const core::Description& description = *work.description;
  Task task{one.benchmark, one.params, users_definition, {duration("time")}};
  for (const auto& [unit, amount] : description.work) {
    if (!depends_on_device(amount))
      task.metrics.push_back(rate_of(unit, amount, scope_of(description, one.params)));
  }
  task.plan = [*this, &work, &description, one](const DeviceInfo& info, const Compile& compile) {
    const auto context = std::make_shared<Context>(Context{
        work, description, scope_of(description, one.params, device_values(info)), scratch_});
    if (const std::string* formula = broken_condition(description, context->scope)) {
      const bool is_untuned = !description.tune.empty() && description.chosen.empty();
      throw core::Error(core::ErrorKind::unsupported,
                        std::format("`where` rules it out: {}{}", *formula,
                                    is_untuned ? ". It runs with the first values in `tune`, until "
                                                 "`vkdyno tune --write` has chosen others"
                                               : ""));
    }
    auto stages = stages_of(*context, one.benchmark, compile);
    TimedPlan plan = mode_ == core::Mode::compile
                         ? bare_plan(std::move(stages))
                         : full_plan(context, std::move(stages), info, data_budget_, mode_);
    if (description.each.empty()) {
      require_params_used(*context, mode_);
      check_defines(*context, plan);
    }
    return plan;
  };
  return task;
}

bool where_holds(const core::Description& description, const core::Params& params,
                 const DeviceInfo& info) {
  Scope scope = scope_of(description, params, device_values(info));
  return broken_condition(description, scope) == nullptr;
}

}  // namespace vkdyno::engine
