#pragma once

#include <map>
#include <string>

namespace vkdyno::engine {

using Defines = std::map<std::string, std::string>;

/// All that decides the SPIR-V of a GLSL compute shader. It is what the compiler process is sent.
struct Shader {
  std::string name;
  std::string text;
  Defines defines;
  std::map<std::string, std::string> includes;  ///< By name. No other file can be included.
  int vulkan_minor = 1;                         ///< The target is Vulkan 1.x.
};

}  // namespace vkdyno::engine
