#include "engine/sources/shader/compile_advice.hpp"

#include <algorithm>
#include <cctype>
#include <format>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "engine/sources/shader/context.hpp"

namespace vkdyno::engine {
namespace {

/// Empty for a message that is not the compiler's.
std::string_view first_error_in(std::string_view message) {
  constexpr std::string_view opening = " does not compile: ";
  const std::size_t start = message.find(opening);
  if (start == std::string_view::npos) return {};
  return core::split(message.substr(start + opening.size()), '\n').front();
}

/// The code on the line that a message of the form "FILE:LINE: cause" names, and on the last line
/// of code before it.
std::pair<std::string_view, std::string_view> lines_at(const Shader& shader,
                                                       std::string_view message) {
  const auto place = core::split(message.substr(0, message.find(": ")), ':');
  const auto included = shader.includes.find(std::string(place.front()));
  const auto lines =
      core::split(included != shader.includes.end() ? included->second : shader.text, '\n');
  const auto number = static_cast<std::size_t>(core::parse_integer(place.back()).value_or(0));
  if (number == 0 || number > lines.size()) return {};
  const auto code_of = [](std::string_view line) {
    return core::trim(line.substr(0, line.find("//")));
  };
  std::string_view before;
  for (std::size_t i = number - 1; i > 0 && before.empty(); --i) before = code_of(lines[i - 1]);
  return {code_of(lines[number - 1]), before};
}

bool may_lack_semicolon(std::string_view line) {
  if (line.empty() || line.starts_with('#')) return false;
  return std::isalnum(static_cast<unsigned char>(line.back())) != 0 || line.ends_with(')') ||
         line.ends_with(']');
}

/// The words in capitals that are not the shader's macros.
std::vector<std::string> capital_words(const Shader& shader, std::string line) {
  std::vector<std::string> words;
  std::ranges::replace_if(
      line, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '{'; }, ' ');
  // The name before a brace is that of a block.
  for (const std::string_view part : core::split(line, '{')) {
    const auto all = core::split(core::trim(part), ' ');
    for (const std::string_view& word : all) {
      const bool names_block = &word == &all.back() && part.end() != std::string_view(line).end();
      const bool in_capitals =
          !word.empty() && std::isupper(static_cast<unsigned char>(word[0])) != 0 &&
          std::ranges::none_of(word, [](unsigned char c) { return std::islower(c) != 0; });
      if (in_capitals && !names_block && !shader.defines.contains(std::string(word)))
        words.emplace_back(word);
    }
  }
  return words;
}

}  // namespace

std::string constant_under_macro(const Shader& shader, std::string_view message) {
  const std::string_view first = first_error_in(message);
  if (first.empty()) return {};
  const auto [line, before] = lines_at(shader, first);
  if (!mentions(line, "constant_id") && !(mentions(before, "constant_id") && before.ends_with(')')))
    return {};
  const std::string_view declaration = core::trim(line.substr(0, line.rfind('=')));
  const std::string name(declaration.substr(declaration.find_last_of(" \t") + 1));
  return shader.defines.contains(name) ? name : "";
}

/// A macro that is not defined is left as a name, and glslang only sees bad syntax.
Spirv compile_with_advice(const Shader& shader, const Compile& compile) try {
  return compile(shader);
} catch (const core::Error& error) {
  const std::string_view message = error.what();
  const std::string_view first = first_error_in(message);
  if (first.empty()) throw;
  // Programs that have both languages often name the HLSL as they do the GLSL.
  if (shader.language == Language::glsl && shader.text.find("[numthreads") != std::string::npos) {
    refuse_description(
        std::format("{0} is HLSL, which vkdyno does not compile: run `dxc -spirv -T cs_6_6 -E main "
                    "{0} -Fo {0}.spv`, and give it {0}.spv",
                    shader.name));
  }
  if (const std::string name = constant_under_macro(shader, message); !name.empty()) {
    throw core::Error(
        error.kind(),
        std::format("{0}\n{1} is a specialization constant, and no macro: give --spec {1}=VALUE",
                    message, name));
  }
  const auto [line, before] = lines_at(shader, first);
  const bool has_stray_name =
      first.find("syntax error, unexpected IDENTIFIER") != std::string_view::npos &&
      !may_lack_semicolon(before);
  for (const std::string& word : capital_words(shader, std::string(line))) {
    if (!has_stray_name && first.find(std::format("'{}' : ", word)) == std::string_view::npos)
      continue;
    throw core::Error(
        error.kind(),
        std::format("{0}\nThe likely cause is that the macro {1} is not defined: give "
                    "-D{1}=VALUE, or the macro under which the shader defines it",
                    message, word));
  }
  if (!has_stray_name || line.empty()) throw;
  throw core::Error(error.kind(),
                    std::format("{}\nThe line is {}. If a type there is a macro that your program "
                                "defines, give -DNAME=VALUE",
                                message, core::in_quotes(line)));
}

}  // namespace vkdyno::engine
