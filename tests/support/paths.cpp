#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace vkdyno::test {

namespace fs = std::filesystem;

fs::path source_dir() {
  return VKDYNO_SOURCE_DIR;
}

fs::path build_dir() {
  return VKDYNO_BUILD_DIR;
}

fs::path outside_data() {
  return source_dir().parent_path() / "shared" / "data";
}

bool has_outside_data() {
  return fs::is_directory(outside_data());
}

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "vkdyno-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(const fs::path& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace vkdyno::test
