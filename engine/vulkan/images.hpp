// The Vulkan objects behind a workload's images and samplers.
#pragma once

#include <string>

#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"
#include "engine/vulkan/resources.hpp"

namespace vkdyno::engine {

/// Every use allows it, so no step needs a transition that would fall into a timed span.
inline constexpr auto image_layout = vk::ImageLayout::eGeneral;

/// One of Vulkan 1.0's uncompressed formats. See Image::format.
vk::Format format_named(const std::string& name);

/// No more than the workload's bindings need, since storage use can turn off compression.
vk::ImageUsageFlags image_usage(const Workload& workload, std::uint32_t image);

vk::ImageType image_type(const Image& image);

class DeviceImage {
 public:
  DeviceImage(const Allocator& allocator, const Image& image, vk::ImageUsageFlags usage);
  DeviceImage(const DeviceImage&) = delete;
  DeviceImage& operator=(const DeviceImage&) = delete;
  ~DeviceImage() { vmaDestroyImage(allocator_, handle_, allocation_); }

  vk::Image handle() const { return handle_; }

  /// Must come before any other use.
  void clear(const vk::raii::CommandBuffer& commands) const;

  vk::raii::ImageView view(const vk::raii::Device& device, std::uint32_t mip,
                           bool with_smaller) const;
  vk::BufferImageCopy region(std::uint32_t mip, std::uint64_t buffer_offset) const;

 private:
  /// The one that shaders and copies see.
  vk::ImageAspectFlags first_aspect() const;

  Image image_;
  vk::Format format_;
  VmaAllocator allocator_;
  VkImage handle_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
};

vk::raii::Sampler create_sampler(const vk::raii::Device& device, const ImageSampler& sampler);

}  // namespace vkdyno::engine
