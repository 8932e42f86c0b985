#include "server/local_queue.hpp"

#include <semaphore>

#include "api/event_log.hpp"
#include "api/roster.hpp"
#include "db/devices.hpp"
#include "db/queue.hpp"

namespace vkdyno::server {

using db::Connection;

std::vector<core::Device> LocalQueue::enrol(const core::Worker& worker) {
  core::Worker known = worker;
  services_.database.write([&](Connection& connection) {
    for (core::Device& device : known.devices) device = db::save_device(connection, device);
  });
  services_.roster.enrol(known);
  return known.devices;
}

std::optional<core::Assignment> LocalQueue::lease(const core::Device& device,
                                                  const std::stop_token& stop) {
  const std::uint64_t seen = services_.events.latest();
  auto assignment = services_.database.write([&](Connection& connection) {
    return db::lease_job(connection, *device.id, services_.roster.online());
  });
  if (assignment) return assignment;

  std::counting_semaphore<2> news(0);
  const auto wake = [&] { news.release(); };
  const auto is_queued = [](const core::Event& event) {
    return event.state == core::JobState::queued;
  };
  const auto subscription = services_.events.notify({seen, is_queued}, wake);
  const std::stop_callback on_stop(stop, wake);
  news.acquire();
  return std::nullopt;
}

bool LocalQueue::heartbeat(const core::Lease& lease,
                           const std::optional<core::Progress>& progress) {
  if (progress) {
    services_.database.write(
        [&](Connection& connection) { db::record_progress(connection, lease, *progress); });
  }
  return services_.database.read(
      [&](Connection& connection) { return db::holds_lease(connection, lease); });
}

void LocalQueue::finish(const core::Lease& lease, const core::Outcome& outcome) {
  services_.database.write(
      [&](Connection& connection) { db::finish_job(connection, lease, outcome); });
}

void LocalQueue::release(const core::Lease& lease) {
  services_.database.write([&](Connection& connection) { db::release_job(connection, lease); });
}

}  // namespace vkdyno::server
