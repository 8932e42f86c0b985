#include "engine/vulkan/resources.hpp"

#include <format>

#include "core/error.hpp"

namespace vkdyno::engine {
namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

void require_success(VkResult result, std::string_view action) {
  if (result == VK_SUCCESS) return;
  throw core::Error(core::ErrorKind::failed,
                    std::format("cannot {}: {}", action, vk::to_string(vk::Result(result))));
}

vk::DescriptorType type_of(const Binding& binding) {
  return binding.type == Descriptor::uniform_buffer ? vk::DescriptorType::eUniformBuffer
                                                    : vk::DescriptorType::eStorageBuffer;
}

std::vector<vk::DescriptorSetLayout> handles_of(
    const std::vector<vk::raii::DescriptorSetLayout>& layouts) {
  return {layouts.begin(), layouts.end()};
}

}  // namespace

Allocator make_allocator(vk::Instance instance, vk::PhysicalDevice physical, vk::Device device) {
  const VmaAllocatorCreateInfo settings{.physicalDevice = physical,
                                        .device = device,
                                        .preferredLargeHeapBlockSize = 32 << 20,
                                        .instance = instance,
                                        .vulkanApiVersion = VK_API_VERSION_1_1};
  VmaAllocator allocator = nullptr;
  require_success(vmaCreateAllocator(&settings, &allocator), "create the memory allocator");
  return {allocator, vmaDestroyAllocator};
}

DeviceBuffer::DeviceBuffer(const Allocator& allocator, std::uint64_t size, Memory memory)
    : allocator_(allocator.get()) {
  using Usage = vk::BufferUsageFlagBits;
  const vk::BufferCreateInfo buffer{.size = size,
                                    .usage = Usage::eStorageBuffer | Usage::eUniformBuffer |
                                             Usage::eTransferSrc | Usage::eTransferDst};
  // Required, not just preferred: a full device must fail, and not measure the bus instead.
  constexpr VmaAllocationCreateInfo on_device{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
                                              .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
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

Bytes DeviceBuffer::read(std::uint64_t size) const {
  Bytes bytes(size, '\0');
  require_success(vmaCopyAllocationToMemory(allocator_, allocation_, 0, bytes.data(), size),
                  "read from a buffer");
  return bytes;
}

Pipeline::Pipeline(const vk::raii::Device& device, const Program& program,
                   const std::deque<DeviceBuffer>& buffers, std::uint32_t push_bytes) {
  create_layout(device, program, push_bytes);
  create_pipeline(device, program);
  if (!program.bindings.empty()) bind_buffers(device, program, buffers);
}

void Pipeline::create_layout(const vk::raii::Device& device, const Program& program,
                             std::uint32_t push_bytes) {
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets;
  for (const Binding& binding : program.bindings) {
    if (binding.set >= sets.size()) sets.resize(binding.set + std::size_t{1});
    sets[binding.set].push_back(
        {binding.binding, type_of(binding), count_of(binding.elements), compute_stage});
  }
  for (const auto& set : sets) {
    set_layouts_.push_back(
        device.createDescriptorSetLayout({.bindingCount = count_of(set), .pBindings = set.data()}));
  }
  const auto handles = handles_of(set_layouts_);
  const vk::PushConstantRange push{compute_stage, 0, push_bytes};
  layout_ = device.createPipelineLayout({.setLayoutCount = count_of(handles),
                                         .pSetLayouts = handles.data(),
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push});
}

void Pipeline::create_pipeline(const vk::raii::Device& device, const Program& program) {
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
  if (program.full_subgroups) {
    stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  }
  pipeline_ = device.createComputePipeline(nullptr, {.stage = stage, .layout = layout_});
}

void Pipeline::bind_buffers(const vk::raii::Device& device, const Program& program,
                            const std::deque<DeviceBuffer>& buffers) {
  std::vector<vk::DescriptorPoolSize> sizes;
  for (const Binding& binding : program.bindings) {
    sizes.push_back({type_of(binding), count_of(binding.elements)});
  }
  const auto layouts = handles_of(set_layouts_);
  pool_ = device.createDescriptorPool(
      {.maxSets = count_of(layouts), .poolSizeCount = count_of(sizes), .pPoolSizes = sizes.data()});
  for (auto& set : device.allocateDescriptorSets({.descriptorPool = pool_,
                                                  .descriptorSetCount = count_of(layouts),
                                                  .pSetLayouts = layouts.data()})) {
    sets_.push_back(set.release());
  }
  for (const Binding& binding : program.bindings) {
    std::vector<vk::DescriptorBufferInfo> elements;
    for (const Range& range : binding.elements) {
      elements.push_back({buffers.at(range.buffer).handle(), range.offset, range.size});
    }
    device.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = sets_[binding.set],
                                                       .dstBinding = binding.binding,
                                                       .descriptorCount = count_of(elements),
                                                       .descriptorType = type_of(binding),
                                                       .pBufferInfo = elements.data()},
                                {});
  }
}

void Pipeline::bind(const vk::raii::CommandBuffer& commands, const Bytes& push) const {
  constexpr auto compute = vk::PipelineBindPoint::eCompute;
  commands.bindPipeline(compute, pipeline_);
  if (!sets_.empty()) commands.bindDescriptorSets(compute, layout_, 0, sets_, {});
  if (!push.empty()) commands.pushConstants<char>(layout_, compute_stage, 0, push);
}

}  // namespace vkdyno::engine
