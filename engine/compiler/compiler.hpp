#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/compiler/shader.hpp"
#include "engine/engine.hpp"
#include "engine/gpu/workload.hpp"
#include "engine/process/child.hpp"

namespace vkdyno::engine {

/// Compiles the shaders of one job, each once, in a child process that starts only when the cache
/// on disk lacks one. A cache that is damaged or cannot be written only costs time.
class Compiler {
 public:
  Compiler(Setup setup, std::stop_token stop);

  /// Throws `failed` with glslang's message.
  const Spirv& compile(const Shader& shader);

 private:
  std::string ask_child(const std::string& request);

  Setup setup_;
  std::stop_token stop_;
  std::optional<Child> child_;
  std::map<std::string, Spirv> compiled_;
};

}  // namespace vkdyno::engine
