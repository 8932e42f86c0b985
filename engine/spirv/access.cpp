#include "engine/spirv/access.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

namespace vkdyno::engine {
namespace {

using enum MemoryAccess::Extent;

/// For an instruction of an extension that is not known here in detail.
std::vector<MemoryAccess> any_pointers(const Module& module, const Instruction& one,
                                       std::size_t first, MemoryAccess kind) {
  std::vector<MemoryAccess> found;
  for (kind.operand = first; kind.operand < one.size(); ++kind.operand) {
    if (is_pointer(module, one[kind.operand])) found.push_back(kind);
  }
  return found;
}

std::vector<MemoryAccess> accesses_by_name(const Module& module, const Instruction& one) {
  const std::string_view name = spv::OpToString(one.op);
  if (name.starts_with("OpAtomic")) return {{2, true, true}};
  if (name.starts_with("OpCooperativeVectorMatrixMul")) {
    return any_pointers(module, one, 2, {.reads = true, .extent = unknown});
  }
  if (name == "OpCooperativeVectorLoadNV") return {{2, true, false, unknown}};
  if (name.starts_with("OpCooperativeVector")) {
    return {{0, name.find("Accumulate") != std::string_view::npos, true, unknown}};
  }
  return {};
}

}  // namespace

std::vector<MemoryAccess> memory_accesses(const Module& module, const Instruction& one) {
  switch (one.op) {
    case spv::OpLoad:
    case spv::OpAtomicLoad:
      return {{2, true}};
    case spv::OpStore:
    case spv::OpAtomicStore:
      return {{0, false, true}};
    case spv::OpCopyMemory:
      return {{0, false, true}, {1, true}};
    case spv::OpCooperativeMatrixLoadKHR:
      return {{2, true, false, matrix}};
    case spv::OpCooperativeMatrixStoreKHR:
      return {{0, false, true, matrix}};
    case spv::OpCooperativeMatrixLoadNV:
    case spv::OpCooperativeMatrixLoadTensorNV:
      return {{2, true, false, unknown}};
    case spv::OpCooperativeMatrixStoreNV:
    case spv::OpCooperativeMatrixStoreTensorNV:
      return {{0, false, true, unknown}};
    case spv::OpExtInst:
      // Modf and Frexp give a second result through a pointer.
      if (module.definition(one[2]).text(1).starts_with("NonSemantic.")) return {};
      return any_pointers(module, one, 4, {.writes = true});
    default:
      return accesses_by_name(module, one);
  }
}

bool has_atomics(const Spirv& code) {
  const Module module(code);
  return std::ranges::any_of(module.instructions(), [](const Instruction& one) {
    return one.op >= spv::OpAtomicLoad && one.op <= spv::OpAtomicXor;
  });
}

bool is_pointer(const Module& module, Id value) {
  if (!module.defines(value)) return false;
  const Instruction& definition = module.definition(value);
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(definition.op, &has_result, &has_type);
  return has_type && definition.op != spv::OpFunction &&
         module.type_of(value).op == spv::OpTypePointer;
}

spv::StorageClass storage_of(const Module& module, Id pointer) {
  return static_cast<spv::StorageClass>(module.type_of(pointer)[1]);
}

std::vector<Id> callees(const Module& module, const Instruction& one) {
  if (one.op == spv::OpFunctionCall) return {one[2]};
  if (one.op == spv::OpCooperativeMatrixPerElementOpNV) return {one[3]};
  if (one.op == spv::OpCooperativeMatrixReduceNV) return {one[4]};
  std::vector<Id> found;
  if (one.op != spv::OpCooperativeMatrixLoadTensorNV) return found;
  // The ids follow the memory operands, of which these three take a word, and a second mask.
  constexpr std::uint32_t with_word = 0x2U | 0x8U | 0x10U;
  for (auto i = 7 + static_cast<std::size_t>(std::popcount(one[5] & with_word)); i < one.size();
       ++i) {
    if (module.definition(one[i]).op == spv::OpFunction) found.push_back(one[i]);
  }
  return found;
}

std::set<Id> reachable_functions(const Module& module, std::vector<Id> from) {
  std::set<Id> reached;
  while (!from.empty()) {
    const Id function = from.back();
    from.pop_back();
    if (!reached.insert(function).second) continue;
    for (const Instruction& one : module.function(function)) {
      for (const Id callee : callees(module, one)) from.push_back(callee);
    }
  }
  return reached;
}

std::set<Id> decode_functions(const Module& module) {
  std::vector<Id> found;
  for (const Instruction& one : module.instructions()) {
    if (one.op != spv::OpCooperativeMatrixLoadTensorNV) continue;
    for (const Id callee : callees(module, one)) found.push_back(callee);
  }
  return reachable_functions(module, std::move(found));
}

}  // namespace vkdyno::engine
