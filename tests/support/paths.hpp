#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vkdyno::test {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

/// Data from other projects, in ../shared/data beside the checkout. It may be missing, so tests
/// that read it are marked `* doctest::skip(!has_outside_data())`.
std::filesystem::path outside_data();
bool has_outside_data();

/// A new folder, removed with all that is in it on destruction.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::filesystem::path& path() const { return path_; }

  /// Creates a file, and any folders above it. Returns its full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vkdyno::test
