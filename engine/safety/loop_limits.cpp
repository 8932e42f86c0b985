#include "engine/safety/loop_limits.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include "core/base/error.hpp"

namespace vkdyno::engine {
namespace {

constexpr std::uint32_t first_limit = 64;
constexpr std::uint32_t last_limit = 1U << 31U;

/// How long the loops of one workgroup may turn in a submission before they count as endless.
double patience_for(const DeviceInfo& info, std::uint32_t program, const GpuCommands& steps) {
  // Far above what a workgroup of a real kernel takes.
  constexpr double per_dispatch_s = 3;
  const auto count = std::ranges::count_if(steps, [&](const GpuCommand& step) {
    const auto* dispatch = std::get_if<Dispatch>(&step);
    return dispatch != nullptr && dispatch->program == program;
  });
  // More than four dispatches' worth would pass the runner's deadline.
  const double seconds = per_dispatch_s * std::clamp(static_cast<double>(count), 1.0, 4.0);
  // The last try may last half as long again, on top of the rest of the submission's work.
  return info.watchdog ? std::min(seconds, info.watchdog->count() / 5) : seconds;
}

}  // namespace

void LoopLimits::add(std::uint32_t program, std::string name, Range report) {
  programs_.push_back({program, std::move(name), report, {.limit = first_limit}});
}

void LoopLimits::start_near(std::uint32_t limit, const DeviceInfo& info) {
  // So many of the slowest turns could reach a watchdog, but not a runner's deadline.
  constexpr std::uint32_t most = 1U << 14U;
  if (info.watchdog) return;
  for (Limited& one : programs_) one.words.limit = std::clamp(limit, first_limit, most);
}

std::uint32_t LoopLimits::highest() const {
  std::uint32_t limit = 0;
  for (const Limited& one : programs_) limit = std::max(limit, one.words.limit);
  return limit;
}

GpuCommands LoopLimits::setting() const {
  GpuCommands steps;
  for (const Limited& one : programs_) {
    const Range& report = one.report;
    steps.emplace_back(Fill{report, 0});
    std::uint64_t offset = 0;
    for (const std::uint32_t word : {one.words.limit, one.words.suspect, one.words.suspect_limit}) {
      steps.emplace_back(Fill{{report.buffer, offset, sizeof word}, word});
      offset += sizeof word;
    }
  }
  return steps;
}

bool LoopLimits::suffice(Gpu& gpu, WorkloadId id, const GpuCommands& reset,
                         const GpuCommands& steps) {
  const auto run = [&] {
    return gpu.submit({{id, reset}, {id, setting()}, {id, steps}}).host.count();
  };
  const auto report_of = [&](const Limited& one) {
    LoopWords words;
    const Bytes bytes = gpu.read(id, {one.report});
    std::memcpy(&words, bytes.data(), std::min(bytes.size(), sizeof words));
    return words;
  };
  double shortest_s = run();
  // What follows a program that was cut short has wrong input, so only the first one counts.
  for (Limited& one : programs_) {
    const LoopWords report = report_of(one);
    if (report.cut == 0 && report.trapped != 0) {
      throw core::Error(core::ErrorKind::failed,
                        one.name + " enters an endless loop: one that has no exit");
    }
    if (report.cut == 0) continue;
    const double patience_s = patience_for(gpu.info(), one.program, steps);
    std::uint32_t& limit = one.words.suspect_limit;
    one.words = {.limit = first_limit, .suspect = report.cut, .suspect_limit = one.words.limit};
    double seconds = 0;
    do {
      if (seconds > patience_s || limit == last_limit) {
        throw core::Error(core::ErrorKind::failed,
                          std::format("a loop in {} has not ended after {} turns, and a workgroup "
                                      "may take {:g} s: look for an endless loop{}",
                                      one.name, limit, patience_s, watchdog_advice(gpu.info())));
      }
      const double growth = std::clamp(1.3 * patience_s / std::max(seconds, 1e-3), 1.5, 16.0);
      limit = static_cast<std::uint32_t>(std::min<double>(limit * growth, last_limit));
      seconds = run();
      shortest_s = std::min(shortest_s, seconds);
      seconds -= shortest_s;
    } while (report_of(one).suspect_cut != 0);
    one.words = {.limit = limit};
    return false;
  }
  return true;
}

}  // namespace vkdyno::engine
