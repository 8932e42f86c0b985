#include "tests/bench/soak/holdings.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>

#include <unistd.h>

namespace vkdyno::bench {
namespace {

namespace fs = std::filesystem;

template <class Iterator>
double count(const Iterator& first) {
  return static_cast<double>(std::distance(first, Iterator()));
}

/// A process that ends meanwhile counts as nobody's child.
bool is_child(const fs::path& process, int parent) {
  std::ifstream status(process / "status");
  const std::string wanted = "PPid:\t" + std::to_string(parent);
  for (std::string line; std::getline(status, line);) {
    if (line == wanted) return true;
  }
  return false;
}

}  // namespace

Holdings holdings_of(int process, const fs::path& its_folder) {
  const fs::path proc = fs::path("/proc") / std::to_string(process);
  double mapped_pages = 0;
  double resident_pages = 0;
  double file_pages = 0;
  std::ifstream(proc / "statm") >> mapped_pages >> resident_pages >> file_pages;
  std::ifstream maps(proc / "maps");
  const auto mappings = std::count(std::istreambuf_iterator(maps), {}, '\n');
  const auto children = std::ranges::count_if(
      fs::directory_iterator("/proc"), [&](const auto& entry) { return is_child(entry, process); });
  return {.resident_bytes = (resident_pages - file_pages) * getpagesize(),
          .descriptors = count(fs::directory_iterator(proc / "fd")),
          .threads = count(fs::directory_iterator(proc / "task")),
          .mappings = static_cast<double>(mappings),
          .children = static_cast<double>(children),
          .files = count(fs::recursive_directory_iterator(its_folder))};
}

}  // namespace vkdyno::bench
