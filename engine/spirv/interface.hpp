// What one entry point of a module takes from outside.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/spirv/layout.hpp"
#include "engine/spirv/uses.hpp"

namespace vkdyno::engine {

/// What a shader declares of an image or a texel buffer.
struct ImageType {
  std::uint32_t dimensions = 2;
  bool cube = false;
  bool arrayed = false;
  bool multisampled = false;
  std::string format;  ///< See Image::format. Empty where the shader leaves it open.
  core::NumberType texel = core::NumberType::f32;  ///< What reading it gives.
};

struct Resource {
  Id variable = 0;
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  Descriptor type = Descriptor::storage_buffer;
  std::uint64_t count = 1;         ///< Of an open array of descriptors, zero.
  std::vector<std::string> names;  ///< All by which users may know it; the first is for messages.
  std::string instance;            ///< The variable's own name, which may be empty.
  std::vector<Member> members;     ///< Of a buffer's block.
  ImageType image;
  bool used = false;
  bool read = false;
  bool written = false;

  bool is_buffer() const { return type >= Descriptor::uniform_buffer; }
  bool is_texel_buffer() const {
    return type == Descriptor::uniform_texel_buffer || type == Descriptor::storage_texel_buffer;
  }
  bool shares_binding(const auto& other) const {
    return set == other.set && binding == other.binding;
  }
};

struct SpecConstant {
  std::uint32_t id = 0;
  std::vector<std::string> names;  ///< The last is its id.
  core::NumberType type = core::NumberType::u32;
  std::uint64_t bits = 0;         ///< Its value.
  bool has_two_defaults = false;  ///< Several constants have the id, and they disagree.
};

struct Interface {
  std::string entry;
  std::array<std::uint64_t, 3> local_size{1, 1, 1};
  std::vector<Resource> resources;  ///< Several may share a binding.
  std::vector<Member> push;
  std::string push_instance;
  std::vector<SpecConstant> spec;
  std::uint64_t shared_bytes = 0;
  AddressUse addresses;
  std::map<Id, std::vector<Member>> pointees;  ///< By the type of a pointer that is an address.
  bool uses_matrices = false;                  ///< Cooperative ones.

  bool has_output() const;
};

/// See Module::entry_point().
Interface reflect(const Module& module, const std::string& entry);

/// The end of the last member; an open array adds nothing.
std::uint64_t fixed_size(const std::vector<Member>& members);

}  // namespace vkdyno::engine
