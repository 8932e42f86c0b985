#include "tests/engine/fake_gpu.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "engine/measure/rounds.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

constexpr double empty_ns = 2000;

class FakeGpu final : public Gpu {
 public:
  explicit FakeGpu(FakeCard& card)
      : card_(card),
        info_{.device = {.name = "fake",
                         .type = core::DeviceType::discrete,
                         .driver = core::Driver{"fake"},
                         .memory_bytes = INT64_C(1) << 34},
              .compute_units = 8,
              .max_buffer_bytes = UINT32_MAX,
              .timestamp_bits = card.timestamp_bits,
              .timestamp_period_ns = card.stated_period_ns} {}

  const DeviceInfo& info() const override { return info_; }
  void unload(WorkloadId id) override { loaded_.at(id) = {}; }
  Bytes read(WorkloadId, const std::vector<Range>&) override { return {}; }
  Build build(const BuildRequest&) override { return {}; }

  WorkloadId load(const Workload& workload) override {
    loaded_.push_back(workload);
    return static_cast<WorkloadId>(loaded_.size() - 1);
  }

  Timing submit(const Batch& batch) override {
    Timing timing{.host = std::chrono::microseconds(20)};
    const auto stamp = [&] {
      timing.ticks.push_back(static_cast<std::uint64_t>(card_.now_ns) &
                             UINT64_MAX >> (64 - card_.timestamp_bits));
    };
    for (const Span& span : batch) {
      if (span.timed) stamp();
      for (const GpuCommand& step : span.steps) {
        const double ns = run(loaded_.at(span.workload), std::get<Dispatch>(step));
        card_.now_ns += ns;
        timing.host += core::Seconds(ns * 1e-9);
      }
      if (span.timed) stamp();
    }
    return timing;
  }

 private:
  double run(const Workload& workload, const Dispatch& dispatch) {
    const std::string& name = workload.programs.at(dispatch.program).name;
    const bool is_chain = name == "reference.comp";
    std::uint32_t chains = 0;
    if (is_chain) std::memcpy(&chains, dispatch.push.data() + sizeof(float), sizeof chains);
    double work_ns = 34'000.0 * chains;
    if (!name.ends_with(".comp")) std::memcpy(&work_ns, dispatch.push.data(), sizeof work_ns);

    // From 5.6 times as slow, through steady steps.
    const double slowdown = 1 + 4.6 * std::ceil(3 * card_.load_owed_ns / idle) / 3;
    double ns = empty_ns + work_ns * slowdown * card_.heat;
    if (is_chain && dispatch.groups[0] > 1) {
      card_.load_owed_ns = std::max(card_.load_owed_ns - ns, 0.0);
    }
    if (!is_chain) card_.dispatched.push_back(name);
    if (card_.on_dispatch) card_.on_dispatch(name, ns);
    return ns;
  }

  FakeCard& card_;
  DeviceInfo info_;
  std::vector<Workload> loaded_;
};

}  // namespace

Task fake_task(const std::string& name, double ns_per_size) {
  const TimedPlan plan{
      .workload = {.programs = {{.name = name}}},
      .timed =
          [=](const Trial& trial) {
            return GpuCommands{Dispatch{.push = bytes_of(ns_per_size * trial.size)}};
          },
      .scaling = {.sizes = SizeRange{1, 1 << 20}}};
  return {.benchmark = name,
          .metrics = {duration("time")},
          .plan = [=](const DeviceInfo&, const Compile&) { return TimedPlan(plan); }};
}

core::Outcome FakeCard::run(const std::vector<Task>& tasks, const core::JobSpec& spec,
                            const core::Sizes& sizes, const std::vector<Task>& head) {
  std::optional<FakeGpu> gpu;
  const auto fresh = [&]() -> Gpu& {
    ++opened;
    if (on_open) on_open(opened);
    return gpu.emplace(*this);
  };

  const Backend backend{
      .fresh_gpu = fresh, .compile = [](const Shader&) { return Spirv(); }, .cache = {cache}};
  std::vector<SideTasks> sides{{&backend, tasks}};
  if (spec.is_paired()) sides.push_back({&backend, head});
  return run_rounds(sides, spec, sizes, {});
}

}  // namespace vkdyno::test
