// Device memory, and the buffers in it.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/function_ref.hpp"
#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

using Allocator = std::unique_ptr<VmaAllocator_T, decltype(&vmaDestroyAllocator)>;

/// `addressable` needs the feature `bufferDeviceAddress`.
Allocator make_allocator(vk::Instance instance, vk::PhysicalDevice physical, vk::Device device,
                         bool addressable);

/// Required, not just preferred: a full device must fail, and not measure the bus instead.
inline constexpr VmaAllocationCreateInfo on_device{
    .usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
    .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};

/// In all heaps.
std::uint64_t allocated_bytes(const Allocator& allocator);

struct OutOfMemory : core::Error {
  using Error::Error;
};

/// Throws `failed`: "cannot ACTION".
void require_success(VkResult result, std::string_view action);

class DeviceBuffer {
 public:
  /// Only a buffer that is `addressable`, from such an allocator, has a device address.
  DeviceBuffer(const Allocator& allocator, std::uint64_t size, Memory memory,
               bool addressable = false);
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { vmaDestroyBuffer(allocator_, buffer_, allocation_); }

  vk::Buffer handle() const { return buffer_; }

  /// For host memory only.
  void write(const Bytes& bytes) const;
  void fill(std::uint64_t offset, std::uint64_t size,
            core::FunctionRef<void(std::span<char>)> write) const;
  Bytes read(std::uint64_t size) const;

 private:
  VmaAllocator allocator_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
};

}  // namespace vkdyno::engine
