#include <algorithm>
#include <numeric>

#include "engine/benchmarks/benchmark.hpp"

namespace vkdyno::engine {
namespace {

std::uint32_t reduce(const std::string& op, const std::vector<std::uint32_t>& values) {
  const auto as_signed = [](std::uint32_t value) { return static_cast<std::int32_t>(value); };
  if (op == "min") return std::ranges::min(values, {}, as_signed);
  if (op == "max") return std::ranges::max(values, {}, as_signed);
  return std::reduce(values.begin(), values.end());
}

void plan_reduce(Builder& builder, const Arguments& arguments) {
  const std::string& op = arguments.text("op");
  const auto group_size = static_cast<std::uint32_t>(arguments.number("workgroup_size"));
  builder.require("subgroupArithmetic");
  builder.require_workgroup_size(group_size);
  const DeviceInfo& device = builder.device();
  const std::uint32_t groups = device.compute_units * (device.is_cpu() ? 1024 : 4096) / group_size;

  const Range digests = builder.output(sizeof(std::uint32_t) * groups * group_size);
  const auto program =
      builder.program("workgroup/reduce.comp", {digests},
                      {{"OP_" + op, "1"}, {"GROUP_SIZE", std::to_string(group_size)}});

  Plan& plan = builder.plan;
  plan.sizes = {4, 4096};
  plan.work_per_size = static_cast<double>(groups) * group_size;
  plan.timed = [=](const Trial& trial) {
    return Steps{Dispatch{program, {groups, 1, 1}, push(trial.size)}};
  };
  plan.verify = [=](const Trial& trial, Output& output) {
    output.expect_words(digests, 4, [&](std::uint32_t invocation) {
      std::vector<std::uint32_t> states(group_size);
      std::uint32_t index = invocation / group_size * group_size;
      for (std::uint32_t& state : states) state = random_word(index++);
      std::uint32_t digest = 0;
      for (std::uint32_t i = 0; i < trial.size; ++i) {
        for (std::uint32_t& state : states) state = state * 0x2C9277B5U + 1;
        digest = digest * 31 + reduce(op, states);
      }
      return digest;
    });
  };
}

}  // namespace

void add_workgroup_reduce(Benchmarks& all) {
  all.push_back({
      .name = "workgroup/reduce",
      .summary = "Reductions over a workgroup, counted as one operation for each element.",
      .params = {choice("op", "How elements are combined.", {"add", "min", "max"}),
                 choice("type", "The elements' type.", {"i32"}),
                 power_of_two("workgroup_size", "Invocations in a workgroup.", 32, 1024, 256)},
      .metrics = {{rate("throughput", "OP/s")}},
      .suites = {{"quick", {}}},
      .plan = plan_reduce,
  });
}

}  // namespace vkdyno::engine
