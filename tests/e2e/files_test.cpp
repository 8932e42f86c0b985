#include "tests/e2e/harness/files.hpp"

#include <fstream>

#include "api/file_messages.hpp"
#include "core/base/hash.hpp"
#include "tests/e2e/harness/access.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/sanitizer.hpp"
#include "tests/support/socket.hpp"

namespace vkdyno::test {
namespace {

namespace fs = std::filesystem;
using core::JobState;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

std::string route_of(const std::string& bytes) {
  return "files/" + core::sha256(bytes);
}

std::string job_naming(const std::string& bytes) {
  return std::format(
      R"({{"benchmarks": [{{"name": "k", "shader": "k", "stored_files": {{"k": "{}"}}}}]}})",
      core::sha256(bytes));
}

std::string upload_head(const std::string& bytes, std::uint64_t length) {
  return std::format("PUT /api/v1/{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
                     route_of(bytes), length);
}

std::int64_t submit(const Daemon& daemon, const std::string& work) {
  const auto submitted = daemon.vkdyno({"submit", work, "--check"});
  REQUIRE_MESSAGE(submitted.status == 0, submitted.err);
  return std::stoll(submitted.out);
}

/// How many requests of this route have had this status, by the daemon's metrics.
int requests(Daemon& daemon, const std::string& route, int status) {
  const std::string text = daemon.get("/metrics").successful_body();
  const std::string label = std::format(R"(_total{{route="{}",status="{}"}} )", route, status);
  const std::size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::stoi(text.substr(at + label.size()));
}

bool may_mount() {
  return cli::run_process({{"sh", "-c", "unshare -rm mount -t tmpfs none /tmp"}}).status == 0;
}

}  // namespace

TEST_CASE("a file of any size comes back as it was sent, and only under its own hash") {
  Daemon daemon({"--no-worker"});
  for (const std::size_t size : {0UL, 4UL, mebibyte / 4, mebibyte / 4 + 4, 3 * mebibyte}) {
    CAPTURE(size);
    const std::string bytes = counting_bytes(size);
    CHECK(daemon.get(route_of(bytes)).status == 404);
    CHECK(
        contains(daemon.request("PUT", route_of(bytes), bytes + 'x').detail(), "have the SHA-256"));
    CHECK(daemon.post("jobs", job_naming(bytes)).status == 409);
    for (int time = 0; time < 2; ++time) {
      CHECK(daemon.request("PUT", route_of(bytes), bytes).as<api::FileEntry>().size == size);
    }
    CHECK((daemon.get(route_of(bytes)).successful_body() == bytes));
    Socket socket(daemon.port());
    socket.send(
        std::format("HEAD /api/v1/{} HTTP/1.1\r\nHost: localhost\r\n\r\n", route_of(bytes)));
    CHECK(contains(socket.read_through("\r\n\r\n"), std::format("Content-Length: {}\r\n", size)));
    CHECK(daemon.post("jobs", job_naming(bytes)).status == 202);
  }
  wait_until("only the large files are on disk, once each", [&] {
    return bytes_below(daemon.data() / "files") == 3 * mebibyte + mebibyte / 4 + 4;
  });
  CHECK(daemon.get("files/..%2Fvkdyno.db").status == 400);
  CHECK(daemon
            .post("files", std::format(R"({{"items": [{{"sha256": "{}", "content": "YQ=="}}]}})",
                                       core::sha256("b")))
            .status == 400);
}

TEST_CASE("a file past a limit is refused before it is read") {
  Daemon daemon({"--no-worker", "--file-store-size", "2M"});
  for (const auto& [length, status] : {std::pair(65UL << 30U, 413), std::pair(3 * mebibyte, 507)}) {
    Socket socket(daemon.port());
    socket.send(upload_head("", length));
    CHECK(socket.read_reply().status == status);
  }
  write_weights_job(daemon, 3 * mebibyte);
  CHECK(contains(daemon.vkdyno({"submit", "k.json"}).err, "--file-store-size"));
  CHECK(contains(daemon.vkdyno({"worker", "--file-cache-size", "100"}).err, "such as 500M"));
}

TEST_CASE("jobs share a large file, which is sent once and never enters the daemon's memory") {
  Daemon daemon;
  write_weights_job(daemon, mebibyte / 4);
  CHECK(daemon.wait(submit(daemon, "k.json")).state == JobState::succeeded);
  const std::uint64_t before = peak_memory(daemon.process_id());

  write_weights_job(daemon, 64 * mebibyte, 5, R"("params": {"n": [1, 2, 3]}, "repeat": "n",)");
  for (int time = 0; time < 2; ++time) {
    const core::Job job = daemon.wait(submit(daemon, "k.json"));
    CHECK_MESSAGE(job.state == JobState::succeeded, core::to_json(job));
    CHECK(std::ranges::count(job.results, "time", &core::Result::metric) == 3);
  }
  CHECK(requests(daemon, "putFile", 201) == 1);
  CHECK(bytes_below(daemon.data() / "files") == 64 * mebibyte);
  if (!is_sanitized) CHECK(peak_memory(daemon.process_id()) < before + 16 * mebibyte);

  INFO("the remembered hash does not outlive an edit that keeps the size and the time");
  const auto time = fs::last_write_time(daemon.path() / "a.bin");
  write_weights_job(daemon, 64 * mebibyte, 6);
  fs::last_write_time(daemon.path() / "a.bin", time);
  CHECK(daemon.wait(submit(daemon, "k.json")).state == JobState::succeeded);
}

TEST_CASE("a job's JSON names the contents of buffers by their hash, and holds none of them") {
  const Sandbox sandbox;
  for (const std::size_t size : {256'000UL, 3 * mebibyte}) {
    const std::string hash = core::sha256(write_weights_job(sandbox, size));
    for (Arguments command : {Arguments{"run", "k.json"}, Arguments{"ab", "k.json", "k.json"}}) {
      command.insert(command.end(), {"--rounds", "2", "--json"});
      const auto run = sandbox.vkdyno(command);
      CAPTURE(run.err);
      CHECK(run.out.size() < 20'000);
      CHECK(contains(run.out, hash));
      CHECK(contains(run.out, "gl_GlobalInvocationID"));
    }
  }
}

TEST_CASE("of a folder only the changed files are sent, many in a request") {
  Daemon daemon({"--no-worker"});
  for (int i = 0; i < 300; ++i) {
    daemon.write(std::format("s/{}.comp", i), std::format("//{}{}", i, std::string(4000, '.')));
  }
  const auto first = submit(daemon, "s");
  CHECK(requests(daemon, "putFiles", 201) == 2);
  submit(daemon, "s");
  CHECK(requests(daemon, "putFiles", 201) == 2);
  daemon.write("s/7.comp", "// changed");
  const auto last = submit(daemon, "s");
  CHECK(requests(daemon, "putFiles", 201) == 3);
  const auto file_of = [&](std::int64_t id) {
    const auto job = daemon.get(std::format("jobs/{}?files=true", id)).as<core::Job>();
    return job.request->benchmarks.at(0).files.at("s/7.comp").bytes();
  };
  CHECK(file_of(first).size() == 4003);
  CHECK(file_of(last) == "// changed");
}

TEST_CASE("an Amber script is checked with its stored files, and is itself stored once") {
  Daemon daemon;
  daemon.write("a.bin", counting_bytes(mebibyte));
  const std::string script =
      "#!amber\n#" + std::string(50'000, '.') +
      "\nBUFFER a DATA_TYPE uint32 SIZE 1 FILE BINARY a.bin\nEXPECT a IDX 400 EQ 100\n";
  daemon.write("s.amber", script);
  for (int time = 0; time < 2; ++time) {
    const core::Job job = daemon.wait(submit(daemon, "s.amber"));
    CHECK_MESSAGE(job.state == JobState::succeeded, core::to_json(job));
  }
  CHECK(contains(daemon.get("/metrics").body,
                 std::format("\nvkdyno_file_bytes {}\n", mebibyte + script.size())));
}

TEST_CASE("a worker downloads a file once, and keeps its cache within the limit") {
  Daemon daemon({"--no-worker"});
  daemon.environment["VKDYNO_TOKEN"] = make_token(daemon, "ci", "submit");
  const std::string token = make_token(daemon, "rig", "worker");
  std::string weights;
  const auto downloads = [&](std::size_t bytes, std::uint32_t first) {
    weights = write_weights_job(daemon, bytes, first);
    const auto id = submit(daemon, "k.json");
    const auto worker = daemon.vkdyno(
        {"worker", "--once", "--token", token, "--file-cache", "kept", "--file-cache-size", "5M"});
    CHECK_MESSAGE(daemon.vkdyno({"jobs", std::to_string(id)}).status == 0, worker.err);
    CHECK(contains(worker.err, "succeeded"));
    CHECK(bytes_below(daemon.path() / "kept") <= 5 * mebibyte);
    return contains(worker.err, "downloading").holds;
  };
  CHECK(downloads(2 * mebibyte, 1));
  CHECK(downloads(2 * mebibyte, 2));
  CHECK_FALSE(downloads(2 * mebibyte, 1));
  CHECK(downloads(2 * mebibyte, 3));
  CHECK_FALSE(downloads(2 * mebibyte, 1));
  CHECK(downloads(2 * mebibyte, 2));
  CHECK(downloads(6 * mebibyte, 4));
  CHECK(daemon.get(route_of(weights), bearer(token)).status == 403);

  INFO("a small file that was damaged in the cache is fetched again");
  CHECK_FALSE(downloads(mebibyte / 4, 5));
  const fs::path cached = daemon.path() / "kept" / core::sha256(weights);
  REQUIRE(fs::exists(cached));
  std::ofstream(cached) << "cut";
  CHECK_FALSE(downloads(mebibyte / 4, 5));

  INFO("and so is a large one");
  CHECK(downloads(mebibyte, 6));
  std::fstream(daemon.path() / "kept" / core::sha256(weights)) << "rot";
  CHECK(downloads(mebibyte, 6));
  CHECK_FALSE(downloads(mebibyte, 6));
}

TEST_CASE("a file that is damaged in the store is never measured, and is sent again") {
  Daemon daemon;
  const std::string weights = write_weights_job(daemon, mebibyte);
  const auto damage = [&] { std::fstream(daemon.data() / route_of(weights)) << "rot"; };
  const auto run = [&] { return daemon.wait(submit(daemon, "k.json")); };
  CHECK(run().state == JobState::succeeded);
  damage();
  CHECK(contains(run().error, "was damaged"));
  CHECK(run().state == JobState::succeeded);

  INFO("a download finds the damage too");
  damage();
  daemon.get(route_of(weights));
  CHECK(daemon.get(route_of(weights)).status == 404);
  CHECK(run().state == JobState::succeeded);

  INFO("an upload replaces a damaged copy");
  damage();
  CHECK(daemon.request("PUT", route_of(weights), weights).status == 201);
  CHECK((daemon.get(route_of(weights)).body == weights));
}

TEST_CASE("a file goes with the last job that has it") {
  Daemon daemon({"--no-worker"});
  const std::string weights = write_weights_job(daemon, mebibyte);
  const std::string spare = counting_bytes(mebibyte, 9);
  daemon.request("PUT", route_of(spare), spare).successful_body();
  const auto remove = [&](std::int64_t id) {
    daemon.post(std::format("jobs/{}/cancel", id));
    daemon.request("DELETE", std::format("jobs/{}", id)).successful_body();
  };
  const std::array ids{submit(daemon, "k.json"), submit(daemon, "k.json")};
  daemon.request("PUT", route_of("own"), "own").successful_body();
  remove(ids[0]);
  remove(daemon.submit(job_naming("own")));
  wait_until("the unused file is gone", [&] { return daemon.get(route_of("own")).status == 404; });
  CHECK(daemon.get(route_of(weights)).status == 200);
  remove(ids[1]);
  wait_until("its bytes are gone",
             [&] { return bytes_below(daemon.data() / "files") == spare.size(); });
  CHECK(daemon.get(route_of(spare)).status == 200);
  CHECK(contains(daemon.get("/metrics").body, "\nvkdyno_file_bytes 1048576\n"));
}

TEST_CASE("an upload that is cut off leaves no half file, and no job can name it") {
  Daemon daemon({"--no-worker"});
  const std::string bytes = counting_bytes(4 * mebibyte);
  std::optional<Socket> socket(daemon.port());
  socket->send(upload_head(bytes, bytes.size()) + bytes.substr(0, 2 * mebibyte));
  wait_until("a part is on disk", [&] { return bytes_below(daemon.data() / "files") > 0; });
  CHECK(daemon.post("jobs", job_naming(bytes)).status == 409);
  SUBCASE("by the client") {
    socket.reset();
    wait_until("it is gone", [&] { return bytes_below(daemon.data() / "files") == 0; });
  }
  SUBCASE("by kill -9") {
    daemon.kill();
    // As if it had died between moving another file into place and committing its row.
    daemon.write("data" / fs::path(route_of("other")), "other");
    daemon.start();
    CHECK(bytes_below(daemon.data() / "files") == 0);
  }
  CHECK(daemon.get(route_of(bytes)).status == 404);
  CHECK(daemon.post("jobs", job_naming(bytes)).status == 409);
}

TEST_CASE("a disk that fills during an upload keeps no half file" * doctest::skip(!may_mount())) {
  const Sandbox sandbox;
  fs::create_directory(sandbox.path() / "small");
  cli::Launch launch =
      sandbox.launch({"serve", "--no-worker", "--listen", "127.0.0.1:0", "--data", "small"});
  launch.command.insert(
      launch.command.begin(),
      {"unshare", "-rm", "sh", "-c", R"(mount -t tmpfs -o size=8m none small && exec "$@")", "sh"});
  cli::Process daemon(launch);
  const std::string url = await_address(daemon);
  const fs::path disk = std::format("/proc/{}/cwd/small", daemon.id());
  const std::string weights = write_weights_job(sandbox, 4 * mebibyte);

  Socket socket(std::stoi(url.substr(url.rfind(':') + 1)));
  socket.send(upload_head(weights, weights.size()) + weights.substr(0, mebibyte));
  wait_until("a part is on disk", [&] { return bytes_below(disk / "files") > 0; });
  std::ofstream(disk / "ballast") << std::string(5 * mebibyte, 'x');
  socket.send(weights.substr(mebibyte));
  CHECK(socket.read_reply().status == 507);
  wait_until("the part is gone", [&] { return bytes_below(disk / "files") == 0; });

  const Arguments again{"submit", "k.json", "--server", url};
  CHECK(contains(sandbox.vkdyno(again).err, "no room"));
  fs::remove(disk / "ballast");
  CHECK(sandbox.vkdyno(again).out == "1\n");
}

TEST_CASE("a backup holds the files, and says when one is damaged") {
  Daemon daemon({"--no-worker"});
  const std::string weights = write_weights_job(daemon, 9 * mebibyte);
  const auto id = submit(daemon, "k.json");
  CHECK(daemon.vkdyno({"backup", "saved.db", "--data", "data"}).status == 0);
  std::fstream(daemon.data() / route_of(weights)) << "rot";
  const auto second = daemon.vkdyno({"backup", "second.db", "--data", "data"});
  CHECK(second.status == 3);
  CHECK(contains(second.err, core::sha256(weights)));

  daemon.stop();
  fs::remove_all(daemon.data());
  CHECK(daemon.vkdyno({"backup", "--restore", "saved.db", "--data", "data"}).status == 0);
  CHECK(fs::file_size(daemon.data() / "vkdyno.db") < mebibyte);
  daemon.options = {};
  daemon.start();
  CHECK(daemon.wait(id).state == JobState::succeeded);

  INFO("a file that has gone from the disk is sent again");
  fs::remove(daemon.data() / route_of(weights));
  CHECK(daemon.wait(submit(daemon, "k.json")).state == JobState::succeeded);
}

}  // namespace vkdyno::test
