// Which instructions reach memory or other functions, and through which of their operands.
#pragma once

#include <set>
#include <vector>

#include "engine/spirv/module.hpp"

namespace vkdyno::engine {

struct MemoryAccess {
  enum class Extent {
    value,    ///< Just what the pointer points to.
    matrix,   ///< The rows of a KHR cooperative matrix, which start at the pointer.
    unknown,  ///< Anything from the pointer on, as with tensor addressing.
  };

  std::size_t operand = 0;  ///< The pointer.
  bool reads = false;
  bool writes = false;
  Extent extent = Extent::value;
};

/// Reading or writing an image's texels is not among them, but an atomic on one is.
std::vector<MemoryAccess> memory_accesses(const Module& module, const Instruction& one);

/// Whether it has integer atomics, whose order can decide where a result goes.
bool has_atomics(const Spirv& code);

bool is_pointer(const Module& module, Id value);
spv::StorageClass storage_of(const Module& module, Id pointer);

/// The functions that an instruction calls, or has the driver call for a matrix's elements.
std::vector<Id> callees(const Module& module, const Instruction& one);

/// These functions, and all that they call however deeply.
std::set<Id> reachable_functions(const Module& module, std::vector<Id> from);

/// The functions that decode a tensor's blocks, with all that they call. The driver gives them
/// their pointers.
std::set<Id> decode_functions(const Module& module);

}  // namespace vkdyno::engine
