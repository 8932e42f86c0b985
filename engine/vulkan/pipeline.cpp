#include "engine/vulkan/pipeline.hpp"

#include <algorithm>
#include <chrono>

namespace vkdyno::engine {
namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

bool is_uniform(const Binding& binding) {
  return binding.type == Descriptor::uniform_buffer ||
         binding.type == Descriptor::dynamic_uniform_buffer;
}

}  // namespace

Pipeline::Pipeline(const vk::raii::Device& device, const Program& program,
                   const Resources& resources, std::uint32_t push_bytes, const Creation& creation)
    : descriptors_(device, program.bindings, resources),
      reads_uniforms_(std::ranges::any_of(program.bindings, is_uniform)) {
  const auto sets = descriptors_.layouts();
  const vk::PushConstantRange push{compute_stage, 0, push_bytes};
  layout_ = device.createPipelineLayout({.setLayoutCount = count_of(sets),
                                         .pSetLayouts = sets.data(),
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push});
  const auto start = std::chrono::steady_clock::now();
  create_pipeline(device, program, creation);
  creation_time_ = std::chrono::steady_clock::now() - start;
}

void Pipeline::create_pipeline(const vk::raii::Device& device, const Program& program,
                               const Creation& creation) {
  const auto module = device.createShaderModule(
      {.codeSize = program.code.size() * sizeof program.code[0], .pCode = program.code.data()});
  std::vector<vk::SpecializationMapEntry> entries;
  Bytes values;
  for (const auto& [id, value] : program.specialization) {
    entries.push_back({id, count_of(values), value.size()});
    values += value;
  }
  const vk::SpecializationInfo specialization{count_of(entries), entries.data(), values.size(),
                                              values.data()};
  const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{.requiredSubgroupSize =
                                                                            program.subgroup_size};
  vk::PipelineShaderStageCreateInfo stage{.stage = compute_stage,
                                          .module = module,
                                          .pName = program.entry.c_str(),
                                          .pSpecializationInfo = &specialization};
  if (program.subgroup_size != 0) stage.pNext = &subgroups;
  using Flag = vk::PipelineShaderStageCreateFlagBits;
  if (program.full_subgroups) stage.flags |= Flag::eRequireFullSubgroups;
  if (program.varying_subgroups) stage.flags |= Flag::eAllowVaryingSubgroupSize;

  // Vulkan's behaviours are the device's default, and then those of Robustness in order.
  const auto buffers = static_cast<vk::PipelineRobustnessBufferBehaviorEXT>(
      static_cast<int>(program.robust_buffers) + 1);
  const auto images = static_cast<vk::PipelineRobustnessImageBehaviorEXT>(
      static_cast<int>(program.robust_images) + 1);
  const vk::PipelineRobustnessCreateInfoEXT robustness{
      .storageBuffers = buffers, .uniformBuffers = buffers, .images = images};
  const bool is_robust =
      program.robust_buffers != Robustness::none || program.robust_images != Robustness::none;
  const void* next = is_robust ? &robustness : nullptr;
  const vk::PipelineCreationFeedbackCreateInfo feedback{
      .pNext = next, .pPipelineCreationFeedback = creation.feedback};
  if (creation.feedback != nullptr) next = &feedback;
  pipeline_ = device.createComputePipeline(
      creation.cache, {.pNext = next, .flags = creation.flags, .stage = stage, .layout = layout_});
}

void Pipeline::bind(const vk::raii::CommandBuffer& commands, const Bytes& push) const {
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline_);
  descriptors_.bind(commands, layout_);
  if (!push.empty()) commands.pushConstants<char>(layout_, compute_stage, 0, push);
}

}  // namespace vkdyno::engine
