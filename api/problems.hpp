// Errors as RFC 9457 problem documents.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "api/message.hpp"

namespace vkdyno::api {

inline constexpr std::string_view problem_type = "application/problem+json";

Response problem(int status, const std::string& detail, const std::string& field = {});

/// Anything but a core::Error is our own fault.
Response problem(const std::exception_ptr& error);

}  // namespace vkdyno::api
