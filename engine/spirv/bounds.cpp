#include "engine/spirv/bounds.hpp"

#include <algorithm>
#include <utility>

namespace vkdyno::engine {
namespace {

using Words = std::vector<std::uint32_t>;

/// An invocation keeps its last fault in private variables and stores it as it returns, since a
/// store beside every access would make a sound shader many times slower.
class Rewriter {
 public:
  Rewriter(const Module& module, const std::string& entry, std::uint32_t binding)
      : module_(module), entry_(module.entry_point(entry)), next_id_(module.code().at(3)) {
    for (const Instruction& one : module.instructions()) {
      if (one.op == spv::OpTypeBool) bool_ = one[0];
      if (one.op == spv::OpTypeInt && one[1] == 32 && one[2] == 0) uint_ = one[0];
    }
    if (bool_ == 0) bool_ = declare_type(spv::OpTypeBool, {});
    if (uint_ == 0) uint_ = declare_type(spv::OpTypeInt, {32, 0});
    declare_report(binding);
  }

  Bounded rewrite() {
    const auto& all = module_.instructions();
    const auto functions = std::ranges::find(all, spv::OpFunction, &Instruction::op);
    const auto types = std::ranges::find_if(all, [](const Instruction& one) {
      return std::string_view(spv::OpToString(one.op)).starts_with("OpType");
    });
    Id function = 0;
    for (const Instruction& one : std::span(functions, all.end())) {
      if (one.op == spv::OpFunction) function = one[1];
      if (one.op == spv::OpReturn && function == entry_[1]) report();
      append_instruction(body_, one.op, one.is_access_chain() ? guarded(one) : words_of(one));
    }
    Spirv code(module_.code().begin(), module_.code().begin() + spirv_header_words);
    code[3] = next_id_;
    for (auto one = all.begin(); one != functions; ++one) {
      if (one == types) code.insert(code.end(), annotations_.begin(), annotations_.end());
      Words words = words_of(*one);
      if (&*one == &entry_ && module_.minor_version() >= 4) {
        words.insert(words.end(), {report_, last_slot_, last_index_});
      }
      append_instruction(code, one->op, words);
    }
    code.insert(code.end(), globals_.begin(), globals_.end());
    code.insert(code.end(), body_.begin(), body_.end());
    return {std::move(code), std::move(variables_)};
  }

 private:
  static Words words_of(const Instruction& one) {
    return {one.operands.begin(), one.operands.end()};
  }

  Id declare_type(spv::Op op, Words words) {
    words.insert(words.begin(), next_id_);
    append_instruction(globals_, op, words);
    return next_id_++;
  }

  Id emit(Spirv& section, spv::Op op, Id type, Words words) {
    words.insert(words.begin(), {type, next_id_});
    append_instruction(section, op, words);
    return next_id_++;
  }

  Id constant(std::uint32_t value) {
    Id& id = constants_[value];
    if (id == 0) id = emit(globals_, spv::OpConstant, uint_, {value});
    return id;
  }

  Id pointer(std::uint32_t storage, Id type) {
    Id& id = pointers_[{storage, type}];
    if (id == 0) id = declare_type(spv::OpTypePointer, {storage, type});
    return id;
  }

  void declare_report(std::uint32_t binding) {
    const bool old = module_.minor_version() < 3;
    storage_ = old ? spv::StorageClassUniform : spv::StorageClassStorageBuffer;
    const Id words = declare_type(spv::OpTypeRuntimeArray, {uint_});
    const Id block = declare_type(spv::OpTypeStruct, {words});
    report_ = emit(globals_, spv::OpVariable, pointer(storage_, block), {storage_});
    for (const Words& decoration :
         {Words{words, spv::DecorationArrayStride, 4},
          {block, old ? spv::DecorationBufferBlock : spv::DecorationBlock},
          {report_, spv::DecorationDescriptorSet, 0},
          {report_, spv::DecorationBinding, binding}}) {
      append_instruction(annotations_, spv::OpDecorate, decoration);
    }
    append_instruction(annotations_, spv::OpMemberDecorate,
                       Words{block, 0, spv::DecorationOffset, 0});
    for (Id* variable : {&last_slot_, &last_index_}) {
      *variable = emit(globals_, spv::OpVariable, pointer(spv::StorageClassPrivate, uint_),
                       {spv::StorageClassPrivate, constant(0)});
    }
  }

