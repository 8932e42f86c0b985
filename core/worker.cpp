#include "core/worker.hpp"

namespace vkdyno::core {

void describe(Codec& codec, InstalledDriver& driver) {
  codec.type("InstalledDriver");
  codec.required("name", driver.name, "What a job's `driver` calls it.", name_rule);
  codec.optional("devices", driver.devices, "The keys of the devices that it offers.",
                 {.max_items = 256});
  codec.sparse("problem", driver.problem, "Why it does not load. Its jobs fail with this cause.",
               message_rule);
}

void describe(Codec& codec, Worker& worker) {
  codec.type("Worker");
  codec.required("name", worker.name, "The name of its machine.", name_rule);
  codec.required("devices", worker.devices, "The devices on which it runs jobs.",
                 {.max_items = 256});
  codec.sparse("problem", worker.problem, "Why it has no device.", message_rule);
  codec.optional("drivers", worker.drivers, "The driver builds that jobs can name.");
}

}  // namespace vkdyno::core
