// The Vulkan objects behind a workload's buffers and programs.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"

namespace vkdyno::engine {

using Allocator = std::unique_ptr<VmaAllocator_T, decltype(&vmaDestroyAllocator)>;

Allocator make_allocator(vk::Instance instance, vk::PhysicalDevice physical, vk::Device device);

class DeviceBuffer {
 public:
  DeviceBuffer(const Allocator& allocator, std::uint64_t size, Memory memory);
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { vmaDestroyBuffer(allocator_, buffer_, allocation_); }

  vk::Buffer handle() const { return buffer_; }

  /// For host memory only.
  void write(const Bytes& bytes) const;
  Bytes read(std::uint64_t size) const;

 private:
  VmaAllocator allocator_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
};

class Pipeline {
 public:
  Pipeline(const vk::raii::Device& device, const Program& program,
           const std::deque<DeviceBuffer>& buffers, std::uint32_t push_bytes);

  void bind(const vk::raii::CommandBuffer& commands, const Bytes& push) const;

 private:
  void create_layout(const vk::raii::Device& device, const Program& program,
                     std::uint32_t push_bytes);
  void create_pipeline(const vk::raii::Device& device, const Program& program);
  void bind_buffers(const vk::raii::Device& device, const Program& program,
                    const std::deque<DeviceBuffer>& buffers);

  std::vector<vk::raii::DescriptorSetLayout> set_layouts_;
  vk::raii::PipelineLayout layout_{nullptr};
  vk::raii::Pipeline pipeline_{nullptr};
  vk::raii::DescriptorPool pool_{nullptr};
  std::vector<vk::DescriptorSet> sets_;  ///< Freed with the pool.
};

}  // namespace vkdyno::engine
