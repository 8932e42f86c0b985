// A comparison in each format that the API and the command line offer.
#pragma once

#include <string>
#include <string_view>

#include "core/comparison.hpp"
#include "core/enum_names.hpp"

namespace vkdyno::api {

enum class ComparisonFormat { json, table };
VKDYNO_ENUM_NAMES(ComparisonFormat, "json", "table")

std::string render(const core::Comparison& comparison, ComparisonFormat format);
std::string_view media_type(ComparisonFormat format);

}  // namespace vkdyno::api
