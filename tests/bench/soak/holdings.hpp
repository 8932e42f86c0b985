#pragma once

#include <filesystem>

namespace vkdyno::bench {

/// What a process holds at one moment, and so could leak.
struct Holdings {
  double resident_bytes = 0;  ///< Without pages of files, which the kernel drops as it likes.
  double descriptors = 0;
  double threads = 0;
  double mappings = 0;  ///< The stack of a thread that ended and was never joined shows here.
  double children = 0;  ///< Zombies too.
  double files = 0;     ///< With folders, at any depth.
};

Holdings holdings_of(int process, const std::filesystem::path& its_folder);

}  // namespace vkdyno::bench
