#include "engine/compiler/pool.hpp"

#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

std::string key_of(const Shader& shader) {
  return core::sha256(wire::encode(shader));
}

}  // namespace

Spirv CompilerPool::compile(const Shader& shader) {
  const auto known = answers_.empty() ? answers_.end() : answers_.find(key_of(shader));
  if (known == answers_.end()) return compiler_.compile(shader);
  if (const auto* error = std::get_if<std::exception_ptr>(&known->second)) {
    std::rethrow_exception(*error);
  }
  return std::get<Spirv>(known->second);
}

bool CompilerPool::was_compiled_ahead(const Shader& shader) const {
  return answers_.contains(key_of(shader));
}

void CompilerPool::compile_ahead(std::span<const Shader> shaders) {
  std::vector<std::pair<const Shader*, Answer*>> wanted;
  for (const Shader& shader : shaders) {
    const auto [answer, is_new] = answers_.try_emplace(key_of(shader));
    if (is_new) wanted.emplace_back(&shader, &answer->second);
  }
  std::vector<std::optional<Compiler>> helpers(core::core_count());
  // A new process takes about as long to start as a few shaders take to compile.
  core::share_out(wanted.size(), wanted.size() / 2, [&](std::size_t i, std::size_t thread) {
    std::optional<Compiler>& helper = helpers[thread];
    if (thread > 0 && !helper) helper.emplace(setup_, stop_);
    try {
      *wanted[i].second = (helper ? *helper : compiler_).compile(*wanted[i].first);
    } catch (const core::Error&) {
      *wanted[i].second = std::current_exception();
    }
  });
}

}  // namespace vkdyno::engine
