// The stages of the compiler program. Each throws `failed`, with the file and, for text, the line.
#pragma once

#include "engine/compiler/shader.hpp"
#include "engine/compiler/target.hpp"
#include "engine/gpu/workload.hpp"

namespace vkdyno::engine {

Spirv compile_glsl(const Shader& shader, Target target);
Spirv assemble(const Shader& shader, Target target);
Spirv read_binary(const Shader& shader);

/// By the rules of Vulkan.
void validate(const Shader& shader, Target target, const Spirv& code);

Spirv optimize(const Shader& shader, Target target, const Spirv& code);

}  // namespace vkdyno::engine
