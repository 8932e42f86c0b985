#include "cli/service_options.hpp"

#include <format>

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

fs::path xdg_folder(const char* variable, std::string_view below_home, std::string_view option) {
  // The XDG specification says to ignore a relative path.
  const fs::path base = environment_value(variable);
  if (base.is_absolute()) return base / "vkdyno";
  const fs::path home = environment_value("HOME");
  if (home.empty()) throw usage_error(std::format("{} is needed, since HOME is not set", option));
  return home / below_home / "vkdyno";
}

}  // namespace

void DataOptions::declare(Options& options) {
  options.option("--data", "DIR", given, "Holds the database (default ~/.local/share/vkdyno)")
      .environment("VKDYNO_DATA");
}

fs::path DataOptions::folder() const {
  return given.empty() ? xdg_folder("XDG_DATA_HOME", ".local/share", "--data") : given;
}

void OutboxOptions::declare(Options& options) {
  options
      .option("--outbox", "DIR", given,
              "Holds results until the daemon has them (default ~/.local/state/vkdyno/outbox)")
      .environment("VKDYNO_OUTBOX");
}

fs::path OutboxOptions::folder() const {
  if (!given.empty()) return given;
  return xdg_folder("XDG_STATE_HOME", ".local/state", "--outbox") / "outbox";
}

void LogOptions::declare(Options& options) {
  options.option("--log-format", "FORMAT", format, "text (default), or json: an object a line");
  options.option("--log-level", "LEVEL", level, "debug (every request), info (default) or warning");
}

}  // namespace vkdyno::cli
