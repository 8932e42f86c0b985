#pragma once

#include "api/message.hpp"

namespace vkdyno::api {

/// Whether it may hold a thread for long: it has a large body, exports, or waits for change
/// detection. The server keeps such requests from the threads that answer the others. It is a
/// quick guess, and a wrong one changes no reply.
bool may_take_long(const Request& request);

}  // namespace vkdyno::api
