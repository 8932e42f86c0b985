// Compiles a user's shader, and names the likely cause where the compiler's message does not.
#pragma once

#include "engine/measure/output.hpp"

namespace vkdyno::engine {

Spirv compile_with_advice(const Shader& shader, const Compile& compile);

/// The macro that has the name of a specialization constant, if that is what the message of a
/// failed compilation points at. Otherwise it is empty.
std::string constant_under_macro(const Shader& shader, std::string_view message);

}  // namespace vkdyno::engine
