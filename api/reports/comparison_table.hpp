#pragma once

#include <string>

#include "core/comparison.hpp"

namespace vkdyno::api {

/// For a terminal: the rows, what was not compared, and a last line with the verdict.
std::string comparison_table(const core::Comparison& comparison);

}  // namespace vkdyno::api
