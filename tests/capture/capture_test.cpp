#include <csignal>
#include <map>
#include <set>

#include "core/json/json.hpp"
#include "core/model/job.hpp"
#include "core/os/disk.hpp"
#include "tests/e2e/harness/sandbox.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

namespace fs = std::filesystem;

using Calls = std::map<std::string, std::int64_t>;

fs::path sample() {
  return build_dir() / "tests/capture/capture-sample";
}

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The sample program has the validation layer, which writes to standard output.
class Bench : public Sandbox {
 public:
  Bench() : Sandbox(cli::Environment{{"VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true"}}) {}

  cli::Finished capture(const std::string& folder, const Arguments& scenes,
                        const Arguments& options = {"--no-replay"}) const {
    return vkdyno(
        joined(joined({"capture", "-o", folder}, options), joined({"--", sample()}, scenes)));
  }

  core::Job job_of(const Arguments& arguments) const {
    const auto finished = vkdyno(joined(arguments, {"--json"}));
    REQUIRE_MESSAGE(finished.out.starts_with('{'), finished.err);
    return core::from_json<core::Job>(finished.out);
  }

  /// Each case of the folder must be verified.
  Calls verified_calls(const std::string& folder) const {
    Calls calls;
    for (const core::Result& result : job_of({"run", folder, "--check"}).results) {
      CHECK_MESSAGE(result.verified, result.benchmark, ": ", result.reason);
      calls[result.benchmark] = result.calls;
    }
    return calls;
  }

  std::set<std::string> listing(const fs::path& folder) const {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator(path() / folder)) {
      names.insert(file.filename());
    }
    return names;
  }

  std::string text_of(const fs::path& file) const {
    return core::read_file(path() / file, 1U << 20U);
  }
};

const core::Result& time_of(const core::Job& job, std::string_view benchmark) {
  const auto found = std::ranges::find_if(job.results, [&](const core::Result& result) {
    return result.benchmark == benchmark && result.metric == "time";
  });
  REQUIRE(found != job.results.end());
  return *found;
}

}  // namespace

TEST_CASE(
    "every way of dispatching is counted and replays verified, and the program is unchanged") {
  const Bench bench;
  const Arguments scenes{"plain",     "reused",  "secondary", "counter",    "timeline",
                         "threads",   "dynamic", "pushed",    "templated",  "indirect",
                         "addresses", "images",  "buffered",  "rerecorded", "recycled"};
  const auto alone = cli::run_process(bench.launch_other(joined({sample()}, scenes)));
  REQUIRE_MESSAGE(std::ranges::count(alone.out, '\n') == scenes.size(), alone.out, alone.err);
  const auto captured = bench.capture("k", scenes);
  CHECK_MESSAGE(captured.status == 0, captured.err);
  CHECK(captured.out == alone.out);
  CHECK(!contains(captured.err, "Not recorded"));
  CHECK(contains(captured.err, "vary at byte 4"));
  CHECK(bench.verified_calls("k") == Calls{{"Swap_red_blue/8KiB", 1},
                                           {"addresses/2.02KiB", 2},
                                           {"buffered/2KiB", 2},
                                           {"counter/8KiB", 100},
                                           {"dynamic/2KiB", 1},
                                           {"indirect/8KiB", 2},
                                           {"late/8KiB", 4},
                                           {"often/8KiB", 40},
                                           {"pushed/1KiB", 1},
                                           {"recycled/1KiB", 2},
                                           {"recycled/2KiB", 1},
                                           {"recycled/4KiB", 1},
                                           {"reused/8KiB", 5},
                                           {"scale/512KiB", 2},
                                           {"scale/8KiB", 3},
                                           {"secondary/8KiB", 8},
                                           {"templated/1KiB", 1},
                                           {"threads/8KiB", 20},
                                           {"timeline/8KiB", 1}});
  CHECK(!contains(bench.text_of("k/addresses.2.02KiB.json"), "buffer3"));
  CHECK(contains(bench.text_of("k/dynamic.2KiB.json"), R"("offset":64)"));
}

TEST_CASE("the layer neither allocates nor locks for dispatches that it has recorded") {
  const Bench bench;
  const auto finished = bench.capture("k", {"starting", "steady"});
  // The first scene shows that the program does see the layer's calls.
  CHECK(finished.out.starts_with("starting "));
  CHECK(!finished.out.starts_with("starting 0\n"));
  CHECK_MESSAGE(finished.out.ends_with("\nsteady 0\n"), finished.out);
  CHECK(bench.verified_calls("k") == Calls{{"steady/1KiB", 33}, {"steady/512B", 33}});
}

TEST_CASE("equal files are stored once, and a counter leaves none behind") {
  const Bench bench;
  bench.capture("k", {"reused", "secondary", "counter"});
  // The shader, two inputs and one output.
  CHECK(bench.listing("k/files").size() == 4);
  CHECK(bench.listing("k").size() == 5);
}

