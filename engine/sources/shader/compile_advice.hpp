// Compiles a user's shader, and names the likely cause where the compiler's message does not.
#pragma once

#include "engine/measure/output.hpp"

namespace vkdyno::engine {

Spirv compile_with_advice(const Shader& shader, const Compile& compile);

}  // namespace vkdyno::engine
