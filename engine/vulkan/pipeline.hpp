#pragma once

#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"
#include "engine/vulkan/descriptors.hpp"

namespace vkdyno::engine {

/// The Vulkan objects behind a program. The resources must outlive it.
class Pipeline {
 public:
  Pipeline(const vk::raii::Device& device, const Program& program, const Resources& resources,
           std::uint32_t push_bytes);

  void bind(const vk::raii::CommandBuffer& commands, const Bytes& push) const;

 private:
  void create_pipeline(const vk::raii::Device& device, const Program& program);

  Descriptors descriptors_;
  vk::raii::PipelineLayout layout_{nullptr};
  vk::raii::Pipeline pipeline_{nullptr};
};

}  // namespace vkdyno::engine
