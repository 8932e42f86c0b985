// A user's shader runs first with every array index checked. So one that would stray out of its
// buffers is found out before it can fault the device, or measure what is not there.
#pragma once

#include <optional>
#include <string>

#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

struct Overrun {
  std::string shader;
  std::string array;
  std::uint32_t index = 0;
  std::vector<Range> buffers;  ///< What is bound there; none for the shader's own arrays.
};

std::string overrun_text(const Overrun& overrun);

/// Runs the plan once. Throws `failed` where a part of its first dispatch shows that the whole
/// would take too long.
std::optional<Overrun> find_overrun(Gpu& gpu, const Plan& plan);

}  // namespace vkdyno::engine
