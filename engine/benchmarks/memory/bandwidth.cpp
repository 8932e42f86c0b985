#include <algorithm>
#include <bit>

#include "engine/benchmarks/benchmark.hpp"

namespace vkdyno::engine {
namespace {

constexpr std::uint32_t loads = 8;
constexpr std::uint32_t words_per_load = 4;

void plan_read(Builder& builder, const Arguments& arguments) {
  builder.require("subgroupArithmetic");
  const DeviceInfo& device = builder.device();
  const bool sized = arguments.has("bytes");
  const std::uint64_t bytes =
      sized ? arguments.number("bytes")
            : builder.fitting_buffer(device.is_cpu() ? 64 * mebi : 2 * gibi, 4);
  const std::uint32_t group_size = std::bit_floor(std::min(256U, device.max_workgroup_size));
  const std::uint32_t words_per_group = group_size * loads * words_per_load;
  const std::uint64_t groups = bytes / sizeof(std::uint32_t) / words_per_group;

  const Range data = builder.random_buffer(bytes);
  const Range sums = builder.output(sizeof(std::uint32_t) * groups);
  const auto program = builder.program(
      "memory/bandwidth.comp", {data, sums},
      {{"GROUP_SIZE", std::to_string(group_size)}, {"LOADS", std::to_string(loads)}});

  Plan& plan = builder.plan;
  plan.cache = sized ? Cache::warm : Cache::cold;
  plan.sizes = {1, 16'384};
  plan.work_per_size = static_cast<double>(bytes);
  plan.timed = [=](const Trial& trial) {
    return Steps{Dispatch{program, grid(groups, trial.size)}};
  };
  plan.verify = [=](const Trial& trial, Output& output) {
    output.expect_words(sums, 16, [&](std::uint32_t group) {
      std::uint32_t sum = 0;
      for (std::uint32_t i = 0; i < words_per_group; ++i) {
        sum += random_word(group * words_per_group + i);
      }
      return poison + sum * trial.size;
    });
  };
}

}  // namespace

void add_memory_bandwidth(Benchmarks& all) {
  all.push_back({
      .name = "memory/bandwidth",
      .summary = "Coalesced 16-byte loads of random data from device memory.",
      .params = {choice("access", "What is done to the memory.", {"read"}),
                 power_of_two("bytes",
                              "A working set that is read over and over, with warm caches. Without "
                              "it, up to 2 GiB are read with cold caches.",
                              mebi, 2 * gibi, std::nullopt)},
      .metrics = {{rate("bandwidth", "B/s")}},
      .suites = {{"quick", {}}},
      .plan = plan_read,
  });
}

}  // namespace vkdyno::engine
