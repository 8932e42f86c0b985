#include "engine/measure/instruments.hpp"

#include "engine/sources/builtin/builder.hpp"

namespace vkdyno::engine {
namespace {

/// It reads, since written lines would be written back during the timed span.
TimedPlan plan_flusher(Builder builder) {
  const DeviceInfo& info = builder.device();
  const std::uint64_t bytes = builder.fitting_buffer(info.is_cpu() ? 64 * mebi : 256 * mebi, 16);
  // A CPU loads a whole line for one vector of it. A GPU may load just that sector.
  const std::uint32_t stride = info.is_cpu() ? 4 : 1;
  constexpr std::uint64_t vectors_per_group = std::uint64_t{128} * 16;
  const auto groups = static_cast<std::uint32_t>(bytes / 16 / stride / vectors_per_group);
  const auto program =
      builder.program("flush.comp", {builder.random_buffer(bytes), builder.buffer(4)});
  builder.plan.timed = [=](const Trial&) {
    return GpuCommands{Dispatch{program, {groups, 1, 1}, bytes_of(stride)}};
  };
  return std::move(builder.plan);
}

Bytes push_for(std::uint32_t chains) {
  return bytes_of(0.61F) + bytes_of(chains);
}

}  // namespace

Instruments::Instruments(const DeviceInfo& info, const Compile& compile)
    : flusher(plan_flusher({info, compile})) {
  Builder builder(info, compile);
  load_groups = 8 * info.compute_units;
  const auto chain =
      builder.program("reference.comp", {builder.buffer(std::uint64_t{4} * load_groups)});
  empty = {builder.program("empty.comp", {})};
  reference = {chain, {1, 1, 1}, push_for(1)};
  probes = std::move(builder.plan.workload);
}

Dispatch Instruments::load(std::uint32_t chains) const {
  return {reference.program, {load_groups, 1, 1}, push_for(chains)};
}

}  // namespace vkdyno::engine
