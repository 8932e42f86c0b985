#include "engine/vulkan/resources.hpp"

#include <array>
#include <format>

namespace vkdyno::engine {

void require_success(VkResult result, std::string_view action) {
  if (result == VK_SUCCESS) return;
  const auto message = std::format("cannot {}: {}", action, vk::to_string(vk::Result(result)));
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) throw OutOfMemory(core::ErrorKind::failed, message);
  throw core::Error(core::ErrorKind::failed, message);
}

std::uint64_t allocated_bytes(const Allocator& allocator) {
  std::array<VmaBudget, VK_MAX_MEMORY_HEAPS> heaps{};
  vmaGetHeapBudgets(allocator.get(), heaps.data());
  std::uint64_t bytes = 0;
  for (const VmaBudget& heap : heaps) bytes += heap.statistics.allocationBytes;
  return bytes;
}

Allocator make_allocator(vk::Instance instance, vk::PhysicalDevice physical, vk::Device device,
                         bool addressable) {
  constexpr VmaAllocatorCreateFlags with_addresses = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  const VmaAllocatorCreateInfo settings{.flags = addressable ? with_addresses : 0,
                                        .physicalDevice = physical,
                                        .device = device,
                                        .preferredLargeHeapBlockSize = 32 << 20,
                                        .instance = instance,
                                        .vulkanApiVersion = VK_API_VERSION_1_1};
  VmaAllocator allocator = nullptr;
  require_success(vmaCreateAllocator(&settings, &allocator), "create the memory allocator");
  return {allocator, vmaDestroyAllocator};
}

DeviceBuffer::DeviceBuffer(const Allocator& allocator, std::uint64_t size, Memory memory,
                           bool addressable)
    : allocator_(allocator.get()) {
  using Usage = vk::BufferUsageFlagBits;
  const vk::BufferCreateInfo buffer{
      .size = size,
      .usage = Usage::eStorageBuffer | Usage::eUniformBuffer | Usage::eStorageTexelBuffer |
               Usage::eUniformTexelBuffer | Usage::eTransferSrc | Usage::eTransferDst |
               Usage::eIndirectBuffer |
               (addressable ? Usage::eShaderDeviceAddress : vk::BufferUsageFlags())};
  constexpr VmaAllocationCreateInfo on_host{
      .flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT,
      .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST};
  require_success(vmaCreateBuffer(allocator_, &static_cast<const VkBufferCreateInfo&>(buffer),
                                  memory == Memory::device ? &on_device : &on_host, &buffer_,
                                  &allocation_, nullptr),
                  std::format("allocate a buffer of {} bytes", size));
}

void DeviceBuffer::write(const Bytes& bytes) const {
  require_success(vmaCopyMemoryToAllocation(allocator_, bytes.data(), allocation_, 0, bytes.size()),
                  "write to a buffer");
}

void DeviceBuffer::fill(std::uint64_t offset, std::uint64_t size,
                        core::FunctionRef<void(std::span<char>)> write) const {
  VmaAllocationInfo info{};
  vmaGetAllocationInfo(allocator_, allocation_, &info);
  write({static_cast<char*>(info.pMappedData) + offset, size});
  require_success(vmaFlushAllocation(allocator_, allocation_, offset, size), "write to a buffer");
}

Bytes DeviceBuffer::read(std::uint64_t size) const {
  Bytes bytes(size, '\0');
  require_success(vmaCopyAllocationToMemory(allocator_, allocation_, 0, bytes.data(), size),
                  "read from a buffer");
  return bytes;
}

}  // namespace vkdyno::engine