TEST_CASE("the table has times and shares, and lists what could not be recorded") {
  const Bench bench;
  const auto finished = bench.capture("k", {"variants", "based"}, {});
  CHECK(finished.status == 0);
  CHECK(contains(finished.err, "recorded 2 of 3"));
  CHECK(contains(finished.err, "share"));
  CHECK(!contains(finished.err, "unverified"));
  CHECK(contains(finished.err, "based/8KiB (1 call): its workgroups do not start at zero"));
  CHECK(contains(finished.err, bench.text_of("k/capture.txt")));
  std::multiset<std::int64_t> calls;
  for (const auto& [name, count] : bench.verified_calls("k")) calls.insert(count);
  CHECK(calls == std::multiset<std::int64_t>{1, 2});
}

TEST_CASE("a run's total is weighted by calls") {
  const Bench bench;
  bench.capture("k", {"plain"});
  const core::Job job = bench.job_of({"run", "k", "--rounds", "2"});
  const double sum =
      3 * *time_of(job, "scale/8KiB").value + 2 * *time_of(job, "scale/512KiB").value;
  CHECK(*time_of(job, "total").value / sum == doctest::Approx(1));
  CHECK(time_of(job, "total").calls == 5);
  CHECK(time_of(job, "total").warnings.empty());
}

TEST_CASE("names outlast an edit, so ab pairs the kernels and judges the total") {
  const Bench bench;
  bench.capture("before", {"plain", "nameless"});
  bench.capture("after", {"edited", "nameless"});
  CHECK(bench.listing("before") == bench.listing("after"));
  CHECK(bench.listing("before").contains("kernel1.512B.json"));
  CHECK(bench.listing("before").contains("kernel2.1KiB.json"));
  const core::Job job = bench.job_of({"ab", "before", "after", "--rounds", "10"});
  std::map<std::string, core::Verdict> verdicts;
  for (const auto& row : job.comparison.value().rows) verdicts[row.series.benchmark] = row.verdict;
  CHECK(verdicts.size() == 5);
  CHECK(verdicts.at("scale/512KiB") == core::Verdict::regressed);
  CHECK(verdicts.at("total") == core::Verdict::regressed);
}

TEST_CASE("ab pairs captured cases only by name") {
  const Bench bench;
  bench.capture("scale", {"plain", "reused"});
  bench.capture("other", {"plain", "counter"});
  const core::Job job = bench.job_of({"ab", "scale", "other", "--rounds", "2"});
  std::set<std::string> compared;
  for (const auto& row : job.comparison.value().rows) {
    compared.insert(row.series.benchmark);
    CHECK(row.output.has_value() == (row.series.benchmark != "total"));
  }
  CHECK(compared == std::set<std::string>{"scale/512KiB", "scale/8KiB", "total"});
}

TEST_CASE("a description can be pointed at its source, whose output is then checked") {
  const Bench bench;
  bench.capture("k", {"plain", "entered"});
  for (const char* file : {"k/scale.8KiB.json", "k/scale.512KiB.json", "k/entered.8KiB.json"}) {
    std::string text = bench.text_of(file);
    const auto start = text.find("files/");
    bench.write(file, text.replace(start, text.find('"', start) - start, "../scale.comp"));
  }
  std::string source = bench.text_of(source_dir() / "tests/capture/program/scale.comp");
  bench.write("scale.comp", source);
  CHECK(bench.verified_calls("k").size() == 3);
  bench.write("scale.comp", source.replace(source.find("+= scaled"), 2, "="));
  CHECK(bench.vkdyno({"run", "k", "--check"}).status == 1);
}

TEST_CASE("a case whose replay failed only on the head fails there") {
  const Bench bench;
  bench.capture("before", {"plain"});
  fs::copy(bench.path() / "before", bench.path() / "after", fs::copy_options::recursive);
  std::string text = bench.text_of("after/scale.8KiB.json");
  fs::remove(bench.path() / "after/scale.8KiB.json");
  bench.write("after/scale.8KiB.json.off", text.insert(1, R"("repeat": 2,)"));
  const auto run = bench.vkdyno({"ab", "before", "after", "--rounds", "2"});
  CHECK(run.status == 1);
  CHECK_MESSAGE(contains(run.out, "failed on the head"), run.out);
  CHECK(bench.vkdyno({"run", "after", "--check"}).status == 0);
}

TEST_CASE("a capture that is cut short or unfinished is refused") {
  const Bench bench;
  bench.capture("k", {"reused"});
  const auto refusal = [&] {
    const auto run = bench.vkdyno({"run", "k", "--check"});
    CHECK(run.status == 2);
    return run.out + run.err;
  };
  const std::string text = bench.text_of("k/reused.8KiB.json");
  const auto start = text.rfind("files/");
  fs::resize_file(bench.path() / "k" / text.substr(start, text.find('"', start) - start), 1024);
  CHECK(contains(refusal(), "is damaged: it has 1024 bytes, and `file_bytes` says 4096"));
  bench.write("k/reused.8KiB.json", "");
  CHECK(contains(refusal(), "reused.8KiB.json"));
  bench.write("k/.spool/counters", "");
  CHECK(contains(refusal(), "is an unfinished capture"));
}

