#include "engine/measure/station.hpp"

#include "core/error.hpp"

namespace vkdyno::engine {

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
