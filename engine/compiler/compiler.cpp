#include "engine/compiler/compiler.hpp"

#include <format>
#include <fstream>
#include <random>
#include <sstream>

#include <glslang/build_info.h>

#include "core/hash.hpp"
#include "core/version.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

namespace fs = std::filesystem;

std::string cache_key(const std::string& request) {
  return core::sha256(std::format("{} {}.{}.{} {}", core::version(), GLSLANG_VERSION_MAJOR,
                                  GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH, request));
}

/// Opens each file. It covers the name too, so that a file cannot stand in for another.
std::string checksum(const fs::path& file, const std::string& content) {
  return core::sha256(file.filename().string() + content);
}

std::optional<std::string> read_cached(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string stated;
  std::getline(in, stated);
  std::ostringstream rest;
  rest << in.rdbuf();
  std::string content = std::move(rest).str();
  if (stated != checksum(file, content)) return std::nullopt;
  return content;
}

void write_cached(const fs::path& file, const std::string& content) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  const fs::path draft = std::format("{}.{:x}", file.string(), std::random_device()());
  std::ofstream out(draft, std::ios::binary);
  out << checksum(file, content) << '\n' << content;
  out.close();
  if (out) fs::rename(draft, file, error);
  if (!out || error) fs::remove(draft, error);
}

}  // namespace

Compiler::Compiler(Setup setup, std::stop_token stop)
    : setup_(std::move(setup)), stop_(std::move(stop)) {
  // Those settings choose a driver, and must not choose our libraries too.
  setup_.environment.clear();
}

const Spirv& Compiler::compile(const Shader& shader) {
  const std::string request = wire::encode(shader);
  const std::string key = cache_key(request);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;

  const fs::path file = setup_.cache / key;
  const bool cached = !setup_.cache.empty();
  auto code = cached ? read_cached(file) : std::nullopt;
  if (!code) {
    code = wire::encode(ask_child(request).code);
    if (cached) write_cached(file, *code);
  }
  return compiled_[key] = wire::decode<Spirv>(*code);
}

Compiled Compiler::compile_timed(const Shader& shader) {
  return ask_child(wire::encode(shader));
}

Compiled Compiler::ask_child(const std::string& request) {
  if (!child_) child_.emplace(setup_.compiler, "shader compiler", setup_, stop_);
  try {
    child_->send(request);
    return wire::decode<Compiled>(child_->receive());
  } catch (const core::Error&) {
    child_.reset();
    throw;
  }
}

}  // namespace vkdyno::engine
