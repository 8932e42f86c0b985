// The engine's end of a runner: a child process that alone loads drivers and runs shaders. Every
// call is one request with a deadline, so the caller knows which step a crash or a hang belongs to.
#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "engine/engine.hpp"
#include "engine/gpu/gpu.hpp"
#include "engine/process/child.hpp"
#include "engine/runner/requests.hpp"

namespace vkdyno::engine {

class Runner final : public Gpu {
 public:
  /// Returns at once, while the process loads its drivers.
  Runner(const Setup& setup, const std::stop_token& stop);

  const std::vector<core::Device>& devices();

  /// Opens the device with this key and driver. It must come before the calls of `Gpu`.
  void open(const core::Device& device);

  bool is_open() const { return info_.device.driver.has_value(); }

  /// In place of the token that it was started with.
  void stop_on(const std::stop_token& stop) { child_.stop_on(stop); }

  /// Starts its end without waiting for it.
  void dismiss() { child_.kill(); }

  /// Whether its last call threw.
  bool has_failed() const { return has_failed_; }

  const DeviceInfo& info() const override { return info_; }
  WorkloadId load(const Workload& workload) override;
  void unload(WorkloadId id) override;
  Timing submit(const Batch& batch) override;
  Bytes read(WorkloadId id, const std::vector<Range>& ranges) override;
  Build build(const BuildRequest& request) override;
  Bytes compiled() override;
  void reuse(const std::vector<Bytes>& caches) override;
  void clear_cache() override;
  void precompile(const Workload& workload) override;
  std::vector<Bytes> precompiled() override;

 private:
  std::string call(const request::Any& request, core::Seconds extra_time = {});

  Child child_;
  std::string host_;
  std::string driver_settings_;
  std::optional<core::Seconds> watchdog_;
  std::optional<std::vector<core::Device>> devices_;
  DeviceInfo info_;
  bool has_failed_ = false;
};

}  // namespace vkdyno::engine
