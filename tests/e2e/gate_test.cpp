// `vkdyno ab` with a side from git, as a merge request's gate.
#include <format>

#include "core/base/text.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/history.hpp"
#include "tests/e2e/harness/loop_kernel.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

/// The kernel's cost is in a header of another folder, which main goes on to change.
std::vector<std::string> make_project(const Sandbox& sandbox) {
  auto ids = make_history(sandbox, 3, [](int commit) {
    return Files{{"gpu/k.comp", loop_kernel(R"(#include "../lib/cost.h")")},
                 {"gpu/k.json", loop_description("k.comp")},
                 {"lib/cost.h", std::format("#define COUNT {}\n", commit == 2 ? 2000 : 10)}};
  });
  sandbox.git({"checkout", "-b", "topic", ids[1]});
  return ids;
}

core::Comparison comparison_from(const cli::Finished& run) {
  REQUIRE_MESSAGE(!run.out.empty(), run.err);
  const auto job = core::from_json<core::Job>(run.out, core::ReadMode::trusted);
  REQUIRE_MESSAGE(job.comparison, run.out, run.err);
  return *job.comparison;
}

cli::Finished run_in(const Sandbox& sandbox, const std::string& folder, Arguments arguments,
                     const cli::Environment& more = {}) {
  cli::Launch launch = sandbox.launch(std::move(arguments));
  launch.folder /= folder;
  for (const auto& [name, value] : more) launch.environment[name] = value;
  return cli::run_process(launch);
}

TEST_CASE("the working tree is measured against its merge base, here or on the farm") {
  Daemon daemon;
  const auto ids = make_project(daemon);
  daemon.write("lib/cost.h", "#define COUNT 2000\n");
  const std::string status = daemon.git({"status", "--porcelain", "--untracked-files=no"});
  const auto run =
      daemon.vkdyno({"ab", "--against", "main", "gpu", "--budget", "5m", "--format", "markdown"});
  CHECK_MESSAGE(run.status == 1, run.out, run.err);
  CHECK(run.out.starts_with("**Verdict: regressed**"));
  CHECK(contains(run.out, ids[1].substr(0, 12)));
  CHECK(daemon.git({"status", "--porcelain", "--untracked-files=no"}) == status);
  CHECK(daemon.get("jobs/1").status == 404);

  const auto farmed =
      run_in(daemon, "gpu", {"ab", "--against", "main", "k.json", "--budget", "5m", "--submit"});
  CHECK_MESSAGE(farmed.status == 1, farmed.out, farmed.err);
  CHECK(daemon.job(1).comparison.value().rows.at(0).series.benchmark == "gpu/k.json");
}

TEST_CASE("either side may come from git") {
  const Sandbox sandbox;
  make_project(sandbox);
  const auto change = [&](const std::string& folder, const std::string& base,
                          const std::string& head) {
    return *comparison_from(run_in(sandbox, folder, {"ab", base, head, "--rounds", "3", "--json"}))
                .rows.at(0)
                .change;
  };
  CHECK(change(".", "main:gpu/k.json", "gpu/k.json") < -0.5);
  CHECK(change("gpu", "HEAD:./k.json", "main:gpu/k.json") > 1);
  CHECK(
      contains(sandbox.vkdyno({"ab", "main:gone.comp", "gpu"}).err, R"(main has no "gone.comp")"));
  CHECK(contains(sandbox.vkdyno({"ab", "mian:gpu", "gpu"}).err, "is no revision"));
}

TEST_CASE("work that is new, renamed or mended passes the gate, and work that is broken does not") {
  const Sandbox sandbox;
  make_project(sandbox);
  const auto gate = [&](const std::string& work) {
    return sandbox.vkdyno({"ab", "--against", "HEAD", work, "--rounds", "2"});
  };
  sandbox.write("new/n.comp", loop_kernel(10));
  const auto first = gate("new");
  CHECK_MESSAGE(first.status == 0, first.out, first.err);
  CHECK(contains(first.out, "No case compares with the merge base"));

  sandbox.git({"mv", "gpu/k.json", "gpu/renamed.json"});
  const auto renamed = gate("gpu");
  CHECK(contains(renamed.out, "Renamed since the base: gpu/k.json -> gpu/renamed.json"));
  CHECK_FALSE(contains(renamed.out, "Unchecked:"));

  sandbox.write("new/n.comp", "#version 450\nnonsense");
  CHECK(gate("new").status != 0);
  sandbox.git({"add", "new"});
  sandbox.git({"commit", "--message", "Break it"});
  sandbox.write("new/n.comp", loop_kernel(10));
  const auto mended = gate("new");
  CHECK_MESSAGE(mended.status == 0, mended.out, mended.err);
}

