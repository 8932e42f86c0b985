#pragma once

#include <functional>
#include <optional>

#include "engine/gpu/gpu.hpp"
#include "engine/measure/clock_guard.hpp"
#include "engine/measure/plan.hpp"
#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

/// Where a job's work is done: one device under one driver.
struct Rig {
  /// A device that nothing has run on. It is valid until the next call.
  std::function<Gpu&()> fresh_gpu;
  Compile compile;
  /// Gets this many fresh devices ready while some work runs that it may disturb.
  std::function<void(std::size_t, core::FunctionRef<void()>)> stock_up;
};

/// A rig in use, with what is learnt of it over a job. Each driver compiles the reference kernel in
/// its own way, so each has its own clock guard.
class Station {
 public:
  /// `rounds` are sure to be run.
  Station(const Rig& rig, int rounds);

  /// On the device in use, or on a fresh one after release().
  Sampler& sampler();
  void release() { sampler_.reset(); }

  ClockGuard& guard() { return guard_; }
  const Compile& compile() const { return rig_.compile; }

  /// With the driver that really loaded. Empty until one has.
  const std::optional<core::Device>& device() const { return device_; }

 private:
  const Rig& rig_;
  std::optional<core::Device> device_;
  std::optional<Instruments> instruments_;
  std::optional<Sampler> sampler_;
  ClockGuard guard_;
};

}  // namespace vkdyno::engine
