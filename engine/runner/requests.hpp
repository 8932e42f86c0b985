// What the engine asks of a runner: the calls of `Platform` and `Gpu`, as messages.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "engine/gpu/gpu.hpp"

namespace vkdyno::engine::request {

struct Devices {};
struct Open {
  std::size_t index = 0;
};
struct Unload {
  WorkloadId workload = 0;
};
struct Read {
  WorkloadId workload = 0;
  std::vector<Range> ranges;
};
struct Sensors {
  std::string pci_address;
};
struct Compiled {};
struct Reuse {
  std::vector<Bytes> caches;
};
struct ClearCache {};
struct Precompile {
  Workload workload;
};
struct Precompiled {};

/// A workload asks to be loaded, and a batch to be submitted.
using Any = std::variant<Devices, Open, Workload, Unload, Batch, Read, BuildRequest, Compiled,
                         Reuse, ClearCache, Precompile, Precompiled, Sensors>;

}  // namespace vkdyno::engine::request