TEST_CASE("an edit does not pass the gate by changing all its cases too") {
  const Sandbox sandbox;
  const auto describe = [](const std::string& sizes) {
    return R"({"shader": "k.comp", "invocations": "n", "params": {"n": )" + sizes + "}}";
  };
  make_history(sandbox, 1, [&](int) {
    return Files{{"k.comp", loop_kernel(10)}, {"k.json", describe("[64, 128]")}};
  });
  const auto gate = [&] {
    return sandbox.vkdyno({"ab", "--against", "HEAD", "k.json", "--rounds", "1"});
  };
  sandbox.write("k.json", describe("[256, 512]"));
  CHECK(gate().status == 0);
  sandbox.write("k.comp", loop_kernel(11));
  const auto edited = gate();
  CHECK(edited.status == 4);
  CHECK_MESSAGE(contains(edited.out, "The edit of k.json is unchecked"), edited.out, edited.err);
  sandbox.write("k.json", describe("[128, 512]"));
  CHECK_FALSE(contains(gate().out, "is unchecked"));
}

TEST_CASE("an edit whose only case changes too passes the gate only with the same output") {
  const Sandbox sandbox;
  const auto describe = [](int size, int tile) {
    return std::format(R"({{"shader": "k.comp", "invocations": "n", "work": {{"B": "tile"}},
                           "params": {{"n": {}, "tile": {}}}}})",
                       size, tile);
  };
  make_history(sandbox, 1, [&](int) {
    return Files{{"k.comp", loop_kernel(10)}, {"k.json", describe(128, 1)}};
  });
  const auto gate = [&] {
    return sandbox.vkdyno({"ab", "--against", "HEAD", "k.json", "--rounds", "1"});
  };
  sandbox.write("k.comp", loop_kernel(10) + "\n// An edit.\n");
  sandbox.write("k.json", describe(128, 2));
  CHECK_FALSE(contains(gate().out, "The edit of"));
  sandbox.write("k.json", describe(64, 1));
  const auto smaller = gate();
  CHECK(smaller.status == 4);
  CHECK_MESSAGE(contains(smaller.out, "The edit of k.json is unchecked"), smaller.out);

  sandbox.write("k.comp", loop_kernel(10));
  sandbox.write("k.json", describe(65536, 1));
  const auto larger = gate();
  CHECK(larger.status == 0);
  CHECK_MESSAGE(contains(larger.out, "Only the base has k.json{n=128,tile=1}"), larger.out);
}

TEST_CASE("an edit does not pass the gate by way of its description") {
  const Sandbox sandbox;
  const auto describe = [&](std::string_view sizes, std::string_view invocations) {
    return std::format(R"({{"shader": "k.comp", "invocations": "{}", "params": {{"n": {}}}}})",
                       invocations, sizes);
  };
  make_history(sandbox, 1, [&](int) {
    return Files{{"k.comp", loop_kernel(10)}, {"k.json", describe("[128, 256]", "n")}};
  });
  const auto gate = [&](Arguments more = {}) {
    more.insert(more.begin(), {"ab", "--against", "HEAD", "k.json", "--rounds", "1"});
    return sandbox.vkdyno(more).out;
  };
  sandbox.write("k.json", describe("[512, 1024]", "n / 2"));
  CHECK(contains(gate(), "since all its cases changed too"));
  sandbox.write("k.json", describe("[128, 256]", "n / 2"));
  CHECK_FALSE(contains(gate(), "The edit of"));
  sandbox.write("k.comp", loop_kernel(11));
  CHECK(contains(gate(), "since its outputs do not compare"));
  CHECK_FALSE(contains(gate({"--any-output"}), "The edit of"));
}

TEST_CASE("beside work that is compared, the report names what fails and what was removed") {
  const Sandbox sandbox;
  make_history(sandbox, 1, [](int) {
    return Files{{"k.comp", loop_kernel(10)}, {"old/gone.comp", loop_kernel(10)}};
  });
  sandbox.git({"rm", "-r", "old"});
  sandbox.write("new.comp", "#version 450\nnonsense");
  const auto run = sandbox.vkdyno({"ab", "--against", "HEAD", "k.comp", "old", "new.comp",
                                   "--groups", "1", "--rounds", "2", "--format", "markdown"});
  CHECK(run.status == 1);
  CHECK_MESSAGE(run.out.starts_with("**Failed: 1 case"), run.out, run.err);
  CHECK(contains(run.out, "new.comp does not compile"));
  CHECK(contains(run.out, "Only the base has old/gone.comp"));
}

