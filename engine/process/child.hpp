#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/os/subprocess.hpp"
#include "engine/engine.hpp"

namespace vkdyno::engine {

/// Unwinds a job after a stop request. It is no std::exception, so that no handler mistakes it for
/// a benchmark's failure.
struct Stopped {};

/// How to start a command so that it finds the setup's driver, and none of our own variables.
core::Spawn spawn_with_driver(const Setup& setup, std::vector<std::string> command);

/// A supervised process that answers requests (see channel.hpp). It inherits no descriptor and no
/// VKDYNO_ variable, and dies with the thread that started it.
class Child {
 public:
  /// `role` names it in messages, as in "runner". Throws `unavailable` when it cannot be started.
  Child(const std::filesystem::path& program, std::string role, const Setup& setup,
        std::stop_token stop);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// These throw `failed` when the child dies or misses the deadline, and receive() also throws
  /// the error that the child answers with. `extra_time` moves the deadline.
  void send(std::string_view request);
  std::string receive(core::Seconds extra_time = {});

  /// Starts its end without waiting for it, which the destructor does.
  void kill();
  void stop_on(std::stop_token stop) { stop_ = std::move(stop); }

 private:
  struct Process;

  void await(short events);
  void drain_output();
  bool wait_for_exit();
  [[noreturn]] void report_death();

  std::string role_;
  core::Seconds patience_;
  std::stop_token stop_;
  std::unique_ptr<Process> process_;
  std::chrono::steady_clock::time_point waiting_since_;
  std::string last_output_;
};

}  // namespace vkdyno::engine
