#include "engine/vulkan/matrix_shapes.hpp"

#include <array>

namespace vkdyno::engine {
namespace {

/// Empty for the packed types of single vendors, which no portable shader can declare.
std::string name_of(vk::ComponentTypeKHR type) {
  // In the order of VkComponentTypeKHR.
  constexpr std::array names{"f16", "f32", "f64", "i8",  "i16", "i32",
                             "i64", "u8",  "u16", "u32", "u64"};
  if (const auto index = static_cast<std::size_t>(type); index < names.size()) return names[index];
#ifdef VK_KHR_shader_bfloat16
  if (type == vk::ComponentTypeKHR::eBfloat16) return "bf16";
#endif
#ifdef VK_EXT_shader_float8
  if (type == vk::ComponentTypeKHR::eFloat8E4M3EXT) return "e4m3";
  if (type == vk::ComponentTypeKHR::eFloat8E5M2EXT) return "e5m2";
#endif
  return {};
}

void add_typed(std::vector<MatrixShape>& shapes, MatrixShape shape, const auto& listed) {
  shape.a = name_of(listed.AType);
  shape.b = name_of(listed.BType);
  shape.c = name_of(listed.CType);
  shape.result = name_of(listed.ResultType);
  shape.saturating = listed.saturatingAccumulation == vk::True;
  if (shape.a.empty() || shape.b.empty() || shape.c.empty() || shape.result.empty()) return;
  shapes.push_back(std::move(shape));
}

}  // namespace

void add_matrix_shapes(const vk::raii::PhysicalDevice& device, DeviceInfo& info) {
  if (!info.features.contains("cooperativeMatrix")) return;
  for (const auto& listed : device.getCooperativeMatrixPropertiesKHR()) {
    if (listed.scope != vk::ScopeKHR::eSubgroup) continue;
    add_typed(info.matrix_shapes, {listed.MSize, listed.NSize, listed.KSize}, listed);
  }

  if (!info.features.contains("cooperativeMatrixFlexibleDimensions")) return;
  for (const auto& listed : device.getCooperativeMatrixFlexibleDimensionsPropertiesNV()) {
    const bool wide = listed.scope == vk::ScopeKHR::eWorkgroup;
    add_typed(info.flexible_matrix_shapes,
              {.m = listed.MGranularity,
               .n = listed.NGranularity,
               .k = listed.KGranularity,
               .workgroup_size = wide ? listed.workgroupInvocations : 0},
              listed);
  }
  using Limits = vk::PhysicalDeviceCooperativeMatrix2PropertiesNV;
  const Limits limits =
      device.getProperties2<vk::PhysicalDeviceProperties2, Limits>().get<Limits>();
  info.max_flexible_matrix_dimension = limits.cooperativeMatrixFlexibleDimensionsMaxDimension;
  info.matrix_reserved_shared_bytes = limits.cooperativeMatrixWorkgroupScopeReservedSharedMemory;
}

}  // namespace vkdyno::engine
