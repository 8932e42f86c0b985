#pragma once

#include <map>
#include <string>
#include <string_view>

#include "api/route.hpp"

namespace vkdyno::api {

struct Match {
  const Route* route = nullptr;  ///< Null when the path exists, but not with this method.
  std::map<std::string_view, std::string> segments;
  core::QueryParams params;
  std::string allowed;  ///< The path's methods, for an Allow header.
};

/// Decodes the target and finds its route. HEAD finds GET's. Throws for a target that is not a
/// URL, and for an unknown path.
Match match_route(const Routes& routes, std::string_view method, std::string_view target);

/// The name in a path segment such as "{id}"; empty for a literal segment.
std::string_view placeholder_name(std::string_view segment);

}  // namespace vkdyno::api
