#include "engine/compiler/cache.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

#include "core/base/hash.hpp"

namespace vkdyno::engine {
namespace {

namespace fs = std::filesystem;

/// Opens each file. It covers the key too, so that a file cannot stand in for another.
std::string checksum(const std::string& key, const std::string& content) {
  return core::sha256(key + content);
}

std::uintmax_t room_for(std::uintmax_t bytes) {
  constexpr std::uintmax_t block = 4096;
  return (bytes / block + 1) * block;
}

/// Other processes may write and delete meanwhile.
void trim(const fs::path& folder, std::uintmax_t most_bytes) {
  struct File {
    fs::file_time_type written;
    std::uintmax_t room;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    // Only a plain file has a size.
    const std::uintmax_t bytes = entry->file_size(error);
    if (!error) files.push_back({entry->last_write_time(error), room_for(bytes), entry->path()});
  }
  std::ranges::sort(files, std::greater(), &File::written);
  std::uintmax_t total = 0;
  for (const File& file : files) {
    total += file.room;
    if (total > most_bytes) fs::remove(file.path, error);
  }
}

}  // namespace

std::optional<std::string> DiskCache::read(const std::string& key) const {
  if (folder.empty()) return std::nullopt;
  std::ifstream in(folder / key, std::ios::binary);
  std::string stated;
  std::getline(in, stated);
  std::ostringstream rest;
  rest << in.rdbuf();
  std::string content = std::move(rest).str();
  if (stated != checksum(key, content)) return std::nullopt;
  return content;
}

void DiskCache::write(const std::string& key, const std::string& content) const {
  if (folder.empty()) return;
  std::error_code error;
  fs::create_directories(folder, error);
  // A reader that finds only a part of it takes the file for damaged.
  std::ofstream(folder / key, std::ios::binary) << checksum(key, content) << '\n' << content;

  // Trimming looks at every file, so it happens about once for each sixteenth of the limit that is
  // written. Leaving that to chance needs no count that processes would have to share.
  std::random_device random;
  if (random() % (most_bytes / 16 + 1) < room_for(content.size())) trim(folder, most_bytes);
}

}  // namespace vkdyno::engine
