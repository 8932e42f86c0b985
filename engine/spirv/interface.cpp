#include "engine/spirv/interface.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "core/base/error.hpp"
#include "engine/spirv/local_size.hpp"

namespace vkdyno::engine {
namespace {

/// In the order of spv::ImageFormat.
constexpr auto image_formats = std::to_array<std::string_view>({"",
                                                                "R32G32B32A32_SFLOAT",
                                                                "R16G16B16A16_SFLOAT",
                                                                "R32_SFLOAT",
                                                                "R8G8B8A8_UNORM",
                                                                "R8G8B8A8_SNORM",
                                                                "R32G32_SFLOAT",
                                                                "R16G16_SFLOAT",
                                                                "B10G11R11_UFLOAT_PACK32",
                                                                "R16_SFLOAT",
                                                                "R16G16B16A16_UNORM",
                                                                "A2B10G10R10_UNORM_PACK32",
                                                                "R16G16_UNORM",
                                                                "R8G8_UNORM",
                                                                "R16_UNORM",
                                                                "R8_UNORM",
                                                                "R16G16B16A16_SNORM",
                                                                "R16G16_SNORM",
                                                                "R8G8_SNORM",
                                                                "R16_SNORM",
                                                                "R8_SNORM",
                                                                "R32G32B32A32_SINT",
                                                                "R16G16B16A16_SINT",
                                                                "R8G8B8A8_SINT",
                                                                "R32_SINT",
                                                                "R32G32_SINT",
                                                                "R16G16_SINT",
                                                                "R8G8_SINT",
                                                                "R16_SINT",
                                                                "R8_SINT",
                                                                "R32G32B32A32_UINT",
                                                                "R16G16B16A16_UINT",
                                                                "R8G8B8A8_UINT",
                                                                "R32_UINT",
                                                                "A2B10G10R10_UINT_PACK32",
                                                                "R32G32_UINT",
                                                                "R16G16_UINT",
                                                                "R8G8_UINT",
                                                                "R16_UINT",
                                                                "R8_UINT",
                                                                "R64_UINT",
                                                                "R64_SINT"});

ImageType image_type_of(const Module& module, Id id) {
  const Instruction& type = module.definition(id);
  const Instruction& image = type.op == spv::OpTypeSampledImage ? module.definition(type[1]) : type;
  const std::uint32_t dimensions = image[2] == spv::Dim1D || image[2] == spv::DimBuffer ? 1 : 2;
  return {.dimensions = image[2] == spv::Dim3D ? 3 : dimensions,
          .cube = image[2] == spv::DimCube,
          .arrayed = image[4] != 0,
          .multisampled = image[5] != 0,
          .format = std::string(image_formats.at(image[7])),
          .texel = number_type(module, image[1])};
}

Descriptor descriptor_of(const Module& module, Id id, std::uint32_t storage) {
  const Instruction& type = module.definition(id);
  if (type.op == spv::OpTypeStruct) {
    const bool is_storage = storage == spv::StorageClassStorageBuffer ||
                            module.decoration(id, spv::DecorationBufferBlock);
    return is_storage ? Descriptor::storage_buffer : Descriptor::uniform_buffer;
  }
  if (type.op == spv::OpTypeSampler) return Descriptor::sampler;
  const bool combined = type.op == spv::OpTypeSampledImage;
  const Instruction& image = combined ? module.definition(type[1]) : type;
  if (image.op != spv::OpTypeImage) {
    throw core::Error(core::ErrorKind::unsupported,
                      std::format("vkdyno cannot bind an {}", spv::OpToString(type.op)));
  }
  const bool is_storage = image[6] == 2;
  if (image[2] == spv::DimBuffer) {
    return is_storage ? Descriptor::storage_texel_buffer : Descriptor::uniform_texel_buffer;
  }
  if (combined) return Descriptor::combined_image_sampler;
  return is_storage ? Descriptor::storage_image : Descriptor::sampled_image;
}

void mark_used(std::vector<Member>& members, std::span<const std::uint32_t> path) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!path.empty() && path.front() != i) continue;
    members[i].used = true;
    mark_used(members[i].parts, path.subspan(path.empty() ? 0 : 1));
  }
}

std::vector<Member> used_members(const Module& module, Id block, const VariableUse* use) {
  std::vector<Member> members = members_of(module, block);
  if (use == nullptr) return members;
  for (const auto& path : use->members) mark_used(members, path);
  return members;
}

