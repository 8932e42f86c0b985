#include <format>

#include "cli/options.hpp"
#include "server/daemon.hpp"

namespace vkdyno::cli {
namespace {

std::filesystem::path default_data_folder() {
  // The XDG specification says to ignore a relative path.
  const std::filesystem::path data_home = environment_value("XDG_DATA_HOME");
  if (data_home.is_absolute()) return data_home / "vkdyno";
  const std::filesystem::path home = environment_value("HOME");
  if (home.empty()) throw usage_error("--data is needed, since HOME is not set");
  return home / ".local/share/vkdyno";
}

}  // namespace

Exit serve_command(Options& options) {
  server::Options daemon{.setup = engine::default_setup()};
  bool no_worker = false;
  options.option("--listen", "HOST:PORT", daemon.listen,
                 std::format("A loopback address; port 0 takes a free one (default {})",
                             server::default_listen));
  options.option("--data", "DIR", daemon.data, "Holds the database (default ~/.local/share/vkdyno)")
      .environment("VKDYNO_DATA");
  options.flag("--no-worker", no_worker, "Run no jobs on this machine");
  options.option("--host-name", "NAME", daemon.setup.host,
                 "This machine's name in history; set it where the real one changes");
  options.allow_config_file();
  options.parse();

  if (daemon.setup.host.empty()) throw usage_error("--host-name: must not be empty");
  if (daemon.data.empty()) daemon.data = default_data_folder();
  daemon.workers = !no_worker;
  server::serve(daemon);
  return Exit::fine;
}

}  // namespace vkdyno::cli
