// Watchdogs, clocks and drivers that differ from those of the GPUs that the tests can reach.
#include <cstring>
#include <random>

#include "core/os/environment.hpp"
#include "engine/compiler/compiler.hpp"
#include "engine/device_lock.hpp"
#include "engine/drivers.hpp"
#include "engine/measure/clock_guard.hpp"
#include "engine/safety/loop_limits.hpp"
#include "engine/sources/builtin/builder.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/waiting.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

/// Runs nothing, and takes the time that `ns_of` gives each command.
class ModelGpu final : public Gpu {
 public:
  const DeviceInfo& info() const override { return device; }
  WorkloadId load(const Workload&) override { return 0; }
  void unload(WorkloadId) override {}
  Build build(const BuildRequest&) override { return {}; }
  Bytes read(WorkloadId, const std::vector<Range>&) override { return contents(); }

  Timing submit(const Batch& batch) override {
    Timing timing;
    double ns = 0;
    for (const Span& span : batch) {
      if (span.timed) timing.ticks.push_back(static_cast<std::uint64_t>(ns));
      for (const GpuCommand& step : span.steps) ns += ns_of(step);
      if (span.timed) timing.ticks.push_back(static_cast<std::uint64_t>(ns));
    }
    timing.host = core::Seconds(ns * 1e-9);
    longest_s = std::max(longest_s, timing.host.count());
    total_s += timing.host.count();
    return timing;
  }

  DeviceInfo device{.device = {.type = core::DeviceType::discrete, .memory_bytes = gibi},
                    .features = {"shaderSubgroupClock"},
                    .compute_units = 8,
                    .max_buffer_bytes = gibi,
                    .max_workgroup_size = 256,
                    .timestamp_bits = 64,
                    .timestamp_period_ns = 1,
                    .watchdog = core::Seconds(0.5)};
  std::function<double(const GpuCommand&)> ns_of;
  std::function<Bytes()> contents = [] { return Bytes(); };
  double longest_s = 0;
  double total_s = 0;
};

const Compile no_code = [](const Shader&) { return Spirv(); };

struct Modelled {
  ModelGpu gpu;
  Instruments instruments{gpu.device, no_code};
  Sampler sampler{gpu, instruments};
};

TEST_CASE_FIXTURE(Modelled, "resets and cache flushes count towards the length of a submission") {
  gpu.ns_of = [](const GpuCommand& step) {
    const auto* dispatch = std::get_if<Dispatch>(&step);
    return dispatch == nullptr || dispatch->groups[0] > 100 ? 20e6 : 5e3;
  };
  const TimedPlan plan{.reset = {Fill{}},
                       .timed = [](const Trial&) { return GpuCommands{Dispatch{}}; },
                       .sampling = {.cache = Cache::cold}};
  LoadedPlan loaded = sampler.load(plan);
  const Samples samples = sampler.sample(std::vector(3, SampleRequest{&loaded, {1, 64, 5e3}}));
  CHECK(samples.ns == std::vector(3, 5e3));
  CHECK(gpu.total_s > 3 * 64 * 0.04);
  CHECK(gpu.longest_s < 0.1);
}

TEST_CASE_FIXTURE(Modelled, "what a reset costs the next dispatch is not the kernel's time") {
  bool follows_reset = false;
  gpu.ns_of = [&](const GpuCommand& step) {
    return std::exchange(follows_reset, std::holds_alternative<Copy>(step)) ? 4e3 : 3e3;
  };
  const TimedPlan plan{.reset = {Copy{}},
                       .timed = [](const Trial&) { return GpuCommands{Dispatch{}}; }};
  LoadedPlan loaded = sampler.load(plan);
  CHECK(sampler.sample(std::vector(2, SampleRequest{&loaded, {1, 8, 3e3}})).ns ==
        std::vector(2, 3e3));
}

TEST_CASE_FIXTURE(Modelled,
                  "a run that would come near the watchdog is refused, with the way to raise it") {
  gpu.ns_of = [](const GpuCommand&) { return 1e3; };
  const TimedPlan plan{.timed = [](const Trial&) { return GpuCommands{Dispatch{}}; }};
  LoadedPlan loaded = sampler.load(plan);
  const std::vector order{SampleRequest{&loaded, {1, 1, 300e6}}};
  CHECK(contains(error_of([&] { sampler.sample(order); }).what(), "VKDYNO_WATCHDOG"));
  gpu.device.watchdog = core::Seconds(10);
  CHECK(sampler.sample(order).ns.size() == 1);
}

