// One device under one driver, for the length of a job. Each round gets it afresh.
#pragma once

#include <functional>
#include <optional>

#include "core/base/function_ref.hpp"
#include "engine/compiler/cache.hpp"
#include "engine/measure/clock_guard.hpp"
#include "engine/measure/instruments.hpp"
#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

/// Where a job gets its devices and its SPIR-V. Tests put fakes here.
struct Backend {
  /// A device that nothing has run on. It is valid until the next call.
  std::function<Gpu&()> fresh_gpu;
  Compile compile;

  /// See CompilerPool. These two may be empty.
  std::function<void(std::span<const Shader>)> compile_ahead;
  std::function<bool(const Shader&)> was_compiled_ahead;
  /// See Runners. These two may be empty.
  std::function<void(const Workload&)> precompile;
  std::function<bool(std::size_t count)> await_precompiled;

  DiskCache cache;  ///< Tells later jobs at which level the device's clock settled.
};

/// Keeps what a job learns of a backend. Each driver compiles the reference kernel in its own way,
/// so each session has its own clock guard.
class DeviceSession {
 public:
  explicit DeviceSession(const Backend& backend) : backend_(backend) {}
  /// On the device in use, or on a fresh one after release().
  Sampler& sampler();
  Gpu& gpu() { return sampler().gpu(); }
  void release() { sampler_.reset(); }
  /// Numbers the device in use, from 1. It is 0 after release().
  std::size_t current_device() const { return sampler_ ? devices_opened_ : 0; }

  /// Brings a GPU's clock up ahead of the first samples. A failure shows when those are taken.
  void try_warm_up();
  /// Takes samples under the clock guard. The first call brings a GPU's clock up.
  ClockGuard::Guarded guarded(core::FunctionRef<Samples()> take,
                              ClockGuard::Accuracy accuracy = ClockGuard::Accuracy::full);

  /// See Runners.
  void precompile(const Workload& workload) {
    has_precompiled_ = true;
    backend_.precompile(workload);
  }
  bool has_precompiled() const { return has_precompiled_; }

  const Backend& backend() const { return backend_; }
  /// With the driver that really loaded. Empty until one has.
  const std::optional<core::Device>& device() const { return device_; }

 private:
  void warm_up();

  const Backend& backend_;

  std::optional<core::Device> device_;
  std::optional<Instruments> instruments_;
  std::optional<Sampler> sampler_;
  ClockGuard guard_;
  std::size_t devices_opened_ = 0;
  bool warmed_up_ = false;
  bool has_precompiled_ = false;
};

}  // namespace vkdyno::engine
