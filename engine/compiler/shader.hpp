#pragma once

#include <map>
#include <string>
#include <vector>

namespace vkdyno::engine {

using Defines = std::map<std::string, std::string>;

enum class Language { glsl, assembly, binary };

/// All that decides the SPIR-V of a compute shader. It is what the compiler process is sent, and
/// what comes back has passed validation.
struct Shader {
  std::string name;  ///< Its path, for messages and as the place where includes start.
  std::string text;  ///< Or the bytes of a binary. CRLF and a byte-order mark do no harm.
  Defines defines;
  std::map<std::string, std::string> includes;  ///< By path. No other file can be included.
  std::vector<std::string> include_dirs;
  Language language = Language::glsl;
  /// As in "vulkan1.2", "vulkan1.1spv1.4" or "spv1.3". By default GLSL gets Vulkan 1.1, and SPIR-V
  /// the oldest Vulkan that takes it.
  std::string target_env;
  std::vector<std::string> passes;  ///< Flags of spirv-opt.
};

}  // namespace vkdyno::engine
