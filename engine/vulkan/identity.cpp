#include "engine/vulkan/identity.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <format>
#include <span>
#include <thread>

#include <dlfcn.h>
#include <link.h>

#include "engine/gpu/workload.hpp"
#include "engine/vulkan/calibration.hpp"
#include "engine/vulkan/features.hpp"
#include "engine/vulkan/matrix_shapes.hpp"

namespace vkdyno::engine {
namespace {

template <class Properties>
Properties query(const vk::raii::PhysicalDevice& device) {
  return device.getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

std::string format_version(std::uint32_t version) {
  return std::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

core::DeviceType type_of(vk::PhysicalDeviceType type) {
  switch (type) {
    case vk::PhysicalDeviceType::eDiscreteGpu:
      return core::DeviceType::discrete;
    case vk::PhysicalDeviceType::eIntegratedGpu:
      return core::DeviceType::integrated;
    case vk::PhysicalDeviceType::eVirtualGpu:
      return core::DeviceType::virtual_gpu;
    case vk::PhysicalDeviceType::eCpu:
      return core::DeviceType::cpu;
    default:
      return core::DeviceType::other;
  }
}

core::Driver driver_of(const vk::raii::PhysicalDevice& device, const Features& features) {
  const auto properties = device.getProperties();
  core::Driver driver{"unknown", format_version(properties.driverVersion)};
  if (properties.apiVersion >= VK_API_VERSION_1_2 || features.offers("VK_KHR_driver_properties")) {
    const auto stated = query<vk::PhysicalDeviceDriverProperties>(device);
    driver.name = stated.driverName.data();
    if (stated.driverInfo[0] != '\0') driver.version = stated.driverInfo.data();
  }
  return driver;
}

std::string key_of(const vk::raii::PhysicalDevice& device, const Features& features) {
  const auto properties = device.getProperties();
  if (properties.vendorID == VK_VENDOR_ID_MESA &&
      properties.deviceType == vk::PhysicalDeviceType::eCpu) {
    return "lavapipe";
  }
  std::string key = std::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID);
  if (features.offers("VK_EXT_pci_bus_info")) {
    const auto bus = query<vk::PhysicalDevicePCIBusInfoPropertiesEXT>(device);
    key += std::format("@{:04x}:{:02x}:{:02x}.{:x}", bus.pciDomain, bus.pciBus, bus.pciDevice,
                       bus.pciFunction);
  }
  return key;
}

std::uint32_t compute_units_of(const vk::raii::PhysicalDevice& device, const Features& features) {
  if (features.offers("VK_NV_shader_sm_builtins")) {
    return query<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(device).shaderSMCount;
  }
  if (features.offers("VK_AMD_shader_core_properties2")) {
    return query<vk::PhysicalDeviceShaderCoreProperties2AMD>(device).activeComputeUnitCount;
  }
  const auto type = device.getProperties().deviceType;
  if (type == vk::PhysicalDeviceType::eCpu)
    return std::max(std::thread::hardware_concurrency(), 1U);
  return type == vk::PhysicalDeviceType::eDiscreteGpu ? 128 : 32;
}

std::int64_t largest_local_heap(const vk::raii::PhysicalDevice& device) {
  const auto memory = device.getMemoryProperties();
  vk::DeviceSize largest = 0;
  for (const auto& heap : std::span(memory.memoryHeaps.data(), memory.memoryHeapCount)) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal) largest = std::max(largest, heap.size);
  }
  return static_cast<std::int64_t>(largest);
}

void add_subgroups(const vk::raii::PhysicalDevice& device, DeviceInfo& info) {
  // In the order of VkSubgroupFeatureFlagBits.
  constexpr std::array operations{"Basic",           "Vote",      "Arithmetic", "Ballot", "Shuffle",
                                  "ShuffleRelative", "Clustered", "Quad"};
  const auto subgroups = query<vk::PhysicalDeviceSubgroupProperties>(device);
  info.device.subgroup_size = static_cast<int>(subgroups.subgroupSize);
  for (std::size_t bit = 0; bit < operations.size(); ++bit) {
    if ((static_cast<VkFlags>(subgroups.supportedOperations) >> bit & 1U) != 0) {
      info.features.insert(std::format("subgroup{}", operations[bit]));
    }
  }
  if (!info.features.contains("subgroupSizeControl")) return;
  const auto control = query<vk::PhysicalDeviceSubgroupSizeControlProperties>(device);
  if (control.requiredSubgroupSizeStages & vk::ShaderStageFlagBits::eCompute) {
    info.min_subgroup_size = control.minSubgroupSize;
    info.max_subgroup_size = control.maxSubgroupSize;
  }
}

void add_float_controls(const vk::raii::PhysicalDevice& device, DeviceInfo& info) {
  if (!info.features.contains("VK_KHR_shader_float_controls")) return;
  const auto controls = query<vk::PhysicalDeviceFloatControlsProperties>(device);
  // The structure ends with these flags, in this order.
  std::array<vk::Bool32, 15> flags{};
  std::memcpy(flags.data(), &controls.shaderSignedZeroInfNanPreserveFloat16, sizeof flags);
  constexpr std::array modes{"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero",
                             "RoundingModeRTE", "RoundingModeRTZ"};
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == vk::False) continue;
    info.features.insert(std::format("shader{}Float{}", modes[i / 3], 16U << i % 3));
  }
}

