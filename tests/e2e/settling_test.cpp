// Comparisons of stored commits that the daemon settles in pairs, on lavapipe.
#include "core/model/settling.hpp"

#include <algorithm>
#include <format>

#include "core/base/text.hpp"
#include "db/sqlite/connection.hpp"
#include "tests/e2e/harness/access.hpp"
#include "tests/e2e/harness/drivers.hpp"
#include "tests/e2e/harness/history.hpp"
#include "tests/e2e/harness/loop_kernel.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using core::Comparison;
using core::Verdict;

/// One round gives no interval, so stored jobs alone can decide nothing.
void measure(const Daemon& daemon, int night, Arguments work) {
  work.insert(work.begin(), {"submit", "--commit", std::format("c{}", night), "--position",
                             std::to_string(night), "--rounds", "1", "--wait"});
  const auto run = daemon.vkdyno(work);
  REQUIRE_MESSAGE(run.status == 0, run.out, run.err);
}

void slow_down(const Daemon& daemon, const Arguments& more = {}) {
  daemon.write("k.json", loop_description("k.comp"));
  for (const auto& [night, count] : {std::pair(1, 10), {2, 2000}}) {
    daemon.write("k.comp", loop_kernel(count));
    Arguments work = more;
    work.emplace_back("k.json");
    measure(daemon, night, work);
  }
}

Comparison comparison_from(const cli::Finished& run) {
  REQUIRE_MESSAGE(!run.out.empty(), run.err);
  return core::from_json<Comparison>(run.out);
}

std::string notes_of(const Comparison& comparison) {
  return core::join(comparison.notes, "\n");
}

TEST_CASE("compare settles an open row once, and every later answer has it") {
  Daemon daemon;
  slow_down(daemon);
  const auto stored = daemon.vkdyno({"compare", "c2", "--stored"});
  CHECK(stored.status == 4);
  CHECK(contains(stored.out, "settle it with: vkdyno compare job:1 job:2"));

  const auto run = daemon.vkdyno({"compare", "c2", "--budget", "5m", "--json"});
  CHECK(run.status == 1);
  const core::ComparisonRow row = comparison_from(run).rows.at(0);
  CHECK(row.verdict == Verdict::regressed);
  REQUIRE(row.settled_by == 3);
  CHECK(row.change == daemon.job(3).comparison.value().rows.at(0).change);
  for (const char* query : {"head=c2", "base_job=1&head_job=2"}) {
    CHECK(daemon.get(std::format("compare?{}", query)).as<Comparison>().rows.at(0) == row);
  }
  CHECK(daemon.vkdyno({"compare", "c2"}).status == 1);
  CHECK(daemon.get("jobs/4").status == 404);

  CHECK(daemon.request("DELETE", "jobs/3").status / 100 == 2);
  CHECK(daemon.get("compare?head=c2").as<Comparison>().rows.at(0).can_settle);
}

TEST_CASE("a total whose calls changed is not replaced by one that weights both sides alike") {
  Daemon daemon;
  daemon.write("k.comp", loop_kernel(10));
  for (const auto& [night, calls] : {std::pair(1, 1), {2, 1000}}) {
    const std::string text =
        loop_description("k.comp").insert(1, std::format(R"("calls": {},)", calls));
    daemon.write("a.json", text);
    daemon.write("b.json", text);
    measure(daemon, night, {"a.json", "b.json"});
  }
  for (int call = 0; call < 2; ++call) {
    const auto run = daemon.vkdyno({"compare", "c2", "--budget", "1s", "--json"});
    CHECK(run.status != 0);
    const Comparison comparison = comparison_from(run);
    const auto total = std::ranges::find(comparison.rows, "total",
                                         [](const auto& row) { return row.series.benchmark; });
    REQUIRE(total != comparison.rows.end());
    CHECK_FALSE(total->settled_by);
    CHECK(total->change > 10);
  }
  CHECK(contains(notes_of(daemon.job(3).comparison.value()), "the sides' calls differ in 2 cases"));
}

