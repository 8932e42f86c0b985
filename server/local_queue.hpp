#pragma once

#include "api/route.hpp"
#include "server/queue.hpp"

namespace vkdyno::server {

/// The queue as the daemon's own workers see it.
class LocalQueue final : public Queue {
 public:
  explicit LocalQueue(const api::Services& services) : services_(services) {}

  std::vector<core::Device> enrol(const core::Worker& worker) override;
  std::optional<core::Assignment> lease(const core::Device& device,
                                        const std::stop_token& stop) override;
  bool heartbeat(const core::Lease& lease, const std::optional<core::Progress>& progress) override;
  void finish(const core::Lease& lease, const core::Outcome& outcome) override;
  void release(const core::Lease& lease) override;

 private:
  api::Services services_;
};

}  // namespace vkdyno::server
