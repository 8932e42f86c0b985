#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace vkdyno::engine {

/// Compiled shaders and other findings, a file each, shared by all of a user's processes. One that
/// is damaged or cannot be written only costs time.
struct DiskCache {
  std::optional<std::string> read(const std::string& key) const;

  /// Now and then it also deletes the oldest files, down to `most_bytes`.
  void write(const std::string& key, const std::string& content) const;

  std::filesystem::path folder;  ///< Empty for no cache.
  std::uintmax_t most_bytes = 256U << 20U;
};

}  // namespace vkdyno::engine