TEST_CASE("a description says how much the replay wrote to an output that it did not read") {
  const Bench bench;
  bench.capture("k", {"plain", "addresses", "buffered", "templated", "dynamic"}, {});
  std::string all;
  for (const std::string& file : bench.listing("k")) {
    if (file.ends_with(".json")) all += bench.text_of("k/" + file);
  }
  CHECK(contains(all, R"("written":)"));
  CHECK(!contains(bench.text_of("k/scale.8KiB.json"), "written"));
  CHECK(bench.verified_calls("k").size() == 6);
}

TEST_CASE("--match and --max-bytes bound a capture, and say what they left out") {
  const Bench bench;
  auto finished = bench.capture("m", {"plain", "reused"}, {"--no-replay", "--match", "re*"});
  CHECK(contains(finished.err, "--match left out 5 calls"));
  CHECK(bench.listing("m") == std::set<std::string>{"capture.txt", "files", "reused.8KiB.json"});
  CHECK(contains(bench.capture("n", {"plain"}, {"--match", "x"}).err, "--match fits no kernel"));
  finished = bench.capture("s", {"plain"}, {"--match", "scale/8KiB"});
  CHECK(finished.status == 2);
  CHECK(contains(finished.err, R"(without the size: "scale")"));

  finished = bench.capture("b", {"plain"}, {"--no-replay", "--max-bytes", "100KiB"});
  CHECK(contains(finished.err, "scale/512KiB (2 calls): it needs up to 78"));
  CHECK(contains(finished.err, " kB, more than --max-bytes or the disk leaves"));
  CHECK(bench.verified_calls("b") == Calls{{"scale/8KiB", 3}});
}

TEST_CASE("a crash or an interrupt keeps what was complete") {
  const Bench bench;
  const Calls both{{"scale/512KiB", 2}, {"scale/8KiB", 3}};
  const auto crashed = bench.capture("crashed", {"plain", "killed"});
  CHECK(crashed.status == 128 + SIGKILL);
  CHECK(contains(crashed.err, "the program was ended by SIGKILL"));
  CHECK(bench.verified_calls("crashed") == both);

  cli::Process process(
      bench.launch({"capture", "-o", "stopped", "--no-replay", "--", sample(), "plain", "paused"}));
  wait_until("the first scene", [&] { return !process.out().empty(); });
  process.signal(SIGINT);
  CHECK(process.wait().status == 128 + SIGINT);
  CHECK(bench.verified_calls("stopped") == both);
}

TEST_CASE("a capture that saved no case can be tried again in its folder") {
  const Bench bench;
  CHECK(contains(bench.capture("k", {"plain"}, {"--max-bytes", "1"}).err, "recorded 0 of 2"));
  CHECK(contains(bench.capture("k", {"plain"}, {"--no-replay"}).err, "recorded 2 of 2"));
  CHECK(contains(bench.capture("k", {"plain"}).err, "needs a new or empty folder"));
}

TEST_CASE("children are captured too, and their calls add up") {
  const Bench bench;
  const auto finished = bench.vkdyno({"capture", "-o", "k", "--no-replay", "--", "sh", "-c",
                                      R"("$0" reused & "$0" reused; wait; exit 7)", sample()});
  CHECK(finished.status == 7);
  CHECK(bench.verified_calls("k") == Calls{{"reused/8KiB", 10}});
}

TEST_CASE("a program with no dispatch, a missing program and a used folder get a message") {
  const Bench bench;
  CHECK(bench.capture("k", {}).err == "vkdyno: the program made no compute dispatch\n");
  CHECK(bench.listing("k").empty());
  CHECK(contains(bench.vkdyno({"capture", "-o", "k", "--", "true"}).err, "no Vulkan device"));

  const auto missing = bench.vkdyno({"capture", "-o", "new", "--", "./no-such-program"});
  CHECK(missing.status == 2);
  CHECK(contains(missing.err, "cannot run"));
  CHECK(!fs::exists(bench.path() / "new"));

  bench.write("k/mine.json", "{}");
  CHECK(contains(bench.capture("k", {"plain"}).err, "needs a new or empty folder"));
  CHECK(contains(bench.capture("k/mine.json/k", {"plain"}).err, "cannot create"));
  CHECK(bench.text_of("k/mine.json") == "{}");
}

TEST_CASE("the program's arguments arrive as they were typed") {
  const auto finished = Bench().vkdyno(
      {"capture", "-o", "k", "--", "printf", "%s|", "-o", "--help", "", "[a,b]", "--", "x y"});
  CHECK(finished.out == "-o|--help||[a,b]|--|x y|");
}

TEST_CASE("the layer brings no library but C's into a program") {
  const auto loaded =
      cli::run_process(Bench().launch_other({"ldd", build_dir() / "libvkdyno-capture.so"}));
  CHECK(contains(loaded.out, "libc.so"));
  for (const char* library : {"libstdc++", "libgcc", "libvulkan", "libcrypto"}) {
    CHECK(!contains(loaded.out, library));
  }
}

}  // namespace vkdyno::test
