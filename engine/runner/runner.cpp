#include "engine/runner/runner.hpp"

#include <algorithm>
#include <format>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {

Runner::Runner(const Setup& setup, const std::stop_token& stop)
    : child_(setup.runner, "runner", setup, stop),
      host_(setup.host),
      driver_settings_(setup.driver.settings),
      watchdog_(setup.watchdog) {
  child_.send(wire::encode(request::Any(request::Devices{})));
}

std::string Runner::call(const request::Any& request, core::Seconds extra_time) {
  has_failed_ = true;
  child_.send(wire::encode(request));
  std::string reply = child_.receive(extra_time);
  has_failed_ = false;
  return reply;
}

const std::vector<core::Device>& Runner::devices() {
  if (!devices_) {
    devices_ = wire::decode<std::vector<core::Device>>(child_.receive());
    for (core::Device& device : *devices_) device.host = host_;
  }
  return *devices_;
}

void Runner::open(const core::Device& device) {
  const auto& present = devices();
  const auto found = std::ranges::find_if(present, [&](const core::Device& candidate) {
    return candidate.key == device.key &&
           (!device.driver || candidate.driver->name == device.driver->name);
  });
  if (found == present.end()) {
    throw core::Error(core::ErrorKind::unavailable,
                      std::format("the device {} ({}) is {}", device.name, device.key,
                                  device.driver ? "no longer there" : "not one that it offers"));
  }
  const auto index = static_cast<std::size_t>(found - present.begin());
  info_ = wire::decode<DeviceInfo>(call(request::Open{index}));
  info_.device.id = device.id;
  info_.device.host = host_;
  if (watchdog_ && !info_.is_cpu()) info_.watchdog = watchdog_;
  // Hashed here, so that runners need not load OpenSSL.
  info_.device.driver->build =
      core::sha256(info_.device.driver->build + driver_settings_).substr(0, 16);
}

WorkloadId Runner::load(const Workload& workload) {
  constexpr double slow_disk_bytes_a_second = 20e6;
  double file_bytes = 0;
  for (const Buffer& buffer : workload.buffers) {
    if (buffer.file) file_bytes += static_cast<double>(buffer.file->size());
  }
  const core::Seconds reading(file_bytes / slow_disk_bytes_a_second);
  return wire::decode<WorkloadId>(call(workload, reading));
}

void Runner::unload(WorkloadId id) {
  call(request::Unload{id});
}

Timing Runner::submit(const Batch& batch) {
  return wire::decode<Timing>(call(batch));
}

Build Runner::build(const BuildRequest& request) {
  return wire::decode<Build>(call(request));
}

Bytes Runner::compiled() {
  return call(request::Compiled{});
}

void Runner::reuse(const std::vector<Bytes>& caches) {
  call(request::Reuse{caches});
}

void Runner::clear_cache() {
  call(request::ClearCache{});
}

void Runner::precompile(const Workload& workload) {
  call(request::Precompile{workload});
}

std::vector<Bytes> Runner::precompiled() {
  auto caches = wire::decode<std::vector<Bytes>>(call(request::Precompiled{}));
  wire::expect(!caches.empty());
  return caches;
}

Bytes Runner::read(WorkloadId id, const std::vector<Range>& ranges) {
  Bytes bytes = call(request::Read{id, ranges});
  std::uint64_t size = 0;
  for (const Range& range : ranges) size += range.size;
  if (bytes.size() != size) {
    throw core::Error(core::ErrorKind::failed, "the output came back cut short");
  }
  return bytes;
}

}  // namespace vkdyno::engine