TEST_CASE("one job takes the open rows and no others, and a second request joins it") {
  Daemon daemon;
  daemon.write("k.comp", loop_kernel(""));
  daemon.write("k.json", loop_description("k.comp", R"(, "params": {"COUNT": [10, 20, 30]})"));
  for (const int night : {1, 2}) measure(daemon, night, {"k.json"});
  const std::int64_t blocker = daemon.submit(R"({"benchmarks": ["quick"], "rounds": 1000})");
  daemon.wait_until_running(blocker);

  const Reply reply = daemon.post("compare/settle", R"json({"head": "c2", "budget_s": 0.01,
                                                     "benchmark": "k.json{COUNT=10,30}"})json");
  CHECK(reply.status == 202);
  const auto jobs = reply.as<core::Settling>().jobs;
  REQUIRE(jobs.size() == 1);
  CHECK(daemon.post("compare/settle?head=c2&benchmark=k.json%7BCOUNT%3D10%7D")
            .as<core::Settling>()
            .jobs == jobs);
  daemon.post(std::format("jobs/{}/cancel", blocker));
  CHECK(std::ranges::count(daemon.wait(jobs[0]).results, "time", &core::Result::metric) == 4);
  for (const auto& row : daemon.get("compare?head=c2").as<Comparison>().rows) {
    const bool left_out = row.series.params.at("COUNT") == core::Scalar(std::int64_t{20});
    CHECK(row.settled_by.has_value() == !left_out);
    CHECK(row.can_settle == left_out);
  }
}

TEST_CASE("a tuned value that changed is compared with the one before it, and settled") {
  Daemon daemon;
  daemon.write("k.comp", loop_kernel(""));
  int night = 0;
  for (const int count : {2000, 10, 2000}) {
    daemon.write("k.json",
                 loop_description("k.comp", std::format(R"(, "params": {{"COUNT": {}}})", count)));
    measure(daemon, ++night, {"k.json"});
  }
  const Comparison comparison =
      comparison_from(daemon.vkdyno({"compare", "c3", "--budget", "5m", "--json"}));
  CHECK(comparison.base == "c2");
  CHECK(comparison.verdict == Verdict::regressed);
  CHECK(comparison.rows.at(0).head_case == "k.json{COUNT=2000}");
  CHECK(contains(notes_of(comparison), "parameters differ"));
}

TEST_CASE("the first night after an upgrade is compared with the last one before it") {
  Daemon daemon;
  slow_down(daemon);
  daemon.stop();
  db::Connection(daemon.data() / "vkdyno.db", db::Connection::Access::write)
      .run("UPDATE results SET definition = definition - 1 WHERE job_id = 1");
  daemon.start();
  const core::ComparisonRow open = daemon.get("compare?head=c2").as<Comparison>().rows.at(0);
  CHECK(!open.change);
  CHECK(open.can_settle);
  CHECK(daemon.vkdyno({"compare", "c2", "--budget", "5m"}).status == 1);
}

TEST_CASE("each series has its own default base, and an unmeasured base has a stand-in") {
  Daemon daemon({"--no-worker"});
  const auto ids = make_history(daemon, 4, [](int) { return Files{}; });
  const auto import = [&](int commit, const std::string& device, int value) {
    daemon.write("r.csv", std::format("benchmark,value\nk,{0}\nk,{0}\nk,{0}\n", value));
    const auto run = daemon.vkdyno(
        {"import", "r.csv", "--better", "lower", "--device", device, "--commit", ids.at(commit)});
    REQUIRE_MESSAGE(run.status == 0, run.err);
  };
  for (const int commit : {0, 1, 3}) import(commit, "always", 100);
  import(0, "sometimes", 100);
  import(3, "sometimes", 150);
  const Comparison comparison = comparison_from(daemon.vkdyno({"compare", "HEAD", "--json"}));
  CHECK(comparison.base == ids[1]);
  CHECK(comparison.rows.at(0).verdict == Verdict::regressed);
  CHECK(comparison.rows.at(0).base_commit == ids[0]);
  CHECK(comparison.rows.at(1).base_commit.empty());

  const Comparison named = comparison_from(daemon.vkdyno({"compare", "HEAD~1", "HEAD", "--json"}));
  CHECK(named.rows == comparison.rows);
  CHECK(contains(notes_of(named), "nearest measured ancestor"));
  CHECK(contains(daemon.vkdyno({"compare", "HEAD~1"}).err, "nobody has measured"));
}

