#include "cli/service_options.hpp"

namespace vkdyno::cli {

void DataOptions::declare(Options& options) {
  options.option("--data", "DIR", given, "Holds the database (default ~/.local/share/vkdyno)")
      .environment("VKDYNO_DATA");
}

std::filesystem::path DataOptions::folder() const {
  if (!given.empty()) return given;
  // The XDG specification says to ignore a relative path.
  const std::filesystem::path data_home = environment_value("XDG_DATA_HOME");
  if (data_home.is_absolute()) return data_home / "vkdyno";
  const std::filesystem::path home = environment_value("HOME");
  if (home.empty()) throw usage_error("--data is needed, since HOME is not set");
  return home / ".local/share/vkdyno";
}

void LogOptions::declare(Options& options) {
  options.option("--log-format", "FORMAT", format, "text (default), or json: an object a line");
  options.option("--log-level", "LEVEL", level, "debug (every request), info (default) or warning");
}

}  // namespace vkdyno::cli
