#include "engine/compiler/compiler.hpp"

#include "core/base/hash.hpp"
#include "engine/compiler/cache.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {

Compiler::Compiler(Setup setup, std::stop_token stop)
    : setup_(std::move(setup)), stop_(std::move(stop)) {
  // Those settings choose a driver, and must not choose our libraries too.
  setup_.environment = {{compile_limit_variable, std::to_string(setup_.compile_limit.count())}};
}

const Spirv& Compiler::compile(const Shader& shader) {
  const std::string request = wire::encode(shader);
  if (fingerprint_.empty()) fingerprint_ = ask_child({});
  const std::string key = core::sha256(fingerprint_ + request);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;

  const DiskCache cache{setup_.cache};
  auto code = cache.read(key);
  if (!code) {
    code = wire::encode(wire::decode<Compiled>(ask_child(request)).code);
    cache.write(key, *code);
  }
  return compiled_[key] = wire::decode<Spirv>(*code);
}

Compiled Compiler::compile_timed(const Shader& shader) {
  return wire::decode<Compiled>(ask_child(wire::encode(shader)));
}

std::string Compiler::ask_child(const std::string& request) {
  if (!child_) child_.emplace(setup_.compiler, "shader compiler", setup_, stop_);
  try {
    child_->send(request);
    return child_->receive();
  } catch (const core::Error&) {
    child_.reset();
    throw;
  }
}

}  // namespace vkdyno::engine
