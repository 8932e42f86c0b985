#include "core/worker.hpp"

namespace vkdyno::core {

void describe(Codec& codec, Worker& worker) {
  codec.type("Worker");
  codec.required("name", worker.name, "The name of its machine.", name_rule);
  codec.required("devices", worker.devices, "The devices on which it runs jobs.",
                 {.max_items = 256});
  codec.sparse("problem", worker.problem, "Why it has no device.", message_rule);
}

}  // namespace vkdyno::core
