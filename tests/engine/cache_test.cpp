#include "engine/compiler/cache.hpp"

#include <doctest/doctest.h>

#include "tests/support/paths.hpp"

namespace vkdyno::test {

TEST_CASE("past its limit the shader cache loses its oldest files, and no folder") {
  namespace fs = std::filesystem;
  const TempDir folder;
  const fs::path other = folder.write("folder/file", "");
  // So small a cache is trimmed at every write. Ten small files fill it.
  const engine::DiskCache cache{folder.path(), 40'960};
  const auto long_ago = fs::last_write_time(other) - std::chrono::hours(100);
  for (int i = 0; i < 30; ++i) {
    cache.write(std::to_string(i), "code " + std::to_string(i));
    fs::last_write_time(folder.path() / std::to_string(i), long_ago + std::chrono::hours(i));
  }
  for (int i = 0; i < 20; ++i) CHECK_FALSE(cache.read(std::to_string(i)));
  for (int i = 20; i < 30; ++i) CHECK(cache.read(std::to_string(i)) == "code " + std::to_string(i));
  CHECK(fs::exists(other));
}

}  // namespace vkdyno::test
