#include "core/model/worker.hpp"

#include <algorithm>

namespace vkdyno::core {

const InstalledDriver* Worker::driver(const std::string& wanted) const {
  const auto found = std::ranges::find(drivers, wanted, &InstalledDriver::name);
  return found == drivers.end() ? nullptr : &*found;
}

void describe(Codec& codec, InstalledDriver& driver) {
  codec.type("InstalledDriver");
  codec.required("name", driver.name, "What a job's `driver` calls it.", name_rule);
  codec.optional("devices", driver.devices,
                 "The keys of the devices that it offers. None until the worker has tried it.",
                 {.max_items = 256});
  codec.sparse("builds", driver.builds, "Its `build` on each of them, by key.", {.max_items = 256});
  codec.sparse("problem", driver.problem, "Why it does not load. Its jobs fail with this cause.",
               message_rule);
}

void describe(Codec& codec, Worker& worker) {
  codec.type("Worker");
  codec.required("id", worker.id, "Chosen at random by each worker process.", name_rule);
  codec.required("name", worker.name, "The name of its machine.", name_rule);
  codec.required("devices", worker.devices, "The devices on which it runs jobs.",
                 {.max_items = 256});
  codec.sparse("problem", worker.problem, "Why it has no device.", message_rule);
  codec.optional("drivers", worker.drivers, "The driver builds that jobs can name.");
  codec.sparse("need_driver", worker.need_driver,
               "The keys of the devices that only those builds offer.", {.max_items = 256});
  codec.optional("labels", worker.labels, "What jobs can `require`.", label_rule);
  codec.sparse("vkdyno_version", worker.vkdyno_version, "Its release.");
  codec.sparse("boot_id", worker.boot_id,
               "Equal for the workers of one running machine, and different for any other.");
}

void describe(Codec& codec, WorkerStatus& status) {
  codec.type("WorkerStatus");
  describe(codec, static_cast<Worker&>(status));
  codec.required("state", status.state, "`lost` when it fell silent without signing off.");
  codec.required("in_daemon", status.in_daemon, "It is the daemon's own.");
  codec.required("last_seen", status.last_seen, "When the daemon last heard from it.");
  codec.required("jobs", status.jobs, "The ids of the jobs that it is running.");
}

}  // namespace vkdyno::core
