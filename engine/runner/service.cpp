#include "engine/runner/service.hpp"

#include "engine/process/channel.hpp"
#include "engine/process/wire.hpp"
#include "engine/runner/nvml.hpp"
#include "engine/runner/requests.hpp"

namespace vkdyno::engine {
namespace {

struct Service {
  std::unique_ptr<Platform> platform;
  std::unique_ptr<Gpu> gpu;

  std::string operator()(request::Devices) const { return wire::encode(platform->devices()); }
  /// A device with one size of subgroup gives a program that size, but may forbid asking for it.
  void drop_needless_sizes(Workload& workload) const {
    if (gpu->info().can_require_subgroup_size) return;
    for (Program& program : workload.programs) program.subgroup_size = 0;
  }

  std::string operator()(Workload workload) const {
    drop_needless_sizes(workload);
    return wire::encode(gpu->load(workload));
  }
  std::string operator()(const Batch& batch) const { return wire::encode(gpu->submit(batch)); }
  std::string operator()(BuildRequest build) const {
    drop_needless_sizes(build.workload);
    return wire::encode(gpu->build(build));
  }
  std::string operator()(const request::Read& read) const {
    return gpu->read(read.workload, read.ranges);
  }
  std::string operator()(request::Compiled) const { return gpu->compiled(); }
  std::string operator()(const request::Reuse& reuse) const {
    gpu->reuse(reuse.caches);
    return {};
  }
  std::string operator()(request::ClearCache) const {
    gpu->clear_cache();
    return {};
  }
  std::string operator()(request::Precompile ahead) const {
    drop_needless_sizes(ahead.workload);
    gpu->precompile(ahead.workload);
    return {};
  }
  std::string operator()(request::Precompiled) const { return wire::encode(gpu->precompiled()); }
  std::string operator()(const request::Sensors& sensors) const {
    return wire::encode(read_nvml(sensors.pci_address));
  }
  std::string operator()(request::Open open) {
    gpu = platform->open(open.index);
    return wire::encode(gpu->info());
  }
  std::string operator()(request::Unload unload) const {
    gpu->unload(unload.workload);
    return {};
  }
};

}  // namespace

void serve_platform(int argc, char** argv, core::FunctionRef<std::unique_ptr<Platform>()> load) {
  Service service;
  serve(argc, argv, [&](std::string_view message) {
    const auto request = wire::decode<request::Any>(message);
    if (!service.platform && !std::holds_alternative<request::Sensors>(request)) {
      service.platform = load();
    }
    return std::visit(service, request);
  });
}

}  // namespace vkdyno::engine
