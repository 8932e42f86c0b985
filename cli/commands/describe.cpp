#include <format>

#include <nlohmann/json.hpp>

#include "cli/print/output.hpp"
#include "cli/work/work.hpp"
#include "core/base/text.hpp"
#include "engine/sources/shader/outline.hpp"

namespace vkdyno::cli {
namespace {

using Json = nlohmann::ordered_json;

/// On one line, and with each list of one as its item.
std::string line_of(const Json& value) {
  if (value.is_primitive()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items()) {
    parts.push_back((value.is_object() ? Json(key).dump() + ": " : "") + line_of(item));
  }
  if (value.is_object()) return '{' + core::join(parts, ", ") + '}';
  return parts.size() == 1 ? parts.front() : '[' + core::join(parts, ", ") + ']';
}

/// As a person would write it: a line for each field, or for each of its entries where it is long.
std::string readable(const std::string& json) {
  constexpr std::size_t longest_line = 80;
  const Json description = Json::parse(json);
  std::vector<std::string> fields;
  for (const auto& [key, value] : description.items()) {
    std::string text = line_of(value);
    if (value.is_object() && text.size() > longest_line) {
      std::vector<std::string> entries;
      for (const auto& [name, item] : value.items()) {
        entries.push_back(std::format("    {}: {}", Json(name).dump(), line_of(item)));
      }
      text = std::format("{{\n{}\n  }}", core::join(entries, ",\n"));
    }
    fields.push_back(std::format("  {}: {}", Json(key).dump(), text));
  }
  return std::format("{{\n{}\n}}\n", core::join(fields, ",\n"));
}

}  // namespace

Exit describe_command(Options& options) {
  std::string path;
  ShaderOptions shader;
  options.argument("SHADER", path, "GLSL, SPIR-V or its assembly")
      .offers(Completion::file)
      .required();
  shader.declare(options);
  options.examples({"vkdyno describe blur.comp > blur.json",
                    "vkdyno describe soft_max.comp -DA_TYPE=float -DD_TYPE=float"});
  options.footer(
      "The shader's interface goes to standard error, and the description to standard output. Its\n"
      "paths start at this folder, and what the flags set is in it. Run it in the shader's git\n"
      "checkout, or in a folder above the shader, since a description reads nothing outside "
      "those.\n");
  options.parse();
  if (!is_shader_file(path)) {
    throw usage_error(core::in_quotes(path) +
                      " is no shader: give a .comp, .glsl, .spv or .spvasm file");
  }

  auto [interface, description, params] =
      engine::outline_of(engine::default_setup(), read_work({&path, 1}, shader).at(0));
  description.shader = path;
  description.include_dirs.assign(shader.include_dirs.begin(), shader.include_dirs.end());
  write_stderr(safe_lines(core::trim(interface)));
  note("Sizes and values in the description are placeholders: set them to your program's.");
  print(readable(core::write_json([&](core::Codec& codec) {
    DescriptionFile file{shader.name, params, description};
    codec.visit(file);
  })));
  return Exit::fine;
}

}  // namespace vkdyno::cli
