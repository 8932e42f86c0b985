#include "engine/runner/nvml.hpp"

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include <dlfcn.h>

namespace vkdyno::engine {
namespace {

// These follow nvml.h, which is not installed with the driver.
using Handle = void*;
constexpr int graphics_clock = 0;
constexpr int die_temperature = 0;
struct ProcessInfo {
  unsigned id;
  std::uint64_t used_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// Whether the function exists and succeeds.
template <class... Args>
bool call(const char* name, Args... args) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  auto* function = reinterpret_cast<int (*)(Args...)>(library ? dlsym(library, name) : nullptr);
  return function != nullptr && function(args...) == 0;
}

std::optional<double> read_value(const char* name, Handle device, int which) {
  unsigned value = 0;
  return call(name, device, which, &value) ? std::optional<double>(value) : std::nullopt;
}

/// A process that both computes and draws is in both lists.
std::optional<int> count_processes(Handle device) {
  std::set<unsigned> ids;
  for (const char* name :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
    unsigned count = 1024;
    std::vector<ProcessInfo> processes(count);
    if (!call(name, device, &count, static_cast<void*>(processes.data()))) return std::nullopt;
    for (const ProcessInfo& process : std::span(processes).first(count)) ids.insert(process.id);
  }
  return static_cast<int>(ids.size());
}

}  // namespace

GpuSensors read_nvml(const std::string& pci_address) {
  static const bool ready = call("nvmlInit_v2");
  Handle device = nullptr;
  if (!ready || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device)) return {};
  return {read_value("nvmlDeviceGetClockInfo", device, graphics_clock),
          read_value("nvmlDeviceGetTemperature", device, die_temperature), count_processes(device)};
}

}  // namespace vkdyno::engine
