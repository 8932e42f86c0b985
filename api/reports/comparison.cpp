#include "api/reports/comparison.hpp"

#include "api/message.hpp"
#include "api/reports/comparison_table.hpp"
#include "core/json.hpp"

namespace vkdyno::api {

std::string render(const core::Comparison& comparison, ComparisonFormat format) {
  return format == ComparisonFormat::json ? core::to_json(comparison) + '\n'
                                          : comparison_table(comparison);
}

std::string_view media_type(ComparisonFormat format) {
  return format == ComparisonFormat::json ? json_type : "text/plain; charset=utf-8";
}

}  // namespace vkdyno::api
