#include "engine/sources/shader/stage.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <format>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/work/files.hpp"
#include "core/work/includes.hpp"
#include "engine/sources/shader/compile_advice.hpp"
#include "engine/sources/shader/numbers.hpp"
#include "engine/spirv/local_size.hpp"

namespace vkdyno::engine {
namespace {

Language language_of(const std::string& path) {
  const std::string lower = core::lower_case(path);
  if (lower.ends_with(".spv")) return Language::binary;
  return lower.ends_with(".spvasm") ? Language::assembly : Language::glsl;
}

/// Whether a parameter is also a macro. It takes the place of a plain define, not of a formula.
bool is_macro(const Context& context, const core::DispatchSpec& step, const std::string& param) {
  const auto is_lower = [](unsigned char c) { return std::islower(c) != 0; };
  const auto define = step.defines.find(param);
  const bool is_derived = define != step.defines.end() &&
                          core::format_scalar(define->second).find("${") != std::string::npos;
  return std::ranges::none_of(param, is_lower) && !is_derived && !step.spec.contains(param) &&
         !step.push.contains(param) && !context.description.uniforms.contains(param);
}

void note_macros(Context& context, const Shader& shader) {
  for (const auto& define : shader.defines) {
    const std::string_view name = define.first;
    const auto names_it = [&](const auto& other) {
      return mentions(std::get<1>(other), name.substr(0, name.find('(')));
    };
    bool& named = context.macros[define.first];
    named = named || names_it(std::tie(shader.name, shader.text)) ||
            std::ranges::any_of(shader.includes, names_it) ||
            std::ranges::any_of(shader.defines, names_it);
  }
}

Shader shader_of(Context& context, const core::DispatchSpec& step) {
  const core::Files& files = context.work.files;
  const auto& [path, file] = context.file(step.shader);
  const std::string& text = file.bytes();
  Shader shader{.name = path,
                .text = text,
                .include_dirs = context.description.include_dirs,
                .language = language_of(path),
                .target_env = context.description.target_env,
                .passes = context.description.optimize};
  if (shader.language != Language::glsl) return shader;
  for (const auto& [name, value] : step.defines) shader.defines[name] = context.scope.text(value);
  for (const auto& [name, value] : context.scope.params()) {
    if (!is_macro(context, step, name)) continue;
    shader.defines[name] = macro_text(value);
    context.macro_params.insert(name);
  }
  // Only what it may include, or a folder's shaders would each carry all the others.
  const auto find = [&](const std::string& other) {
    return files.contains(other) ? &files.at(other).bytes() : nullptr;
  };
  for (const std::string& other : core::included_paths(
           path, text, shader.include_dirs, find, {shader.defines.begin(), shader.defines.end()})) {
    shader.includes.emplace(other, files.at(other).bytes());
  }
  note_macros(context, shader);
  return shader;
}

/// A parameter in capitals is no macro where the GLSL has a specialization constant of its name.
/// Returns those parameters.
std::vector<std::string> compile_program(const Context& context, Shader& shader,
                                         const Compile& compile, Program& program) {
  for (std::vector<std::string> constants;;) {
    try {
      program.code = compile_with_advice(shader, compile);
      return constants;
    } catch (const core::Error& error) {
      const std::string name = constant_under_macro(shader, error.what());
      if (!context.scope.params().contains(name)) throw;
      shader.defines.erase(name);
      constants.push_back(name);
    }
  }
}

/// Lets the parameter set the constant of its name, unless `spec` sets that already.
void tie_to_constant(Context& context, Stage& stage, const std::string& name) {
  for (const SpecConstant& constant : stage.interface.spec) {
    if (std::ranges::count(constant.names, name) > 0 &&
        context.spec.find(stage.step.spec, constant.names) == nullptr) {
      stage.step.spec[name] = {name};
    }
  }
}

void specialize(Context& context, Stage& stage) {
  for (const auto& [key, bytes] : stage.step.spec_bytes) {
    if (core::parse_integer(key).value_or(-1) >= 0) continue;
    refuse_description(std::format("`spec_bytes` takes ids, and not {}", core::in_quotes(key)));
  }
  for (const SpecConstant& constant : stage.interface.spec) {
    // The workgroup's size must be the named constant's, unless a captured program left it so.
    if (constant.has_two_defaults && context.description.calls == 0) {
      stage.program.specialization[constant.id] =
          bytes_of(constant.bits).substr(0, size_of(constant.type));
    }
    const auto raw = stage.step.spec_bytes.find(std::to_string(constant.id));
    if (raw != stage.step.spec_bytes.end())
      stage.program.specialization[constant.id] = raw->second.bytes;
    const auto* given = context.spec.find(stage.step.spec, constant.names);
    if (given == nullptr) continue;
    const auto& [name, values] = *given;
    if (values.size() != 1) {
      refuse_description(std::format("{} takes one number, not {}", name, values.size()));
    }
    Bytes& bytes = stage.program.specialization[constant.id] = Bytes(size_of(constant.type), '\0');
    put_exactly(constant.type, context.scope.number(values[0]), bytes.data(), name);
  }
}

/// Sets the constants that give the size, and rewrites the module for the axes that have none.
void set_local_size(Context& context, const Shader& shader, Stage& stage) {
  Program& program = stage.program;
  const Module module(program.code);
  const Id entry = module.entry_point(program.entry)[1];
  const LocalSize own = local_size_of(module, entry);
  std::array<std::uint32_t, 3> size{1, 1, 1};
  bool rewrites = false;
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    if (axis < stage.step.local_size.size()) {
      size[axis] = static_cast<std::uint32_t>(
          context.scope.whole(stage.step.local_size[axis], "local_size", 1, UINT32_MAX));
    }
    rewrites = rewrites || (!own.spec_ids[axis] && own.size[axis] != size[axis]);
    if (!own.spec_ids[axis]) continue;
    const std::uint32_t id = *own.spec_ids[axis];
    const auto& names = std::ranges::find(stage.interface.spec, id, &SpecConstant::id)->names;
    const auto* given = context.spec.find(stage.step.spec, names);
    if (given != nullptr && program.specialization.at(id) != bytes_of(size[axis])) {
      refuse_description(
          std::format("`local_size` and the constant {} give different sizes", given->first));
    }
    program.specialization[id] = bytes_of(size[axis]);
  }
  if (!rewrites) return;
  const auto names_it = [](const auto& file) {
    return mentions(std::get<1>(file), "gl_WorkGroupSize");
  };
  if (shader.language == Language::glsl && (names_it(std::tie(shader.name, shader.text)) ||
                                            std::ranges::any_of(shader.includes, names_it))) {
    refuse_description(std::format(
        "`local_size` cannot change gl_WorkGroupSize, which {} has as a fixed number: declare it "
        "with local_size_x_id, or with a macro",
        shader.name));
  }
  program.code = with_local_size(module, entry, size);
}

/// An address may be given for any byte offset, also within a member.
core::Constants take_addresses(Context& context, const Stage& stage, FindBuffer find,
                               Overlay& overlay) {
  core::Constants rest;
  for (const auto& [key, values] : stage.step.push) {
    const auto offset = static_cast<std::uint64_t>(core::parse_integer(key).value_or(-1));
    if (offset >= vast_size || offset + 8 > fixed_size(stage.interface.push) ||
        values.size() != 1 || !is_address(values[0])) {
      rest.emplace(key, values);
      continue;
    }
    context.push.find(stage.step.push, {&key, 1});
    overlay.add_address(context, offset, std::get<std::string>(values[0]),
                        pointer_type_at(stage.interface.push, offset), find);
  }
  return rest;
}

}  // namespace

