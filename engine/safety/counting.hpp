#pragma once

#include <cstdint>

namespace vkdyno::engine {

/// How a checked copy counts the bytes that are touched.
struct Counting {
  /// Without it, buffers that a program only reads are checked but not counted. Counting them is
  /// most of the copy's cost.
  bool inputs = true;
  std::uint32_t least_unit = 4;  ///< In bytes, and a power of two.
};

}  // namespace vkdyno::engine
