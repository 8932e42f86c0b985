#include <format>

#include "cli/local_job.hpp"
#include "cli/service_options.hpp"
#include "server/daemon.hpp"

namespace vkdyno::cli {

Exit serve_command(Options& options) {
  server::Options daemon{.setup = engine::default_setup()};
  DataOptions data;
  LogOptions log;
  bool no_worker = false;
  options.option("--listen", "HOST:PORT", daemon.listen,
                 std::format("A loopback address; port 0 takes a free one (default {})",
                             server::default_listen));
  data.declare(options);
  declare_drivers(options, daemon.setup);
  options.flag("--no-worker", no_worker, "Run no jobs on this machine");
  options.option("--host-name", "NAME", daemon.setup.host,
                 "This machine's name in history; set it where the real one changes");
  options.option("--keep-samples", "TIME", daemon.keep_samples,
                 "Delete raw samples older than this, such as 90d; rounds always stay");
  options
      .option("--webhook", "URL", daemon.webhook,
              "Post alerts here, as JSON with a `text` for chat")
      .environment("VKDYNO_WEBHOOK");
  log.declare(options);
  options.allow_config_file();
  options.parse();

  if (daemon.setup.host.empty()) throw usage_error("--host-name: must not be empty");
  check_drivers(daemon.setup);
  log.apply();
  daemon.data = data.folder();
  daemon.workers = !no_worker;
  server::serve(daemon);
  return Exit::fine;
}

}  // namespace vkdyno::cli
