// Some mistakes in a benchmark's description show only once its shaders are compiled. They fail
// that benchmark, with a reason that tells them from a fault in the shader or the driver.
#pragma once

#include <string_view>

#include "core/result.hpp"

namespace vkdyno::core {

inline constexpr std::string_view bad_input_prefix = "bad input: ";

inline bool is_bad_input(const Result& result) {
  return result.status == Status::failed && result.reason.starts_with(bad_input_prefix);
}

}  // namespace vkdyno::core
