// Who may talk to the daemon. Loopback keeps other machines out, but not web pages: the user's
// browser sends their requests from this machine. Those carry the page's Origin, or after DNS
// rebinding the page's own name as Host.
#pragma once

#include <optional>

#include "api/message.hpp"

namespace vkdyno::server {

/// The reply for a request that must not be served. It needs only the headers.
std::optional<api::Response> refuse_foreign(const api::Request& request);

}  // namespace vkdyno::server
