#pragma once

#include <string>

#include "api/route.hpp"

namespace vkdyno::api {

/// The OpenAPI 3.1 document of these routes, made from their tables and their types' descriptions.
std::string openapi_document(const Routes& routes);

}  // namespace vkdyno::api
