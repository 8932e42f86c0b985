// The loop of one device, and what the loops of one machine share.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "core/error.hpp"
#include "core/function_ref.hpp"
#include "server/worker.hpp"

namespace vkdyno::server {

/// Logs failures, but not the same one again and again.
class Troubles {
 public:
  /// Returns whether `action` went well. An error that `is_fatal` is thrown on.
  bool attempt(std::string_view what, core::FunctionRef<void()> action,
               const std::function<bool(const core::Error&)>& is_fatal = {});

  const std::string& last() const { return last_; }

 private:
  std::string last_;
  std::chrono::steady_clock::time_point quiet_until_;
};

/// One worker process, from its start to its end.
class Shift {
 public:
  Shift(Queue& its_queue, const WorkerOptions& its_options);

  /// Takes no more jobs, and stops those that run.
  void halt();
  std::stop_token halted() const { return halted_.get_token(); }
  std::stop_token closed() const { return closed_.get_token(); }

  /// False when the job must be handed back, since the shift takes no more.
  bool begin_job();
  void end_job();

  /// True once the options say to end, and no job runs.
  bool is_over();

  void set_id(const core::Device& device);
  core::Slot slot(const core::Device& device);

  Queue& queue;
  const WorkerOptions& options;
  const std::string worker;
  std::atomic<core::Seconds> heartbeat{core::Seconds(1)};

 private:
  std::stop_source halted_;
  std::stop_source closed_;
  std::mutex mutex_;
  int running_ = 0;
  std::chrono::steady_clock::time_point idle_since_ = std::chrono::steady_clock::now();
  std::map<std::string, std::int64_t> ids_;
};

/// Runs the device's jobs until the shift takes no more.
void work_on_device(Shift& shift, const core::Device& device);

}  // namespace vkdyno::server
