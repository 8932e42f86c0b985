#pragma once

#include <filesystem>
#include <string>

#include "tests/support/paths.hpp"

namespace vkdyno::test {

/// Makes FOLDER/drivers/NAME a build of the lavapipe that tests use, with these settings.
std::filesystem::path install_lavapipe(const TempDir& folder, const std::string& name,
                                       const std::string& settings = {});

/// lavapipe then has half its usual vector width and subgroup size.
inline constexpr const char* narrow_vectors = "LP_NATIVE_VECTOR_WIDTH=128\n";

}  // namespace vkdyno::test
