#pragma once

#include <chrono>
#include <future>
#include <stop_token>
#include <thread>

#include "engine/engine.hpp"
#include "server/queue.hpp"

namespace vkdyno::server {

/// Runs the queue's jobs on this machine, one at a time on each device. Destruction stops the
/// running jobs and hands them back.
class Workers {
 public:
  Workers(Queue& queue, engine::Setup setup);

  /// Waits until the queue knows this machine's devices, or that it has none.
  void wait_until_enrolled(std::chrono::seconds limit) const;

 private:
  void run(const std::stop_token& stop);
  std::vector<core::Device> enrol();

  Queue& queue_;
  engine::Setup setup_;
  std::string problem_;
  std::promise<void> enrolled_;
  std::shared_future<void> is_enrolled_;
  std::jthread thread_;
};

}  // namespace vkdyno::server
