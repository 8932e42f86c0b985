#pragma once

#include <string_view>

#include "api/transfer/import.hpp"

namespace vkdyno::api {

/// Google Benchmark's JSON, or the Bencher Metric Format.
Import import_json(std::string_view text, const ImportOptions& options);

}  // namespace vkdyno::api
