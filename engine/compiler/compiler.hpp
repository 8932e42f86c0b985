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

/// The compiler process's answer. A stage that did not run took no time.
struct Compiled {
  Spirv code;
  core::Seconds glslang{};
  core::Seconds optimizer{};
};

/// Compiles the shaders of one job, each once, in a child process that starts only when the cache
/// on disk lacks one. A cache that is damaged or cannot be written only costs time.
class Compiler {
 public:
  Compiler(Setup setup, std::stop_token stop);

  /// Throws `failed` with the file, the line and the cause.
  const Spirv& compile(const Shader& shader);

  /// Compiles anew, whatever is cached.
  Compiled compile_timed(const Shader& shader);

 private:
  Compiled ask_child(const std::string& request);

  Setup setup_;
  std::stop_token stop_;
  std::optional<Child> child_;
  std::map<std::string, Spirv> compiled_;
};

}  // namespace vkdyno::engine