std::array<std::uint64_t, 3> spread_out(const Interface& interface, std::uint64_t total) {
  std::size_t dimensions = 3;
  while (dimensions > 1 && interface.local_size[dimensions - 1] == 1) --dimensions;
  std::array<std::uint64_t, 3> sides{1, 1, 1};
  for (std::size_t axis = dimensions - 1; axis > 0; --axis) {
    const auto bits = static_cast<std::size_t>(std::bit_width(total | 1U) - 1);
    sides[axis] = std::uint64_t{1} << bits / (axis + 1);
    total /= sides[axis];
  }
  sides[0] = std::max<std::uint64_t>(total, 1);
  return sides;
}

Stage compile_stage(Context& context, core::DispatchSpec step, const Compile& compile) {
  Shader shader = shader_of(context, step);
  Stage stage{std::move(step), {.name = shader.name}};
  const std::vector<std::string> constants =
      compile_program(context, shader, compile, stage.program);
  Program& program = stage.program;
  stage.interface = reflect(Module(program.code), stage.step.entry);
  program.entry = stage.interface.entry;
  for (const std::string& name : constants) tie_to_constant(context, stage, name);
  specialize(context, stage);
  if (!stage.step.local_size.empty()) set_local_size(context, shader, stage);
  if (!program.specialization.empty() || !stage.step.local_size.empty()) {
    stage.interface = reflect(Module(program.code, program.specialization), program.entry);
  }
  if (const auto& size = stage.step.subgroup_size) {
    program.subgroup_size =
        static_cast<std::uint32_t>(context.scope.whole(*size, "subgroup_size", 1, 128));
  }
  // From SPIR-V 1.6 on, whole subgroups are the rule.
  program.full_subgroups =
      stage.step.full_subgroups.value_or(false) ||
      (stage.interface.uses_matrices && Module(program.code).minor_version() < 6);
  program.varying_subgroups = stage.step.varying_subgroups.value_or(false);
  program.robust_buffers = static_cast<Robustness>(stage.step.robust_buffers.value_or(0));
  program.robust_images = static_cast<Robustness>(stage.step.robust_images.value_or(0));
  return stage;
}

