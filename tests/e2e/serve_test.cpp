#include <csignal>

#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/jobs.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

using core::JobState;
namespace fs = std::filesystem;

TEST_CASE("a job that is running at a crash runs again, but not for ever") {
  Daemon daemon;
  const auto id = daemon.submit(long_job());
  const auto next = daemon.submit(cheap_job());
  for (int attempt = 1; attempt <= 3; ++attempt) {
    daemon.wait_until_running(id);
    CHECK(daemon.job(id).attempts == attempt);
    daemon.kill();
    daemon.start();
  }
  const core::Job job = daemon.job(id);
  CHECK(job.state == JobState::failed);
  CHECK(contains(job.error, "3 times"));
  CHECK(daemon.wait(next).state == JobState::succeeded);
}

TEST_CASE("stopping in good order does not count against a running job") {
  Daemon daemon;
  const auto id = daemon.submit(long_job());
  for (int stops = 0; stops < 3; ++stops) {
    daemon.wait_until_running(id);
    CHECK(daemon.stop() == 0);
    daemon.start();
  }
  CHECK(!has_ended(daemon.job(id).state));
}

TEST_CASE("a second daemon on the same folder or port is refused") {
  Daemon daemon({"--no-worker"});
  const auto id = daemon.submit(cheap_job());
  const auto same_folder =
      daemon.vkdyno({"serve", "--listen", "127.0.0.1:0", "--data", daemon.data()});
  CHECK(same_folder.status == 2);
  CHECK(contains(same_folder.err, "another vkdyno daemon"));

  const std::string address = "127.0.0.1:" + std::to_string(daemon.port());
  const auto same_port = daemon.vkdyno({"serve", "--listen", address});
  CHECK(same_port.status != 0);
  CHECK(contains(same_port.err, "in use"));
  CHECK(daemon.job(id).state == JobState::queued);
}

TEST_CASE("only loopback addresses are served without TLS") {
  const Sandbox sandbox;
  for (const char* address : {"0.0.0.0:0", "[::]:0"}) {
    const auto refused = sandbox.vkdyno({"serve", "--listen", address});
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "loopback"));
  }
  CHECK(contains(sandbox.vkdyno({"serve", "--listen", "7470"}).err, "HOST:PORT"));
  CHECK(!fs::exists(sandbox.path() / "share"));
}

TEST_CASE("data goes to the user's data folder by default") {
  Sandbox sandbox({{"HOME", std::nullopt}});
  fs::path expected = sandbox.path() / "share/vkdyno";
  SUBCASE("XDG_DATA_HOME") {}
  SUBCASE("HOME") {
    sandbox.environment["XDG_DATA_HOME"] = "";
    sandbox.environment["HOME"] = sandbox.path();
    expected = sandbox.path() / ".local/share/vkdyno";
  }
  cli::Process process(sandbox.launch({"serve", "--listen", "127.0.0.1:0", "--no-worker"}));
  await_address(process);
  CHECK(fs::exists(expected / "vkdyno.db"));
}

TEST_CASE("a config file gives options, with paths relative to itself") {
  const Sandbox sandbox;
  const auto file = sandbox.write("etc/vkdyno.toml",
                                  "\xEF\xBB\xBF# The lab's daemon\r\nlisten = \"127.0.0.1:0\"\r\n"
                                  "data = \"my data\"  # beside this file\r\nno_worker = true\r\n");
  cli::Process configured(sandbox.launch({"serve", "--config", file}));
  const std::string address = await_address(configured);
  CHECK(fs::exists(sandbox.path() / "etc/my data/vkdyno.db"));
  CHECK(contains(sandbox.vkdyno({"devices", "--server", address}).err, "knows no device"));

  cli::Process overridden(sandbox.launch({"serve", "--config", file, "--data", "other"}));
  await_address(overridden);
  CHECK(fs::exists(sandbox.path() / "other/vkdyno.db"));
}

TEST_CASE("a bad config file is refused with the cause") {
  const Sandbox sandbox;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"lisen = \"127.0.0.1:0\"", R"(did you mean "listen")"},
      {"[serve]\ndata = \"a\"", "top level"},
      {"no-worker = perhaps", "no-worker"},
      {"data = \"a\"\ndata = \"b\"", "data"},
      {"data = \"a\"\nno-worker = true\ndata = \"b\"", "data"},
      {"data", "data"},
      {"data = \"a", "data"},
  };
  for (const auto& [text, cause] : cases) {
    // The address is refused later, so that a file that wrongly passes starts no daemon.
    const auto refused =
        sandbox.vkdyno({"serve", "--listen", "none", "--config", sandbox.write("a.toml", text)});
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, cause));
  }
  CHECK(contains(sandbox.vkdyno({"serve", "--config", "missing.toml"}).err, "missing.toml"));
}

TEST_CASE("--host-name names this machine's devices") {
  Daemon daemon({"--host-name", "rig-7"});
  CHECK(daemon.wait(daemon.submit(cheap_job())).device.value().host == "rig-7");
}

TEST_CASE("tools/start serves until it is interrupted, and leaves no daemon behind") {
  const Sandbox sandbox(without_driver());
  const Arguments start{source_dir() / "tools/start", build_dir() / "vkdyno", "--listen"};
  cli::Launch launch = sandbox.launch_other(start);
  launch.command.emplace_back("127.0.0.1:0");
  // The second start would find the data folder locked.
  for (const int signal : {SIGINT, SIGTERM}) {
    cli::Process process(launch);
    const std::string address = await_address(process);
    wait_until("it serves", [&] { return process.out().find("serving") != std::string::npos; });
    CHECK(contains(process.err(), "Vulkan"));
    CHECK(sandbox.vkdyno({"jobs", "--server", address}).status == 0);
    process.signal(signal);
    CHECK(process.wait().status == 0);
  }
  launch.command.back() = "nowhere";
  CHECK(cli::run_process(launch).status == 2);
}

}  // namespace vkdyno::test
