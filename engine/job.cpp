#include "engine/job.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <memory>
#include <thread>

#include "core/error.hpp"
#include "core/file_lock.hpp"
#include "core/version.hpp"
#include "engine/compiler/compiler.hpp"
#include "engine/measure/rounds.hpp"
#include "engine/runner/runner.hpp"
#include "engine/tasks.hpp"

namespace vkdyno::engine {
namespace {

std::filesystem::path lock_file(const Setup& setup, std::string key) {
  std::ranges::replace_if(key, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::error_code reported_when_opened;
  std::filesystem::create_directories(setup.locks, reported_when_opened);
  return setup.locks / std::format("vkdyno-{}.lock", key);
}

/// Hands out one fresh runner after another. Starting and ending them is most of a short job's
/// time, so on a GPU the next loads its drivers while this one measures. It opens the device only
/// when its turn comes, and the last one is gone before it measures.
class Runners {
 public:
  Runners(const Setup& setup, const core::Device& device, const std::stop_token& stop)
      : setup_(setup), device_(device), stop_(stop) {}
  Runners(const Runners&) = delete;
  Runners& operator=(const Runners&) = delete;
  ~Runners() {
    if (current_) current_->dismiss();
  }

  Gpu& fresh() {
    const auto last = std::exchange(current_, next_ ? std::move(next_) : start());
    if (last) last->dismiss();
    current_->open(device_);
    if (!current_->info().is_cpu()) next_ = start();
    return *current_;
  }

 private:
  std::unique_ptr<Runner> start() { return std::make_unique<Runner>(setup_, stop_); }

  const Setup& setup_;
  const core::Device& device_;
  const std::stop_token& stop_;
  std::unique_ptr<Runner> current_;
  std::unique_ptr<Runner> next_;
};

/// False after a stop request.
bool wait_for(const core::FileLock& lock, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (lock.try_lock()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

}  // namespace

core::Outcome run_tasks(const Setup& setup, const core::Device& device, std::span<const Task> tasks,
                        const core::JobSpec& spec, const core::Sizes& sizes,
                        const std::stop_token& stop, const ProgressSink& on_progress) {
  core::Outcome outcome;
  try {
    const core::FileLock lock(lock_file(setup, device.key));
    if (!lock.try_lock() && on_progress) {
      on_progress({.total = static_cast<int>(tasks.size()),
                   .current = "waiting for another job on this device"});
    }
    if (wait_for(lock, stop)) {
      Runners runners(setup, device, stop);
      Compiler compiler(setup, stop);
      const Rig rig{[&]() -> Gpu& { return runners.fresh(); },
                    [&](const Shader& shader) { return compiler.compile(shader); }};
      outcome = run_rounds(rig, tasks, spec, sizes, on_progress);
    }
  } catch (const core::Error& error) {
    outcome.error = error.what();
  }
  if (!outcome.device) outcome.device = device;
  outcome.vkdyno_version = core::version();
  return outcome;
}

core::Outcome run_job(const Setup& setup, const core::Device& device, const core::JobSpec& spec,
                      const core::Sizes& sizes, const std::stop_token& stop,
                      const ProgressSink& on_progress) {
  return run_tasks(setup, device, tasks_of(spec.benchmarks, spec.mode), spec, sizes, stop,
                   on_progress);
}

}  // namespace vkdyno::engine
