#include "engine/measure/rounds.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <random>

#include "core/error.hpp"
#include "engine/measure/measurement.hpp"
#include "engine/process/child.hpp"

namespace vkdyno::engine {
namespace {

using Clock = std::chrono::steady_clock;

/// A noisy device may never reach the precision, and must not make users wait for it.
core::Seconds default_budget(std::size_t cases) {
  return core::Seconds(5 + 0.15 * static_cast<double>(cases));
}

class RoundLoop {
 public:
  RoundLoop(const Rig& rig, std::span<const Task> tasks, const core::JobSpec& spec,
            const core::Sizes& sizes, const ProgressSink& on_progress)
      : rig_(rig),
        budget_(spec.budget.value_or(default_budget(tasks.size()))),
        on_progress_(on_progress) {
    for (const Task& task : tasks) {
      const auto earlier = sizes.find(core::case_label(task.benchmark, task.params));
      measurements_.emplace_back(
          task, spec, earlier == sizes.end() ? std::nullopt : std::optional(earlier->second));
    }
    progress_.total = static_cast<int>(tasks.size());
  }

  void run() {
    prepare();
    const auto start = Clock::now();
    for (auto pending = unfinished(); !pending.empty(); pending = unfinished()) {
      run_round(std::move(pending));
      if (Clock::now() - start < budget_) continue;
      for (Measurement& measurement : measurements_) measurement.out_of_budget();
    }
    progress_.done = progress_.total;
    announce({});
  }

  core::Outcome outcome() const {
    core::Outcome outcome{.device = device_};
    for (const Measurement& measurement : measurements_) {
      if (!measurement.finished()) continue;
      std::ranges::move(measurement.results(), std::back_inserter(outcome.results));
    }
    return outcome;
  }

 private:
  /// All the host's work comes first, so that the device is not left idle between cases.
  void prepare() {
    Gpu& gpu = rig_.fresh_gpu();
    device_ = gpu.info().device;
    instruments_.emplace(gpu.info(), rig_.compile);
    for (Measurement& measurement : measurements_) {
      announce(measurement.label());
      measurement.prepare(gpu.info(), rig_.compile);
    }
    sampler_.emplace(gpu, *instruments_);
  }

  void run_round(std::vector<Measurement*> pending) {
    ++progress_.round;
    progress_.done = progress_.total - static_cast<int>(pending.size());
    std::ranges::shuffle(pending, random_);
    for (Measurement* measurement : pending) {
      announce(measurement->label());
      if (!measurement->run_round(sampler(), guard_, random_)) sampler_.reset();
      if (measurement->finished()) ++progress_.done;
    }
    sampler_.reset();
  }

  Sampler& sampler() {
    if (sampler_) return *sampler_;
    Gpu& gpu = rig_.fresh_gpu();
    if (gpu.info().device.driver != device_->driver) {
      throw core::Error(core::ErrorKind::failed, "the driver was replaced while the job ran");
    }
    return sampler_.emplace(gpu, *instruments_);
  }

  std::vector<Measurement*> unfinished() {
    std::vector<Measurement*> pending;
    for (Measurement& measurement : measurements_) {
      if (!measurement.finished()) pending.push_back(&measurement);
    }
    return pending;
  }

  void announce(std::string current) {
    progress_.current = std::move(current);
    if (on_progress_) on_progress_(progress_);
  }

  const Rig& rig_;
  core::Seconds budget_;
  const ProgressSink& on_progress_;
  std::deque<Measurement> measurements_;
  std::optional<core::Device> device_;
  std::optional<Instruments> instruments_;
  std::optional<Sampler> sampler_;
  ClockGuard guard_;
  /// Seeded anew for each job, so that what one order does to a case is not repeated in history.
  std::mt19937_64 random_{std::random_device()()};
  core::Progress progress_;
};

}  // namespace

core::Outcome run_rounds(const Rig& rig, std::span<const Task> tasks, const core::JobSpec& spec,
                         const core::Sizes& sizes, const ProgressSink& on_progress) {
  RoundLoop loop(rig, tasks, spec, sizes, on_progress);
  try {
    loop.run();
    return loop.outcome();
  } catch (const Stopped&) {
    return loop.outcome();
  } catch (const std::exception& error) {
    core::Outcome outcome = loop.outcome();
    outcome.error = error.what();
    return outcome;
  }
}

}  // namespace vkdyno::engine