void set_push_constants(Context& context, const Stage& stage, Dispatch& dispatch, FindBuffer find) {
  const Interface& interface = stage.interface;
  Overlay overlay;
  const core::Constants by_name = take_addresses(context, stage, find, overlay);
  const std::vector<Address> by_offset = overlay.addresses;
  const auto is_given = [&](const Leaf& leaf) {
    return leaf.offset + size_of(leaf.type) <= stage.step.push_bytes.bytes.size() ||
           std::ranges::any_of(by_offset,
                               [&](const Address& one) { return leaf.offset - one.at < 8; });
  };
  const Block block{interface.push, interface.push_instance, 0, true};
  std::vector<std::string> missing;
  for (const auto& [name, member] :
       set_members(context, context.push, by_name, block, find, overlay)) {
    // A program may push just the part of an array that its shader reaches.
    if (member->used && std::ranges::none_of(member->leaves, is_given)) missing.push_back(name);
  }
  if (!missing.empty()) {
    if (context.description.steps.empty() && context.description.each.empty()) {
      context.push.require_known(stage.step.push);
    }
    refuse_description(std::format(
        "{} needs values for the push constants {}: give `push`, or --push-constant {}=VALUE",
        stage.program.name, core::join(missing, ", "), missing.front()));
  }
  if (std::ranges::none_of(interface.push, &Member::used)) return;
  dispatch.push = stage.step.push_bytes.bytes;
  dispatch.push.resize((fixed_size(interface.push) + 3) / 4 * 4);
  overlay.apply(dispatch.push);
  dispatch.addresses = std::move(overlay.addresses);
}

std::array<std::uint32_t, 3> group_counts(Context& context, const Stage& stage,
                                          const std::array<std::uint64_t, 3>& invocations) {
  const bool in_groups = !stage.step.groups.empty();
  const auto& sizes = in_groups ? stage.step.groups : stage.step.invocations;
  std::array<std::uint64_t, 3> sides{1, 1, 1};
  if (sizes.empty()) sides = invocations;
  std::array<std::uint32_t, 3> groups{};
  for (std::size_t axis = 0; axis < groups.size(); ++axis) {
    if (axis < sizes.size()) {
      sides[axis] =
          context.scope.whole(sizes[axis], in_groups ? "groups" : "invocations", 1, UINT32_MAX);
    }
    const std::uint64_t unit = in_groups ? 1 : stage.interface.local_size[axis];
    groups[axis] = static_cast<std::uint32_t>(
        std::min<std::uint64_t>((sides[axis] + unit - 1) / unit, UINT32_MAX));
  }
  return groups;
}

}  // namespace vkdyno::engine
