#include "engine/measure/sanity.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "engine/spirv/check.hpp"

namespace vkdyno::engine {
namespace {

/// NaN and the infinities are the floats whose exponent is all ones.
bool all_finite(const std::vector<std::uint32_t>& words, std::uint32_t bits) {
  const auto has = [](std::uint32_t word, std::uint32_t mask) { return (word & mask) == mask; };
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint32_t word = words[i];
    if (bits == 16 && (has(word, 0x7C00) || has(word, 0x7C000000))) return false;
    if (bits == 32 && has(word, 0x7F800000)) return false;
    if (bits == 64 && i % 2 == 1 && has(word, 0x7FF00000)) return false;
  }
  return true;
}

}  // namespace

std::vector<std::uint32_t> timed_programs(const TimedPlan& plan) {
  std::vector<std::uint32_t> programs;
  for (const Dispatch& step : dispatches_in(plan.timed({}))) programs.push_back(step.program);
  return programs;
}

std::string no_output_warning(const std::string& shader) {
  return shader + " has no observable output, so a driver may remove all its work";
}

void check_code(const DeviceInfo& info, TimedPlan& plan) {
  GpuCommands all = plan.timed({});
  all.insert(all.end(), plan.set_up.begin(), plan.set_up.end());
  require_runnable(info, plan.workload, all);
  const auto timed = timed_programs(plan);
  for (const std::uint32_t index : std::set(timed.begin(), timed.end())) {
    const Program& program = plan.workload.programs.at(index);
    if (!reflect(program).has_output())
      plan.remarks.warnings.push_back(no_output_warning(program.name));
  }
}

void check_floats(Output& output, TimedPlan& plan) {
  // Drift shows all over a buffer, so its two ends stand for the rest.
  constexpr std::uint64_t window = 1U << 18U;
  for (const auto& [name, range, stride, fields, normalized] : plan.checks.written) {
    if (fields.empty() || !is_float(fields[0].type)) continue;
    const auto is_like_first = [&](const NumberField& field) {
      return field.type == fields[0].type;
    };
    if (!std::ranges::all_of(fields, is_like_first)) continue;
    const std::uint32_t bits = 8 * size_of(fields[0].type);
    const std::uint64_t size = std::min(range.size, window) / 4 * 4;
    const auto finite_at = [&](std::uint64_t offset) {
      return all_finite(output.words({range.buffer, range.offset + offset, size}), bits);
    };
    if (finite_at(0) && finite_at((range.size - size) / 8 * 8)) continue;
    plan.remarks.warnings.push_back(std::format(
        "buffer {} ends up holding NaN or infinity, which devices may handle at another speed",
        name));
  }
}

void check_overhead(const DeviceInfo& info, double run_ns, double empty_ns, TimedPlan& plan) {
  const double overhead_ns = empty_ns * static_cast<double>(timed_programs(plan).size());
  if (run_ns >= (info.is_cpu() ? 5 : 1.1) * overhead_ns) return;
  if (info.is_cpu()) plan.sampling.precision_floor = 0.05;
  plan.remarks.warnings.emplace_back(
      "it takes little longer than an empty dispatch, so the figure is largely overhead");
}

}  // namespace vkdyno::engine
