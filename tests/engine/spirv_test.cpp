#include <doctest/doctest.h>

#include "engine/compiler/compiler.hpp"
#include "engine/spirv/matrices.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

constexpr const char* sharing_shader = R"(#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Out { float result; };
shared float table[WORDS];
void main() {
  coopmat<float, SCOPE, 16, 16, gl_MatrixUseAccumulator> matrix;
  result = matrix[0] + table[gl_LocalInvocationIndex];
})";

}  // namespace

TEST_CASE("a workgroup's matrix needs the shared memory that the device reserves for it") {
  const engine::MatrixShape shape{16, 16, 16, "f16", "f16", "f32", "f32"};
  engine::DeviceInfo info{.max_shared_bytes = 4096,
                          .matrix_shapes = {shape},
                          .flexible_matrix_shapes = {shape},
                          .max_flexible_matrix_dimension = 256,
                          .matrix_reserved_shared_bytes = 1024};
  info.flexible_matrix_shapes[0].workgroup_size = 32;
  const Lavapipe lavapipe;
  engine::Compiler compiler(lavapipe.setup, {});
  const auto check = [&](const char* scope, int words) {
    const engine::Module module(
        compiler.compile({.name = "sharing.comp",
                          .text = sharing_shader,
                          .defines = {{"SCOPE", scope}, {"WORDS", std::to_string(words)}}}));
    engine::require_matrices(info, module, engine::reflect(module, {}));
  };

  CHECK_NOTHROW(check("gl_ScopeSubgroup", 1024));
  CHECK_NOTHROW(check("gl_ScopeWorkgroup", 768));
  const core::Error error = error_of([&] { check("gl_ScopeWorkgroup", 769); });
  CHECK(error.kind() == core::ErrorKind::unsupported);
  CHECK(contains(error.what(), "3072 bytes of shared memory"));
}

}  // namespace vkdyno::test
