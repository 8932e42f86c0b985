#include "engine/measure/device_session.hpp"

#include <ctime>
#include <format>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/version.hpp"

namespace vkdyno::engine {
namespace {

/// For so long, jobs trust the level at which an earlier one saw the clock settle.
constexpr std::int64_t clock_memory_s = 3600;

}  // namespace

Sampler& DeviceSession::sampler() {
  if (sampler_) return *sampler_;
  Gpu& gpu = backend_.fresh_gpu();
  ++devices_opened_;
  if (!device_) {
    device_ = gpu.info().device;
    instruments_.emplace(gpu.info(), backend_.compile);
  } else if (gpu.info().device.driver != device_->driver) {
    throw core::Error(core::ErrorKind::failed, "the driver was replaced while the job ran");
  }
  return sampler_.emplace(gpu, *instruments_);
}

void DeviceSession::warm_up() {
  if (warmed_up_ || gpu().info().is_cpu()) return;
  const std::string key =
      core::sha256(std::format("clock {} {} {} {}", core::version(), device_->host, device_->key,
                               device_->driver.value_or(core::Driver()).build));
  const std::int64_t now = std::time(nullptr);
  std::int64_t learnt_at = 0;
  double known_ns = 0;
  std::istringstream(backend_.cache.read(key).value_or("")) >> learnt_at >> known_ns;
  if (std::abs(now - learnt_at) > clock_memory_s) known_ns = 0;
  // A clock that was held low for one job must not pass for settled in the next.
  if (const auto learnt_ns = guard_.warm_up(sampler(), known_ns);
      learnt_ns && (known_ns == 0 || *learnt_ns < known_ns)) {
    backend_.cache.write(key, std::format("{} {}", now, *learnt_ns));
  }
  warmed_up_ = true;
}

void DeviceSession::try_warm_up() {
  try {
    warm_up();
  } catch (const core::Error&) {
    release();
  }
}

ClockGuard::Guarded DeviceSession::guarded(core::FunctionRef<Samples()> take,
                                           ClockGuard::Accuracy accuracy) {
  warm_up();
  return guard_.run(sampler(), take, accuracy);
}

}  // namespace vkdyno::engine
