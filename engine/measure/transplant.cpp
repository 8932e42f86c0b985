#include "engine/measure/transplant.hpp"

#include <algorithm>

#include "engine/measure/work_hash.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

/// The default size of an input follows from how far the code reads, so its numbers' layout may
/// stand in for its size.
enum class InputsBy { size, layout };

/// What two bindings must share for one to stand in for the other.
std::string outline_of(const Binding& binding, const TimedPlan& plan, InputsBy inputs_by) {
  std::string outline;
  wire::put(outline, std::tuple(binding.set, binding.binding, binding.type, binding.texel_formats));
  for (const Range& range : binding.elements) {
    const auto input = std::ranges::find_if(
        plan.checks.generated, [&](const WrittenRange& one) { return one.range.overlaps(range); });
    if (inputs_by == InputsBy::layout && input != plan.checks.generated.end()) {
      wire::put(outline, std::tuple(input->range.offset, input->fields[0].type));
    } else {
      wire::put(outline, range.size);
    }
  }
  for (const Level& level : binding.images) wire::put(outline, plan.workload.images[level.image]);
  wire::put(outline, binding.samplers.size());
  return outline;
}

bool is_written(const Binding& binding, const TimedPlan& plan) {
  return std::ranges::any_of(plan.checks.written, [&](const WrittenRange& written) {
    return std::ranges::any_of(binding.elements,
                               [&](const Range& bound) { return bound.overlaps(written.range); });
  });
}

bool fits(const Dispatch& one, const Dispatch& other) {
  return one.program == other.program && one.indirect.has_value() == other.indirect.has_value() &&
         std::ranges::equal(one.addresses, other.addresses, {}, &Address::at, &Address::at);
}

}  // namespace

bool have_same_code(const TimedPlan& one, const TimedPlan& other) {
  return hash_of_code(one.workload.programs) == hash_of_code(other.workload.programs) &&
         std::ranges::equal(dispatches_in(one.timed({})), dispatches_in(other.timed({})), {},
                            &Dispatch::groups, &Dispatch::groups);
}

bool have_same_push_constants(const TimedPlan& one, const TimedPlan& other) {
  return std::ranges::equal(dispatches_in(one.timed({})), dispatches_in(other.timed({})), {},
                            &Dispatch::push, &Dispatch::push);
}

std::vector<TimedPlan> transplant(const TimedPlan& code, const TimedPlan& data) {
  const std::vector<Dispatch> own = dispatches_in(code.timed({}));
  const std::vector<Dispatch> given = dispatches_in(data.timed({}));
  // Other commands name the buffers of their own plan.
  if (own.size() != code.timed({}).size() || given.size() != data.timed({}).size() ||
      code.workload.programs.size() != data.workload.programs.size() ||
      !std::ranges::equal(own, given, fits)) {
    return {};
  }
  TimedPlan made = data;
  made.workload.programs = code.workload.programs;
  for (std::size_t i = 0; i < made.workload.programs.size(); ++i) {
    const std::vector<Binding>& offered = data.workload.programs[i].bindings;
    for (Binding& binding : made.workload.programs[i].bindings) {
      const auto like = std::ranges::find_if(offered, [&](const Binding& one) {
        return std::ranges::any_of(std::array{InputsBy::size, InputsBy::layout}, [&](InputsBy by) {
          return outline_of(one, data, by) == outline_of(binding, code, by);
        });
      });
      if (like == offered.end() || (is_written(*like, data) && !is_written(binding, code))) {
        return {};
      }
      binding = *like;
    }
  }
  std::vector<TimedPlan> plans;
  const auto add_with_push_of = [&](const std::vector<Dispatch>& source) {
    GpuCommands commands;
    for (std::size_t i = 0; i < own.size(); ++i) {
      commands.emplace_back(Dispatch{own[i].program, own[i].groups, source[i].push,
                                     given[i].addresses, given[i].indirect});
    }
    plans.emplace_back(made).timed = [commands](const Trial&) { return commands; };
  };
  add_with_push_of(own);
  const auto push_size = [](const Dispatch& dispatch) { return dispatch.push.size(); };
  if (std::ranges::equal(own, given, {}, push_size, push_size) &&
      !have_same_push_constants(code, data)) {
    add_with_push_of(given);
  }
  return plans;
}

}  // namespace vkdyno::engine
