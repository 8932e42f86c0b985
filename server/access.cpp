#include "server/access.hpp"

#include <format>

#include "api/problems.hpp"
#include "core/text.hpp"
#include "server/address.hpp"

namespace vkdyno::server {

std::optional<api::Response> refuse_foreign(const api::Request& request) {
  const std::string host = core::lower_case(request.header("host"));
  if (host.empty()) return api::problem(400, "the request has no Host header", "Host");

  // Any port will do, since a tunnel may change it.
  const auto address = parse_address(host);
  if (!address || !address->is_loopback) {
    return api::problem(
        403, std::format("this daemon answers only as localhost, not as {}", core::in_quotes(host)),
        "Host");
  }

  const auto origin = request.headers.find("origin");
  if (origin != request.headers.end() && core::lower_case(origin->second) != "http://" + host) {
    return api::problem(
        403, std::format("pages from {} may not use this daemon", core::in_quotes(origin->second)),
        "Origin");
  }
  return std::nullopt;
}

}  // namespace vkdyno::server