TEST_CASE_FIXTURE(Modelled, "rough samples wait for a dropped clock to climb, and not to settle") {
  double owed_ns = 0;
  gpu.ns_of = [&](const GpuCommand& step) {
    const bool is_load = std::get<Dispatch>(step).groups[0] > 1;
    const double ns = (is_load ? 5e6 : 30e3) * (owed_ns > 0 ? 2 : 1);
    if (is_load) owed_ns -= ns;
    return ns;
  };
  const TimedPlan plan{.timed = [](const Trial&) { return GpuCommands{Dispatch{}}; }};
  LoadedPlan loaded = sampler.load(plan);
  const SampleRequest once{&loaded};
  ClockGuard guard;
  guard.warm_up(sampler);
  const auto seconds_for = [&](ClockGuard::Accuracy accuracy) {
    owed_ns = 200e6;
    gpu.total_s = 0;
    const auto taken = guard.run(sampler, [&] { return sampler.sample({&once, 1}); }, accuracy);
    CHECK(taken.samples.ns.at(0) == 30e3);
    return gpu.total_s;
  };
  CHECK(seconds_for(ClockGuard::Accuracy::rough) < 0.25);
  CHECK(seconds_for(ClockGuard::Accuracy::full) > 0.6);
}

TEST_CASE("an endless loop is given up well before the watchdog, whatever its speed") {
  for (const double ns_a_turn : {1.0, 7.0, 300.0, 20e3}) {
    ModelGpu gpu;
    double limit = 0;
    gpu.ns_of = [&](const GpuCommand& step) {
      const auto* fill = std::get_if<Fill>(&step);
      if (fill != nullptr && fill->range.offset == offsetof(LoopWords, suspect_limit))
        limit = fill->word;
      return fill != nullptr ? 0 : ns_a_turn * limit;
    };
    gpu.contents = [] { return bytes_of(LoopWords{.cut = 1, .suspect_cut = 1}); };
    LoopLimits loops;
    loops.add(0, "k.comp", {0, 0, sizeof(LoopWords)});
    const GpuCommands steps(5, Dispatch{});
    CHECK(contains(error_of([&] { loops.suffice(gpu, 0, {}, steps); }).what(), "endless loop"));
    CHECK(gpu.longest_s < 0.2);
  }
}

struct Guarding : Modelled {
  Guarding() {
    gpu.ns_of = [this](const GpuCommand&) { return 40e3 * slowdown(); };
  }

  ClockGuard::Guarded round() {
    return guard.run(sampler, [&] {
      ++takes;
      return sampler.sample({});
    });
  }

  std::function<double()> slowdown = [] { return 1; };
  ClockGuard guard;
  int takes = 0;
};

TEST_CASE_FIXTURE(Guarding,
                  "a noisy reference is not taken for a falling clock, but a real fall is seen") {
  std::mt19937_64 random(1);
  double clock = 1;
  slowdown = [&] { return clock * std::uniform_real_distribution(1.0, 1.5)(random); };
  guard.warm_up(sampler);
  for (int i = 0; i < 200; ++i) CHECK_FALSE(round().throttling);
  CHECK(takes == 200);
  clock = 3;
  CHECK(round().throttling > 1);
}

TEST_CASE_FIXTURE(Guarding, "a reference that was slow during the warm-up is not kept for good") {
  slowdown = [] { return 2; };
  guard.warm_up(sampler);
  slowdown = [] { return 1; };
  for (int i = 0; i < 2; ++i) CHECK_FALSE(round().throttling);
  slowdown = [] { return 1.5; };
  CHECK(round().throttling.value_or(0) == doctest::Approx(0.5));
}

TEST_CASE("cycles are reported only by a shader clock that keeps up with time") {
  const auto keeps_cycles = [](double counts_a_ns, int bits) {
    ModelGpu gpu;
    double ns = 0;
    gpu.ns_of = [&](const GpuCommand& step) {
      std::uint32_t iterations = 0;
      std::memcpy(&iterations, std::get<Dispatch>(step).push.data(), sizeof iterations);
      return ns = 90.0 * iterations;
    };
    gpu.contents = [&] {
      const auto clock_at = [&](double at) {
        return static_cast<std::uint32_t>(std::fmod(900e3 + at * counts_a_ns, std::ldexp(1, bits)));
      };
      return bytes_of(clock_at(ns) - clock_at(0));
    };
    auto plan = std::get<TimedPlan>(builtin("alu/fma{mode=latency}").plan(gpu.device, no_code));
    std::exchange(plan.rehearse, {})(gpu, plan);
    CHECK(plan.remarks.withdrawn_metrics.empty() == plan.checks.observers.contains("cycles"));
    return plan.remarks.withdrawn_metrics.empty();
  };
  CHECK(keeps_cycles(1.98, 32));
  CHECK(keeps_cycles(0.345, 32));
  CHECK_FALSE(keeps_cycles(2.5, 20));
  CHECK_FALSE(keeps_cycles(0.0192, 32));
}

