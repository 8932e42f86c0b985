#include "engine/vulkan/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace vkdyno::engine {
namespace {

/// On Linux the second is std::chrono::steady_clock.
constexpr std::array<vk::CalibratedTimestampInfoKHR, 2> clocks{
    {{.timeDomain = vk::TimeDomainKHR::eDevice},
     {.timeDomain = vk::TimeDomainKHR::eClockMonotonic}}};

}  // namespace

bool can_calibrate(const vk::raii::PhysicalDevice& device) {
  const auto domains = device.getCalibrateableTimeDomainsEXT();
  return std::ranges::all_of(
      clocks, [&](const auto& clock) { return std::ranges::count(domains, clock.timeDomain) > 0; });
}

Calibration::Calibration(const vk::raii::Device& device, double period_ns) : period_ns_(period_ns) {
  // The driver reads one clock after the other, and may be interrupted in between.
  constexpr int attempts = 3;
  std::uint64_t least_deviation = UINT64_MAX;
  for (int i = 0; i < attempts; ++i) {
    const auto [times, deviation] = device.getCalibratedTimestampsEXT(clocks);
    if (deviation > least_deviation) continue;
    least_deviation = deviation;
    tick_ = times[0];
    host_ = std::chrono::nanoseconds(times[1]);
  }
}

std::uint64_t Calibration::tick_at(std::chrono::steady_clock::time_point time) const {
  const std::chrono::duration<double, std::nano> since = time.time_since_epoch() - host_;
  return tick_ + static_cast<std::uint64_t>(std::llround(since.count() / period_ns_));
}

}  // namespace vkdyno::engine
