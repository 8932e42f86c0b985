#pragma once

#include <span>
#include <string>

#include "core/base/function_ref.hpp"
#include "core/model/comparison.hpp"
#include "core/model/result.hpp"
#include "core/model/shader_changes.hpp"

namespace vkdyno::compare {

/// The two values of a shader whose statistic has changed.
struct Affected {
  std::size_t shader = 0;
  double base = 0;
  double head = 0;
};

/// `name_of` names an Affected::shader.
core::ShaderChanges summarize(std::span<const Affected> affected, core::Better better,
                              core::FunctionRef<std::string(std::size_t)> name_of);

/// Gives each exact total of a folder's shaders the changes of its parts, which are rows beside it.
void summarize_folders(std::span<core::ComparisonRow> rows);

}  // namespace vkdyno::compare