TEST_CASE("neither --metric nor a misspelt description lets a wrong kernel pass") {
  const Sandbox sandbox;
  const auto kernel = [](int value) {
    return std::format(R"(#version 450
layout(binding = 0) buffer B {{ uint b[]; }};
void main() {{ b[gl_GlobalInvocationID.x] = {}; }})",
                       value);
  };
  make_history(sandbox, 1, [&](int) {
    return Files{{"gpu/k.comp", kernel(1)},
                 {"gpu/k.json", R"({"shader": "k.comp", "groups": 4})"},
                 {"gpu/r.comp", kernel(1)},
                 {"gpu/r.json", R"({"shader": "r.comp", "groups": 4, "work": {"B": 16}})"}};
  });
  sandbox.write("gpu/k.comp", kernel(2));
  for (const char* metric : {"bandwidth", "touched_bandwidth"}) {
    const auto run =
        sandbox.vkdyno({"ab", "--against", "HEAD", "gpu", "--rounds", "2", "--metric", metric});
    CHECK(run.status == 1);
    CHECK_MESSAGE(contains(run.out, "Verdict: different"), run.out);
  }
  sandbox.write("gpu/k.json", R"({"shadr": "k.comp", "groups": 4})");
  CHECK(contains(sandbox.vkdyno({"ab", "--against", "HEAD", "gpu"}).err, "shadr"));
}

TEST_CASE("a file that git ignores serves both sides, but cannot be the work itself") {
  const Sandbox sandbox;
  make_history(sandbox, 1, [](int) {
    return Files{{".gitignore", "made/\n"},
                 {"k.comp", loop_kernel(R"(#include "cost.h")")},
                 {"k.json", loop_description("k.comp")}};
  });
  sandbox.write("made/cost.h", "#define COUNT 10\n");
  sandbox.write("made/k.comp", loop_kernel(10));
  const core::Comparison comparison = comparison_from(sandbox.vkdyno(
      {"ab", "--against", "main", "k.json", "-I", "made", "--rounds", "2", "--json"}));
  CHECK(contains(core::join(comparison.notes, "\n"), "Git does not keep made/cost.h"));
  for (const char* work : {"made/k.comp", "quick"}) {
    const auto refused = sandbox.vkdyno({"ab", "--against", "main", work});
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "no earlier version"));
  }
}

TEST_CASE("in a shallow, detached clone it names a fetch that is enough") {
  const Sandbox sandbox;
  const auto ids = make_project(sandbox);
  sandbox.git({"commit", "--allow-empty", "--message", "Propose"});
  std::string base = ids[1];
  cli::Environment ci;
  std::string target = "main";
  SUBCASE("with no word from CI") {}
  SUBCASE("by the branch's full name") {
    target = "refs/heads/main";
  }
  SUBCASE("on GitLab") {
    ci = {{"CI_COMMIT_SHA", sandbox.git({"rev-parse", "HEAD"})},
          {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"},
          {"CI_MERGE_REQUEST_DIFF_BASE_SHA", base}};
  }
  SUBCASE("on GitHub") {
    sandbox.git({"checkout", "-b", "merged", "main"});
    sandbox.git({"merge", "--no-edit", "topic"});
    base = ids[2];
    ci = {{"GITHUB_SHA", sandbox.git({"rev-parse", "HEAD"})},
          {"GITHUB_BASE_REF", "main"},
          {"GITHUB_REF", "refs/pull/1/merge"}};
  }
  sandbox.git({"clone", "--depth=1", "file://" + sandbox.path().string(), "clone"});
  sandbox.git({"-C", "clone", "checkout", "--detach"});
  if (ci.empty()) {
    // The remote does not have this commit, so the fetch must not ask for it.
    sandbox.git({"-C", "clone", "commit", "--allow-empty", "--message", "Go on"});
  }
  const auto gate = [&] {
    return run_in(sandbox, "clone", {"ab", "--against", target, "gpu", "--rounds", "1", "--json"},
                  ci);
  };
  const auto refused = gate();
  REQUIRE(refused.status == 2);
  Arguments fetch{"-C", "clone"};
  const std::string command = refused.err.substr(refused.err.rfind("git fetch") + 4);
  for (const auto word : core::split(core::trim(command), ' ')) fetch.emplace_back(word);
  sandbox.git(fetch);
  CHECK(comparison_from(gate()).base == base);
}

}  // namespace
}  // namespace vkdyno::test