  Id load(Id variable) { return emit(body_, spv::OpLoad, uint_, {variable}); }
  void store(Id to, Id value) { append_instruction(body_, spv::OpStore, Words{to, value}); }

  void report() {
    const Id word = emit(body_, spv::OpAccessChain, pointer(storage_, uint_),
                         {report_, constant(0), load(last_slot_)});
    store(word, load(last_index_));
  }

  Id as_uint(Id value) {
    if (module_.definition(value)[0] == uint_) return value;
    const bool same_width = module_.type_of(value)[1] == 32;
    return emit(body_, same_width ? spv::OpBitcast : spv::OpUConvert, uint_, {value});
  }

  /// The index, or zero in its place where it is past the length.
  Id checked(Id index, Id length, Id variable) {
    const auto [slot, fresh] = slots_.try_emplace(variable, variables_.size());
    if (fresh) variables_.push_back(variable);
    const Id wanted = as_uint(index);
    const Id past = emit(body_, spv::OpUGreaterThanEqual, bool_, {wanted, length});
    const auto if_past = [&](Id then, Id otherwise) {
      return emit(body_, spv::OpSelect, uint_, {past, then, otherwise});
    };
    store(last_slot_, if_past(constant(slot->second), load(last_slot_)));
    store(last_index_, if_past(wanted, load(last_index_)));
    return if_past(constant(0), wanted);
  }

  /// The chain's operands, made to start at the variable: only that leads to an open array's
  /// length. The links before this one have been checked already.
  Words guarded(const Instruction& chain) {
    const auto earlier = paths_.find(chain[2]);
    Words path = earlier == paths_.end() ? Words{chain[2]} : earlier->second;
    const std::size_t own = path.size();
    path.insert(path.end(), chain.operands.begin() + 3, chain.operands.end());
    const std::uint32_t storage = module_.type_of(path[0])[1];
    Id outer = 0;
    Id type = module_.pointee_of(path[0]);
    for (std::size_t i = 1; i < path.size(); ++i) {
      const Instruction& at = module_.definition(type);
      if (i >= own && at.op == spv::OpTypeArray) {
        path[i] = checked(path[i], as_uint(at[2]), path[0]);
      } else if (i >= own && at.op == spv::OpTypeRuntimeArray && outer != 0) {
        const Id block =
            i == 2 ? path[0]
                   : emit(body_, spv::OpAccessChain, pointer(storage, outer),
                          {path.begin(), path.begin() + static_cast<std::ptrdiff_t>(i) - 1});
        const auto member = static_cast<std::uint32_t>(module_.constant(path[i - 1]));
        path[i] =
            checked(path[i], emit(body_, spv::OpArrayLength, uint_, {block, member}), path[0]);
      }
      outer =
          std::exchange(type, at[at.op == spv::OpTypeStruct ? 1 + module_.constant(path[i]) : 1]);
    }
    Words words{chain[0], chain[1], chain[2]};
    words.insert(words.end(), path.begin() + static_cast<std::ptrdiff_t>(own), path.end());
    paths_[chain[1]] = std::move(path);
    return words;
  }

  const Module& module_;
  const Instruction& entry_;
  Id next_id_;
  Id bool_ = 0;
  Id uint_ = 0;
  Id report_ = 0;
  Id last_slot_ = 0;
  Id last_index_ = 0;
  std::uint32_t storage_ = 0;
  Spirv annotations_;
  Spirv globals_;
  Spirv body_;
  std::map<std::uint32_t, Id> constants_;
  std::map<std::pair<std::uint32_t, Id>, Id> pointers_;
  std::map<Id, Words> paths_;
  std::map<Id, std::uint32_t> slots_;
  std::vector<Id> variables_{0};
};

}  // namespace

Bounded with_bounds_checks(const Module& module, const std::string& entry, std::uint32_t binding) {
  return Rewriter(module, entry, binding).rewrite();
}

}  // namespace vkdyno::engine
