// What one entry point of a module takes from outside.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/spirv/layout.hpp"

namespace vkdyno::engine {

struct Resource {
  Id variable = 0;
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  Descriptor type = Descriptor::storage_buffer;
  std::uint64_t count = 1;         ///< Of an open array of descriptors, zero.
  std::vector<std::string> names;  ///< All by which users may know it; the first is for messages.
  std::vector<Member> members;     ///< Of a buffer's block.
  bool used = false;
  bool read = false;
  bool written = false;

  bool is_buffer() const { return type >= Descriptor::uniform_buffer; }
};

struct SpecConstant {
  std::uint32_t id = 0;
  std::string name;
  core::NumberType type = core::NumberType::u32;
};

struct Interface {
  std::string entry;
  std::array<std::uint64_t, 3> local_size{1, 1, 1};
  std::vector<Resource> resources;  ///< Several may share a binding.
  std::vector<Member> push;
  std::vector<SpecConstant> spec;
  std::uint64_t shared_bytes = 0;
  bool reads_group_count = false;
  bool uses_addresses = false;  ///< It reaches buffers through device addresses.
  bool uses_matrices = false;   ///< Cooperative ones.

  bool has_output() const;
};

/// See Module::entry_point().
Interface reflect(const Module& module, const std::string& entry);

/// The end of the last member; an open array adds nothing.
std::uint64_t fixed_size(const std::vector<Member>& members);

}  // namespace vkdyno::engine
