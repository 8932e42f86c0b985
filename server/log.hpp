// The daemon's log, on standard error. Only log.cpp includes spdlog, which is slow to compile.
#pragma once

#include <string_view>

namespace vkdyno::server {

/// Messages may hold users' text: each stays on one line.
void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace vkdyno::server