TEST_CASE_FIXTURE(Checking, "bandwidth is measured without subgroup arithmetic too") {
  turn_on_validation(setup);
  for (const char* selector : {"memory/bandwidth{bytes=1MiB}", "memory/image{bytes=1MiB}"}) {
    const Task task = on_device(
        builtin(selector), [](DeviceInfo& info) { info.features.erase("subgroupArithmetic"); });
    const core::Result result = run({task}).results.at(0);
    CHECK_MESSAGE(result.verified, result.reason);
  }
}

TEST_CASE_FIXTURE(Checking, "the kernels that other GPUs get give the right output") {
  turn_on_validation(setup);
  for (const Vendor vendor : {Vendor::amd, Vendor::qualcomm}) {
    for (const char* selector : {"memory/latency{bytes=64KiB}", "memory/shared_latency", "alu/fma",
                                 "branch/if", "branch/select"}) {
      const Task task = on_device(builtin(selector), [=](DeviceInfo& info) {
        info.vendor = vendor;
        info.device.type = core::DeviceType::discrete;
      });
      const core::Result result = run({task}).results.at(0);
      CHECK_MESSAGE(result.verified, result.reason);
      CHECK((result.definition > task.definition) ==
            (vendor == Vendor::qualcomm || result.benchmark.starts_with("memory/")));
    }
  }
}

TEST_CASE_FIXTURE(Checking,
                  "a driver that fails to load is named on each result that fell to the CPU") {
  const std::string broken = folder.write(
      "broken.json",
      R"({"file_format_version": "1.0.0", "ICD": {"library_path": "libmissing-gpu.so", "api_version": "1.3.0"}})");
  setup.environment["VK_DRIVER_FILES"] = broken + ':' + core::environment_value("VK_DRIVER_FILES");
  CHECK(contains(list_devices(setup).at(0).unusable.at(0), "libmissing-gpu.so"));
  CHECK(contains(run({builtin("dispatch/barrier")}).results.at(0).warnings.at(0),
                 "libmissing-gpu.so"));
  spec.device = "lavapipe";
  CHECK(run({builtin("dispatch/barrier")}).results.at(0).warnings.empty());
}

TEST_CASE_FIXTURE(Lavapipe, "a new driver folder is probed only once no job has a device") {
  setup.drivers = folder.path() / "drivers";
  std::filesystem::create_directories(setup.drivers / "new");
  std::filesystem::copy_file(core::environment_value("VK_DRIVER_FILES"),
                             setup.drivers / "new/icd.json");
  // The probe leaves this file behind as soon as it starts a runner.
  const auto trace = folder.path() / "started";
  setup.runner = folder.write("runner", std::format("#!/bin/sh\n: >{}\nexec {} \"$@\"\n",
                                                    trace.string(), setup.runner.string()));
  std::filesystem::permissions(setup.runner, std::filesystem::perms::owner_all);

  std::optional<DeviceLock> job(std::in_place, setup, "some-gpu");
  REQUIRE(job->try_lock());
  DriverWatch watch(setup);
  CHECK(watch.refresh());
  CHECK(watch.drivers() == std::vector<core::InstalledDriver>{{.name = "new"}});
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  CHECK_FALSE(watch.refresh());
  CHECK_FALSE(std::filesystem::exists(trace));
  job.reset();
  wait_until("the probe", [&] { return watch.refresh(); });
  CHECK(watch.drivers().at(0).devices == std::vector<std::string>{"lavapipe"});
}

TEST_CASE_FIXTURE(Lavapipe, "another build of the compiler does not get this one's SPIR-V") {
  const auto cached_after_compiling = [&] {
    Compiler(setup, {}).compile({.name = "k.comp", .text = "#version 450\nvoid main() {}\n"});
    return std::ranges::distance(std::filesystem::directory_iterator(setup.cache));
  };
  CHECK(cached_after_compiling() == 1);
  CHECK(cached_after_compiling() == 1);
  // The same program, which now loads one more library.
  setup.compiler =
      folder.write("compiler", std::format("#!/bin/sh\nLD_PRELOAD=libresolv.so.2 "
                                           "ASAN_OPTIONS=verify_asan_link_order=0 exec {} \"$@\"\n",
                                           setup.compiler.string()));
  std::filesystem::permissions(setup.compiler, std::filesystem::perms::owner_all);
  CHECK(cached_after_compiling() == 2);
}

}  // namespace
}  // namespace vkdyno::test
