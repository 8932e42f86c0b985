#pragma once

#include "core/base/time.hpp"
#include "engine/gpu/workload.hpp"
#include "engine/vulkan/api.hpp"
#include "engine/vulkan/descriptors.hpp"

namespace vkdyno::engine {

struct Creation {
  vk::Optional<const vk::raii::PipelineCache> cache = nullptr;
  vk::PipelineCreateFlags flags;
  vk::PipelineCreationFeedback* feedback = nullptr;
};

/// The Vulkan objects behind a program. The resources must outlive it.
class Pipeline {
 public:
  Pipeline(const vk::raii::Device& device, const Program& program, const Resources& resources,
           std::uint32_t push_bytes, const Creation& creation = {});

  vk::Pipeline handle() const { return pipeline_; }
  bool reads_uniforms() const { return reads_uniforms_; }
  /// Of the shader module and the pipeline.
  core::Seconds creation_time() const { return creation_time_; }

  void bind(const vk::raii::CommandBuffer& commands, const Bytes& push) const;

 private:
  void create_pipeline(const vk::raii::Device& device, const Program& program,
                       const Creation& creation);

  Descriptors descriptors_;
  bool reads_uniforms_;
  vk::raii::PipelineLayout layout_{nullptr};
  vk::raii::Pipeline pipeline_{nullptr};
  core::Seconds creation_time_{};
};

}  // namespace vkdyno::engine