Resource resource_of(const Module& module, const Instruction& variable, const VariableUse* use) {
  const Id id = variable[1];
  Resource resource{.variable = id,
                    .set = module.decoration(id, spv::DecorationDescriptorSet).value_or(0),
                    .binding = module.decoration(id, spv::DecorationBinding).value_or(0),
                    .used = use != nullptr};
  Id type = module.pointee_of(id);
  if (const Instruction& array = module.definition(type); array.is_array_type()) {
    resource.count = array.op == spv::OpTypeArray ? module.constant(array[2]) : 0;
    type = array[1];
  }
  resource.type = descriptor_of(module, type, variable[2]);
  resource.names = module.names(id);
  resource.instance = module.name(id);
  if (resource.is_buffer()) {
    resource.members = used_members(module, type, use);
    if (!resource.members.empty()) resource.names.push_back(resource.members.back().name);
    resource.names.push_back(module.name(type));
  } else if (resource.type != Descriptor::sampler) {
    resource.image = image_type_of(module, type);
  }
  std::erase(resource.names, "");
  if (resource.set == 0) resource.names.push_back(std::to_string(resource.binding));
  resource.names.push_back(std::format("{}.{}", resource.set, resource.binding));
  const bool writable = resource.type == Descriptor::storage_buffer ||
                        resource.type == Descriptor::storage_image ||
                        resource.type == Descriptor::storage_texel_buffer;
  resource.read = resource.used && use->read;
  resource.written = resource.used && use->written && writable;
  return resource;
}

void add_variable(const Module& module, const Instruction& variable, const VariableUse* use,
                  Interface& interface) {
  const Id type = module.pointee_of(variable[1]);
  if (module.decoration(variable[1], spv::DecorationBinding)) {
    interface.resources.push_back(resource_of(module, variable, use));
  } else if (variable[2] == spv::StorageClassPushConstant) {
    // A module with several entry points may have a block for each.
    if (use == nullptr && !interface.push.empty()) return;
    interface.push = used_members(module, type, use);
    interface.push_instance = module.name(variable[1]);
  } else if (variable[2] == spv::StorageClassWorkgroup && use != nullptr) {
    // Blocks in shared memory lie over each other.
    const std::uint64_t size = std::min<std::uint64_t>(size_of(module, type), UINT32_MAX);
    interface.shared_bytes = module.decoration(type, spv::DecorationBlock)
                                 ? std::max(interface.shared_bytes, size)
                                 : interface.shared_bytes + size;
  }
}

/// Several constants may have one id.
void add_constant(const Module& module, const Instruction& one, std::uint32_t id,
                  std::vector<SpecConstant>& all) {
  auto known = std::ranges::find(all, id, &SpecConstant::id);
  if (known == all.end()) {
    known = all.insert(
        known, {id, {std::to_string(id)}, number_type(module, one[0]), module.constant(one[1])});
  }
  known->has_two_defaults |= known->bits != module.constant(one[1]);
  // The constant that local_size_x_id makes has the default 1, whatever the named one has.
  if (known->bits == 1) known->bits = module.constant(one[1]);
  const std::vector<std::string> names = module.names(one[1]);
  known->names.insert(known->names.end() - 1, names.begin(), names.end());
}

}  // namespace

bool Interface::has_output() const {
  return addresses.written || std::ranges::any_of(resources, &Resource::written);
}

Interface reflect(const Module& module, const std::string& entry) {
  const Instruction& point = module.entry_point(entry);
  const Uses uses = uses_of(module, point[1]);
  Interface interface{.entry = point.text(2),
                      .local_size = local_size_of(module, point[1]).size,
                      .addresses = uses.addresses};
  for (const Instruction& one : module.declarations()) {
    if (one.op == spv::OpVariable) {
      const auto use = uses.variables.find(one[1]);
      add_variable(module, one, use == uses.variables.end() ? nullptr : &use->second, interface);
    } else if (one.op >= spv::OpSpecConstantTrue && one.op <= spv::OpSpecConstant) {
      if (const auto id = module.decoration(one[1], spv::DecorationSpecId)) {
        add_constant(module, one, *id, interface.spec);
      }
    } else if (one.op == spv::OpTypeCooperativeMatrixKHR) {
      interface.uses_matrices = true;
    } else if (one.op == spv::OpTypePointer && one[1] == spv::StorageClassPhysicalStorageBuffer) {
      interface.pointees[one[0]] = members_of(module, one[2]);
    }
  }
  return interface;
}

std::uint64_t fixed_size(const std::vector<Member>& members) {
  std::uint64_t end = 0;
  for (const Member& member : members) end = std::max(end, member.offset + member.size);
  return end;
}

}  // namespace vkdyno::engine
