#pragma once

#include <string_view>

#include "api/transfer/import.hpp"

namespace vkdyno::api {

/// A header, then a row for each measurement. Rows above the header are passed over.
Import import_csv(std::string_view text, const ImportOptions& options);

}  // namespace vkdyno::api