TEST_CASE("what cannot run is said at once, and the stored answer is given") {
  const TempDir folder;
  install_lavapipe(folder, "nightly");
  Daemon daemon({"--drivers", folder.path() / "drivers"});
  slow_down(daemon, {"--driver", "nightly"});
  const auto answers_with = [&](std::string_view reason) {
    const auto run = daemon.vkdyno({"compare", "c2"});
    CHECK(run.status == 4);
    CHECK_MESSAGE(contains(run.out, reason), run.out, run.err);
    CHECK(daemon.vkdyno({"jobs", "3"}).status == 2);
  };
  SUBCASE("a token that may only read") {
    daemon.environment["VKDYNO_TOKEN"] = make_token(daemon, "reader", "read");
    answers_with("needs the scope submit");
  }
  SUBCASE("a driver that has been replaced") {
    daemon.stop();
    std::filesystem::remove_all(folder.path() / "drivers/nightly");
    install_lavapipe(folder, "nightly", narrow_vectors);
    daemon.start();
    answers_with(R"(the driver "nightly" has been replaced)");
  }
  SUBCASE("no worker") {
    daemon.stop();
    daemon.options = {"--no-worker"};
    daemon.start();
    answers_with("has no worker");
  }
}

TEST_CASE("a driver that no longer loads is tried for settling, which gives the cause") {
  const Sandbox folder;
  install_lavapipe(folder, "nightly");
  Daemon daemon({"--drivers", folder.path() / "drivers"});
  slow_down(daemon, {"--driver", "nightly"});
  daemon.stop();
  std::filesystem::remove_all(folder.path() / "drivers/nightly");
  std::filesystem::create_directory(folder.path() / "drivers/nightly");
  daemon.start();
  const auto run = daemon.vkdyno({"compare", "c2"});
  CHECK(run.status == 4);
  CHECK_MESSAGE(contains(run.out, "manifest"), run.out, run.err);

  daemon.vkdyno(
      {"submit", "alu/add", "--driver", "nightly", "--commit", "c3", "--position", "3", "--wait"});
  CHECK(contains(daemon.vkdyno({"compare", "c3"}).err, "c3 has no result"));
}

TEST_CASE("an import cannot be settled, and a newer dirty run is pointed out") {
  Daemon daemon({"--no-worker"});
  const auto report = [&](const std::string& commit, double value) {
    daemon
        .post("results", std::format(R"({{"device": "rig", "commit": {}, "results": [
          {{"benchmark": "k", "metric": "time", "unit": "s", "better": "lower", "value": {}}}]}})",
                                     commit, value))
        .successful_body();
  };
  report(R"({"id": "c1", "position": 1})", 1);
  report(R"({"id": "c2", "position": 2})", 1);
  report(R"({"id": "c2", "dirty": true})", 5);
  report(R"({"id": "c3", "dirty": true})", 5);
  const std::string notes = notes_of(comparison_from(daemon.vkdyno({"compare", "c2", "--json"})));
  CHECK(contains(notes, "imported"));
  CHECK(contains(notes, "vkdyno compare job:2 job:3"));
  CHECK(daemon.post("compare/settle?head=c2").as<core::Settling>().jobs.empty());
  CHECK(contains(daemon.vkdyno({"compare", "c3"}).err, "uncommitted changes, in job 4"));

  report(R"("c2")", 1);
  CHECK(!contains(daemon.vkdyno({"compare", "c2"}).out, "uncommitted"));
}

}  // namespace
}  // namespace vkdyno::test
