#pragma once

namespace vkdyno::test {

/// In `./dev sanitize`, where a process's memory is mostly the sanitizer's.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

}  // namespace vkdyno::test