/// The linker's build id of a loaded library, which is a hash of its contents. It may have none.
std::string build_id(const char* path) {
  std::pair<std::string_view, std::string> search{path, {}};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    if (wanted != library->dlpi_name) return 0;
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      const auto padded = [&](std::size_t size) {
        const std::size_t alignment = std::max<std::size_t>(segment.p_align, 4);
        return (size + alignment - 1) / alignment * alignment;
      };
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* notes = reinterpret_cast<const char*>(library->dlpi_addr + segment.p_vaddr);
      for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
        const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
        at += padded(sizeof *note + note->n_namesz);
        if (note->n_type == NT_GNU_BUILD_ID) found.append(notes + at, note->n_descsz);
        at += padded(note->n_descsz);
      }
    }
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

std::string library_fingerprint(PFN_vkVoidFunction function) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(function), &library) == 0) return {};
  if (std::string id = build_id(library.dli_fname); !id.empty()) return id;
  std::error_code ignored;
  return bytes_of(std::filesystem::file_size(library.dli_fname, ignored)) +
         bytes_of(std::filesystem::last_write_time(library.dli_fname, ignored));
}

}  // namespace

std::optional<std::uint32_t> timed_compute_family(const vk::raii::PhysicalDevice& device) {
  const auto families = device.getQueueFamilyProperties();
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    const auto computes = static_cast<bool>(families[i].queueFlags & vk::QueueFlagBits::eCompute);
    if (computes && families[i].timestampValidBits > 0) return i;
  }
  return std::nullopt;
}

DeviceInfo inspect(const vk::raii::PhysicalDevice& device) {
  const Features features(device);
  const auto properties = device.getProperties();
  const auto& limits = properties.limits;
  DeviceInfo info{
      .device = {.name = properties.deviceName.data(),
                 .key = key_of(device, features),
                 .type = type_of(properties.deviceType),
                 .driver = driver_of(device, features),
                 .vulkan_version = format_version(properties.apiVersion),
                 .memory_bytes = largest_local_heap(device)},
      .features = features.names(),
      .offered_extensions = features.offered(),
      .compute_units = compute_units_of(device, features),
      .max_buffer_bytes = std::min<std::uint64_t>(
          limits.maxStorageBufferRange,
          query<vk::PhysicalDeviceMaintenance3Properties>(device).maxMemoryAllocationSize),
      .max_workgroup_size =
          std::min(limits.maxComputeWorkGroupSize[0], limits.maxComputeWorkGroupInvocations),
      .max_local_size = limits.maxComputeWorkGroupSize,
      .max_groups = limits.maxComputeWorkGroupCount,
      .max_push_bytes = std::min(limits.maxPushConstantsSize, 256U),
      .timestamp_bits =
          device.getQueueFamilyProperties()[*timed_compute_family(device)].timestampValidBits,
      .timestamp_period_ns = limits.timestampPeriod,
      .max_shared_bytes = limits.maxComputeSharedMemorySize};
  add_subgroups(device, info);
  add_float_controls(device, info);
  add_matrix_shapes(device, info);
  if (features.offers("VK_EXT_calibrated_timestamps") && can_calibrate(device)) {
    info.features.insert("calibratedMonotonicClock");
  }
  return info;
}

std::string driver_fingerprint(const vk::raii::PhysicalDevice& physical,
                               const vk::raii::Device& device) {
  const auto properties = physical.getProperties();
  // The loader hands out the driver's own entry point here, unless a layer stands between.
  return bytes_of(properties.driverVersion) + bytes_of(properties.pipelineCacheUUID) +
         bytes_of(query<vk::PhysicalDeviceIDProperties>(physical).driverUUID) +
         library_fingerprint(device.getProcAddr("vkCmdDispatch"));
}

}  // namespace vkdyno::engine
