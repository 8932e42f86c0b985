#include "engine/measure/station.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace vkdyno::engine {
namespace {

/// Opening more would outlast the clock guard's first load.
constexpr int most_spares = 3;

}  // namespace

Station::Station(const Rig& rig, int rounds)
    : rig_(rig),
      guard_(std::bind_front(rig.stock_up,
                             static_cast<std::size_t>(std::min(rounds - 1, most_spares)))) {}

Sampler& Station::sampler() {
  if (sampler_) return *sampler_;
  Gpu& gpu = rig_.fresh_gpu();
  if (!device_) {
    device_ = gpu.info().device;
    instruments_.emplace(gpu.info(), rig_.compile);
  } else if (gpu.info().device.driver != device_->driver) {
    throw core::Error(core::ErrorKind::failed, "the driver was replaced while the job ran");
  }
  return sampler_.emplace(gpu, *instruments_);
}

}  // namespace vkdyno::engine
