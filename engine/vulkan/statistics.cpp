#include "engine/vulkan/statistics.hpp"

#include <format>

namespace vkdyno::engine {
namespace {

double value_of(const vk::PipelineExecutableStatisticKHR& statistic) {
  using enum vk::PipelineExecutableStatisticFormatKHR;
  if (statistic.format == eBool32) return statistic.value.b32;
  if (statistic.format == eInt64) return static_cast<double>(statistic.value.i64);
  if (statistic.format == eFloat64) return statistic.value.f64;
  // NVIDIA's driver leaves something else in the high half of this one.
  const bool half = std::string_view(statistic.name) == "Local Memory Size";
  return static_cast<double>(half ? statistic.value.u64 & UINT32_MAX : statistic.value.u64);
}

}  // namespace

std::vector<Statistic> statistics_of(const vk::raii::Device& device, vk::Pipeline pipeline) {
  const auto executables = device.getPipelineExecutablePropertiesKHR({.pipeline = pipeline});
  std::vector<Statistic> all;
  for (std::uint32_t i = 0; i < executables.size(); ++i) {
    const std::string lead =
        executables.size() > 1 ? std::format("{} ", executables[i].name.data()) : "";
    for (const auto& one :
         device.getPipelineExecutableStatisticsKHR({.pipeline = pipeline, .executableIndex = i})) {
      all.push_back({lead + one.name.data(), value_of(one)});
    }
  }
  return all;
}

}  // namespace vkdyno::engine
