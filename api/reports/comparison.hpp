// A comparison in each format that the API and the command line offer.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/base/enum_names.hpp"
#include "core/model/comparison.hpp"

namespace vkdyno::api {

/// `commit` is shader-db's text and then ministat's, for a commit message.
enum class ComparisonFormat { json, table, markdown, ministat, shader_db, commit };
VKDYNO_ENUM_NAMES(ComparisonFormat, "json", "table", "markdown", "ministat", "shader-db", "commit")

std::string render(const core::Comparison& comparison, ComparisonFormat format);
/// The outcome of a comparison that could not judge the edits of these kernels. Empty for none.
std::string unchecked_outcome(std::span<const std::string> kernels, ComparisonFormat format);

/// Puts an outcome that overrides the verdict where readers look: at the top of Markdown, and at
/// the end of other text. An empty one adds nothing.
std::string with_outcome(std::string report, std::string_view outcome, ComparisonFormat format);

std::string_view media_type(ComparisonFormat format);

/// Whether the format is made from the rows' rounds.
inline bool shows_rounds(ComparisonFormat format) {
  return format == ComparisonFormat::ministat || format == ComparisonFormat::commit;
}

}  // namespace vkdyno::api
