#include <algorithm>
#include <array>

#include "engine/benchmarks/benchmark.hpp"

namespace vkdyno::engine {
namespace {

constexpr float factor = 0.61F;
constexpr std::uint32_t fmas_per_iteration = 1024;

struct Point {
  double x;
  double y;
};

/// The shader's turns are a linear map, so two points tell where any other ends.
std::array<Point, 2> turned_axes(std::uint64_t turns) {
  const auto apply = [](const std::array<Point, 2>& map, Point p) {
    return Point{p.x * map[0].x + p.y * map[1].x, p.x * map[0].y + p.y * map[1].y};
  };
  constexpr double f = factor;
  std::array<Point, 2> axes{{{1, 0}, {0, 1}}};
  for (std::array<Point, 2> power{{{1, -f}, {f, 1 - f * f}}}; turns > 0; turns /= 2) {
    if (turns % 2 == 1) axes = {apply(power, axes[0]), apply(power, axes[1])};
    power = {apply(power, power[0]), apply(power, power[1])};
  }
  return axes;
}

void plan_fma(Builder& builder, const Arguments& arguments) {
  const DeviceInfo& device = builder.device();
  const bool wide = arguments.text("mode") == "throughput";
  const std::uint32_t chains = wide ? 2 : 1;
  // Four lanes run in step on any device. One alone would too often be near enough by chance.
  const std::uint32_t group_size = wide ? std::min(256U, device.max_workgroup_size) : 4;
  // A whole number of groups for each compute unit, so that none idles at the end.
  const std::uint32_t groups = wide ? 4 * device.compute_units : 1;

  const Range sums = builder.output(sizeof(float) * groups * group_size);
  const auto program = builder.program(
      "alu/fma.comp", {sums},
      {{"CHAINS", std::to_string(chains)}, {"GROUP_SIZE", std::to_string(group_size)}});

  Plan& plan = builder.plan;
  plan.sizes = {1, 4096};
  plan.work_per_size = fmas_per_iteration * (wide ? 2.0 * groups * group_size : 1);
  plan.timed = [=](const Trial& trial) {
    return Steps{Dispatch{program, {groups, 1, 1}, push(trial.size, factor)}};
  };
  plan.verify = [=](const Trial& trial, Output& output) {
    const std::uint32_t turns = trial.size * fmas_per_iteration / 2 / chains;
    const auto axes = turned_axes(turns);
    // Each operation may be off by an ulp, all in one direction. A turn moves it by about 0.5.
    const double tolerance = chains * std::min(0x1p-21 * turns, 0.01);
    output.expect_floats(sums, 64, tolerance, [&](std::uint32_t invocation) {
      double sum = 0;
      for (std::uint32_t chain = 0; chain < chains; ++chain) {
        const std::uint32_t first = 2 * (invocation * chains + chain);
        sum += random_signed(first) * (axes[0].x + axes[0].y) +
               random_signed(first + 1) * (axes[1].x + axes[1].y);
      }
      return sum;
    });
  };
}

}  // namespace

void add_alu_fma(Benchmarks& all) {
  all.push_back({
      .name = "alu/fma",
      .summary = "Fused multiply-adds, each counted as two operations.",
      .params = {choice("type", "The operands' type.", {"f32"}),
                 choice("mode", "Independent chains all over the device, or one dependent chain.",
                        {"throughput", "latency"})},
      .metrics = {{rate("throughput", "FLOP/s"), {{"mode", "throughput"}}},
                  {duration("latency"), {{"mode", "latency"}}}},
      .suites = {{"quick", {{"mode", {"throughput", "latency"}}}}},
      .plan = plan_fma,
  });
}

}  // namespace vkdyno::engine
