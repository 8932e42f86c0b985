// What a gate makes of an edit that comes with another name, other sizes or a removal.
#include <format>
#include <set>

#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/history.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using core::Verdict;
using Names = std::vector<std::string>;

/// It writes `value`, and has its own size if `length` is not empty.
std::string kernel(std::string_view value, std::string_view length = "",
                   std::string_view type = "float") {
  return std::format(R"(#version 450
// No test edits these two lines. They make the file long enough that git still knows it for the
// same one after it has been renamed and its other lines have changed.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input {{ float x[{1}]; }};
layout(binding = 1) writeonly buffer Output {{ {2} y[{1}]; }};
void main() {{
  const uint i = gl_GlobalInvocationID.x;
  y[i] = {0};
}}
)",
                     value, length, type);
}

std::string description(std::string_view size = "n", std::string_view more = "",
                        std::string_view sizes = "[128, 256]") {
  return std::format(R"({{"shader": "k.comp", "params": {{"n": {2}}}, "invocations": "{0}",
                          "buffers": {{"x": {{"count": "{0}"}}, "y": {{"count": "{0}"}}}}{1}}})",
                     size, more, sizes);
}

/// Git takes it for no version of kernel().
const std::string unrelated = R"(#version 450
layout(binding = 0) buffer B { uint b[4]; };
void main() { b[gl_WorkGroupID.x] = 7; })";

/// One kernel has a description, and the other has none. No time is ever judged, since one round
/// gives no verdict.
struct Project : Sandbox {
  Project() {
    make_history(*this, 1, [](int) {
      return Files{{"gpu/k.comp", kernel("x[i]")},
                   {"gpu/k.json", description()},
                   {"gpu/bare.comp", kernel("2 * x[i]", "256")}};
    });
  }

  void commit() const {
    git({"add", "gpu"});
    git({"commit", "--message", "Go on"});
  }

  cli::Finished gate(Arguments more = {}, const std::string& work = "gpu") const {
    more.insert(more.begin(), {"ab", "--against", "HEAD", work, "--rounds", "1"});
    return vkdyno(more);
  }

  core::Comparison comparison(Arguments more = {}, const std::string& work = "gpu") const {
    more.emplace_back("--json");
    const auto run = gate(more, work);
    REQUIRE_MESSAGE(!run.out.empty(), run.err);
    const auto job = core::from_json<core::Job>(run.out, core::ReadMode::trusted);
    REQUIRE_MESSAGE(job.comparison, run.out, run.err);
    return *job.comparison;
  }
};

/// The kernels that have a row, or with `verdict`, a row of that verdict.
Names kernels_in(const core::Comparison& comparison, std::optional<Verdict> verdict = {}) {
  std::set<std::string> names;
  for (const core::ComparisonRow& row : comparison.rows) {
    if (!verdict || row.verdict == verdict) names.insert(row.series.benchmark);
  }
  return {names.begin(), names.end()};
}

TEST_CASE("a gate compares a kernel whose name has changed") {
  const Project project;
  std::string name;
  std::string work = "gpu";
  SUBCASE("with its description's") {
    project.git({"mv", "gpu/k.json", name = "gpu/other.json"});
    project.write("gpu/k.comp", kernel("x[i] + 1"));
  }
  SUBCASE("by a first description") {
    project.write(name = "gpu/bare.json", R"({"shader": "bare.comp"})");
    project.write("gpu/bare.comp", kernel("3 * x[i]", "256"));
  }
  SUBCASE("by `name`") {
    name = "copy";
    project.write("gpu/k.json", description("n", R"(, "name": "copy")"));
    project.write("gpu/k.comp", kernel("x[i] + 1"));
  }
  SUBCASE("with its shader's") {
    project.git({"mv", "gpu/bare.comp", name = "gpu/moved.comp"});
    project.write(name, kernel("3 * x[i]", "256"));
  }
  SUBCASE("with its folder's") {
    project.git({"mv", "gpu", work = "kernels"});
    project.write(name = "kernels/bare.comp", kernel("3 * x[i]", "256"));
  }
  SUBCASE("and is itself the argument") {
    project.git({"mv", "gpu/k.json", work = name = "gpu/other.json"});
    project.write("gpu/k.comp", kernel("x[i] + 1"));
  }
  const core::Comparison comparison = project.comparison({}, work);
  CHECK(kernels_in(comparison, Verdict::different) == Names{name});
  CHECK(comparison.missing.empty());
}

TEST_CASE("a gate knows a moved kernel without git's help, and with includes from elsewhere") {
  const Project project;
  const Sandbox elsewhere;
  std::filesystem::rename(project.path() / "gpu/bare.comp", project.path() / "gpu/moved.comp");
  project.git({"mv", "gpu/k.json", "gpu/other.json"});
  project.write("gpu/k.comp", kernel("x[i] + 1"));
  const core::Comparison comparison = project.comparison({"-I", elsewhere.path()});
  CHECK(kernels_in(comparison) == Names{"gpu/moved.comp", "gpu/other.json"});
  CHECK(kernels_in(comparison, Verdict::different) == Names{"gpu/other.json"});
  CHECK(comparison.unchecked_edits.empty());
}

TEST_CASE("an edit that no one kernel inherits is unchecked") {
  const Project project;
  SUBCASE("when two descriptions take the place of none") {
    project.write("gpu/a.json", R"({"shader": "bare.comp", "groups": 4})");
    project.write("gpu/b.json", R"({"shader": "bare.comp", "groups": 2})");
    CHECK(project.comparison().unchecked_edits.empty());
    project.write("gpu/bare.comp", kernel("3 * x[i]", "256"));
  }
  SUBCASE("when its shader leaves the folder") {
    project.git({"mv", "gpu/bare.comp", "bare.comp"});
    CHECK(project.comparison().unchecked_edits.empty());
    project.write("bare.comp", kernel("3 * x[i]", "256"));
  }
  SUBCASE("when a new shader may be the removed one") {
    project.git({"rm", "gpu/bare.comp"});
    project.write("gpu/new.comp", unrelated);
    CHECK(project.comparison({"--any-output"}).unchecked_edits.empty());
  }
  CHECK(project.comparison().unchecked_edits == Names{"gpu/bare.comp"});
  CHECK(project.gate().status == 4);
}

TEST_CASE("a description's edit does not pass as two new kernels") {
  const Project project;
  std::filesystem::remove(project.path() / "gpu/k.json");
  project.write("gpu/a.json", description("n", R"(, "local_size": [16])"));
  project.write("gpu/b.json", description("n", R"(, "local_size": [32])"));
  CHECK(project.comparison().unchecked_edits == Names{"gpu/k.json"});
}

TEST_CASE("a gate on the farm follows a new name, and finds an unchecked edit") {
  Daemon daemon;
  make_history(daemon, 1, [](int) { return Files{{"gpu/bare.comp", kernel("x[i]", "256")}}; });
  daemon.git({"mv", "gpu/bare.comp", "gpu/moved.comp"});
  daemon.write("gpu/moved.comp", kernel("3 * x[i]", "512"));
  const auto run = daemon.vkdyno({"ab", "--against", "HEAD", "gpu", "--rounds", "1", "--submit"});
  CHECK(run.status == 4);
  CHECK_MESSAGE(run.out.ends_with("Unchecked: the edit of gpu/moved.comp\n"), run.out, run.err);
  CHECK(contains(run.out, "the amount of data changed"));
}

TEST_CASE("a gate passes a new kernel, and a removed one, even the last") {
  const Project project;
  project.write("gpu/new.comp", unrelated);
  CHECK(project.comparison().unchecked_edits.empty());
  project.commit();
  project.git({"rm", "gpu/new.comp"});
  CHECK(project.comparison().unchecked_edits.empty());

  project.git({"rm", "-r", "gpu"});
  SUBCASE("with its folder") {}
  SUBCASE("from a folder that stays") {
    project.write("gpu/README", "Nothing is left.");
  }
  const auto run = project.gate();
  CHECK_MESSAGE(run.status == 0, run.out, run.err);
  CHECK(contains(run.out, "Only the base has gpu/k.json{n=128}"));
  CHECK(project.gate({"--json"}).status == 0);
  project.git({"commit", "--message", "Remove all"});
  CHECK(project.gate().status == 2);
}

TEST_CASE("an edit whose outputs nothing checks gives status 4") {
  const Project project;
  SUBCASE("with other sizes in the shader") {
    project.write("gpu/bare.comp", kernel("3 * x[i]", "128"));
  }
  SUBCASE("with another type") {
    project.write("gpu/bare.comp", kernel("3 * x[i]", "256", "double"));
  }
  CHECK(project.gate().status == 4);
  CHECK(project.comparison().unchecked_edits == Names{"gpu/bare.comp"});
  CHECK(project.comparison({"--any-output"}).unchecked_edits.empty());
}

TEST_CASE("an `expect` checks an edit, but gives it no time to compare") {
  const Project project;
  const std::string expect = R"(, "expect": [{"buffer": "y", "fill": 5}])";
  project.write("gpu/k.comp", kernel("5"));
  project.write("gpu/k.json", description("n / 2", expect));
  CHECK(project.comparison().unchecked_edits.empty());
  project.write("gpu/k.json", description("n * 2", expect));
  CHECK(project.comparison().unchecked_edits == Names{"gpu/k.json"});
}

TEST_CASE("an `expect` of a few numbers checks no edit") {
  const Project project;
  project.write("gpu/k.comp", kernel("5"));
  project.write("gpu/k.json",
                description("n / 2", R"(, "expect": [{"buffer": "y", "values": [5, 5]}])"));
  CHECK(project.comparison().unchecked_edits == Names{"gpu/k.json"});
}

TEST_CASE("a resize passes if its dispatch and constants follow, or its output is expected") {
  const Project project;
  project.write("gpu/k.comp", R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Output { uint y[]; };
layout(push_constant) uniform P { uint groups; uint shift; };
void main() { y[gl_GlobalInvocationID.x] = groups << shift; })");
  const auto unchecked = [&](int count, int groups, int shift, std::string_view more = "") {
    project.write("gpu/k.json", std::format(R"({{"shader": "k.comp", "groups": {1},
        "push": {{"groups": {1}, "shift": {2}}}, "buffers": {{"y": {{"count": {0}}}}}{3}}})",
                                            count, groups, shift, more));
    return project.comparison().unchecked_edits.size();
  };
  unchecked(256, 4, 8);
  project.commit();
  CHECK(unchecked(512, 8, 8) == 0);
  CHECK(unchecked(512, 4, 8) == 1);
  CHECK(unchecked(512, 8, 1) == 1);
  CHECK(unchecked(512, 8, 1, R"(, "expect": [{"buffer": "y", "fill": 16}])") == 0);
}

TEST_CASE("new parameters pass with what is no edit, and their outputs need not be the old ones") {
  const Project project;
  project.write("gpu/k.json", description("n", R"(, "work": {"B": "8 * n"})", "[64, 192]"));
  CHECK(project.comparison().unchecked_edits.empty());

  project.write("gpu/k.comp", R"(#version 450
layout(binding = 0) readonly buffer Input { uint x[]; };
layout(binding = 1) writeonly buffer Output { uint sum; };
void main() { uint s = 0; for (int i = 0; i < x.length(); ++i) s += x[i]; sum = s; })");
  const auto sum_of = [&](int count) {
    project.write("gpu/k.json", std::format(R"({{"shader": "k.comp", "params": {{"n": {}}},
        "groups": 1, "buffers": {{"x": {{"count": "n", "fill": "i"}}}}}})",
                                            count));
  };
  sum_of(100);
  project.commit();
  sum_of(200);
  CHECK(kernels_in(project.comparison()) == Names{"gpu/bare.comp"});
}

TEST_CASE("a kernel whose outputs never compare holds up only its own edits") {
  const Project project;
  const auto idle = [](int limit) {
    return std::format(R"(#version 450
#extension GL_GOOGLE_include_directive : enable
#include "limit.h"
layout(binding = 0) buffer B {{ uint b[4]; }};
void main() {{ if (gl_WorkGroupID.x > LIMIT + {}) b[0] = 1; }})",
                       limit);
  };
  project.write("gpu/limit.h", "#define LIMIT 1000\n");
  project.write("gpu/idle.comp", idle(1));
  project.commit();
  project.write("gpu/bare.comp", kernel("x[i] + x[i]", "256"));
  project.write("gpu/idle.comp", idle(1) + "\n// A remark.\n");
  CHECK(project.comparison().unchecked_edits.empty());
  project.write("gpu/idle.comp", idle(1));
  project.write("gpu/limit.h", "#define LIMIT 2000\n");
  CHECK(project.comparison().unchecked_edits == Names{"gpu/idle.comp"});
}

TEST_CASE("every format says that an edit is unchecked") {
  const Project project;
  project.write("gpu/k.comp", kernel("x[i] + 1"));
  project.write("gpu/k.json", description("n", "", "[64, 192]"));
  const std::string line = "Unchecked: the edit of gpu/k.json\n";
  // With the description alone, there is no comparison to show.
  for (const char* work : {"gpu", "gpu/k.json"}) {
    for (const char* format : {"table", "commit", "ministat", "shader-db"}) {
      const auto run = project.gate({"--format", format}, work);
      CHECK(run.status == 4);
      CHECK_MESSAGE(run.out.ends_with(line), run.out);
    }
    CHECK(project.gate({"--format", "markdown"}, work)
              .out.starts_with("**Unchecked: the edit of `gpu/k.json`.**\n"));
  }
  CHECK(project.gate({"--json"}, "gpu/k.json").err.ends_with(line));
  project.write("saved.json", project.gate({"--json"}).out);
  const auto saved = project.vkdyno({"compare", "saved.json"});
  CHECK(saved.status == 4);
  CHECK(saved.out.ends_with(line));

  project.write("gpu/bare.comp", kernel("3 * x[i]", "256"));
  CHECK(project.gate({"--format", "markdown"}).out.starts_with("**Verdict: different**"));
  project.write("gpu/k.comp", "#version 450\nnonsense");
  CHECK(project.gate({"--format", "markdown"}, "gpu/k.json").out.starts_with("**Failed: 2 cases"));
}

TEST_CASE("a gate does not compare the times of different amounts of data") {
  const Project project;
  for (const char* size : {"n * 64", "n / 2"}) {
    project.write("gpu/k.json", description(size));
    const core::Comparison comparison = project.comparison();
    CHECK(kernels_in(comparison) == Names{"gpu/bare.comp"});
    CHECK(comparison.missing.at(0).reason == "its sizes changed");
    CHECK(project.gate({}, "gpu/k.json").status == 0);
  }
  project.write("gpu/k.json", description("n", R"(, "local_size": [32])"));
  CHECK(kernels_in(project.comparison()) == Names{"gpu/bare.comp", "gpu/k.json"});
  project.write("gpu/k.json", description("n * 2", R"(, "local_size": [32])"));
  CHECK(project.comparison().unchecked_edits == Names{"gpu/k.json"});
}

TEST_CASE("a gate does not compare a total that holds different amounts of data") {
  const Project project;
  project.write("gpu/k.json", description("n", R"(, "calls": 3)"));
  project.commit();
  CHECK(kernels_in(project.comparison()) == Names{"gpu/bare.comp", "gpu/k.json", "total"});
  project.write("gpu/k.json", description("n * 64", R"(, "calls": 3)"));
  CHECK(kernels_in(project.comparison()) == Names{"gpu/bare.comp"});
}

TEST_CASE("a gate does not compare the times of images of different sizes") {
  const Project project;
  const auto describe = [&](int side) {
    project.write("gpu/image.json", std::format(R"({{"shader": "image.comp", "groups": [{0}, {0}],
                                  "images": {{"picture": {{"size": [{0}, {0}]}}}}}})",
                                                side));
  };
  project.write("gpu/image.comp", R"(#version 450
layout(binding = 0, r32ui) uniform writeonly uimage2D picture;
void main() { imageStore(picture, ivec2(gl_WorkGroupID), uvec4(7)); })");
  describe(8);
  project.commit();
  describe(64);
  CHECK(project.comparison().missing.at(0).reason == "its sizes changed");
}

TEST_CASE("new names, sizes and scratch do not hide an edit of the description") {
  const Project project;
  project.write("gpu/twice.comp", R"(#version 450
layout(binding = 0, r32ui) uniform readonly uimage2D from;
layout(binding = 1, r32ui) uniform writeonly uimage2D to;
layout(push_constant) uniform P { uint width; uint add; };
void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID);
  if (at.x < width) imageStore(to, at, imageLoad(from, at) + add);
})");
  struct Passes {
    std::string input = "in";
    std::string between = "tmp";
    int width = 16;
    int padding = 0;
    bool is_all_scratch = false;
    int add = 3;
    int rows = 8;
    bool is_swapped = false;
  };
  const auto describe = [&](const Passes& one) {
    project.write(
        "gpu/twice.json",
        std::format(R"({{"shader": "twice.comp", "invocations": [{2}, {6}],
      "push": {{"width": {2}, "add": {5}}},
      "images": {{"{0}": {{"size": [{2}, 8]}}, "{1}": {{"size": [{3}, 8], "scratch": true}},
                  "out": {{"size": [{2}, 8], "scratch": {4}}}}},
      "steps": [{{"bind": {{"from": "{0}", "to": "{7}"}}}},
                {{"bind": {{"from": "{7}", "to": "{8}"}}}}]}})",
                    one.input, one.between, one.width, one.width + one.padding, one.is_all_scratch,
                    one.add, one.rows, one.is_swapped ? "out" : one.between,
                    one.is_swapped ? one.between : "out"));
  };
  describe({});
  project.commit();

  Passes passes;
  int status_if_edited = 1;
  SUBCASE("larger scratch") {
    passes.padding = 8;
  }
  SUBCASE("renamed scratch") {
    passes.between = "mid";
    status_if_edited = 4;
  }
  SUBCASE("a renamed input") {
    passes.input = "photo";
    status_if_edited = 4;
  }
  SUBCASE("an output that becomes scratch") {
    passes.is_all_scratch = true;
    status_if_edited = 4;
    describe({.is_all_scratch = true, .rows = 4});
    CHECK(project.gate().status == 4);
  }
  SUBCASE("more data") {
    passes.width = 32;
    status_if_edited = 4;
  }
  describe(passes);
  const core::Comparison harmless = project.comparison();
  CHECK(harmless.unchecked_edits.empty());
  CHECK(kernels_in(harmless, Verdict::different).empty());
  CHECK(harmless.missing.empty() == (passes.width == 16));
  passes.is_swapped = true;
  describe(passes);
  CHECK(project.gate().status != 0);
  passes.is_swapped = false;
  passes.add = 5;
  describe(passes);
  CHECK(project.gate().status == status_if_edited);
}

TEST_CASE("a file at two revisions may differ in its sizes, but they hide no edit") {
  const Project project;
  const auto compare = [&](const std::string& head, Arguments more = {}) {
    more.insert(more.begin(), {"ab", "HEAD:gpu/k.json", head, "--rounds", "1"});
    return project.vkdyno(more);
  };
  project.write("gpu/k.json", description("n", "", "[64, 192]"));
  CHECK_FALSE(contains(compare("gpu/k.json").out, "Unchecked:"));
  project.write("gpu/k.comp", kernel("x[i] + 1"));
  const auto edited = compare("gpu/k.json");
  CHECK(edited.status == 4);
  CHECK_MESSAGE(contains(edited.out, "Verdict: inconclusive"), edited.out);
  CHECK(edited.out.ends_with("Unchecked: the edit of gpu/k.json\n"));
  CHECK_FALSE(contains(compare("gpu/k.json", {"--any-output"}).out, "Unchecked:"));
  CHECK_FALSE(contains(compare("gpu/k.json{n=64,192}").out, "Unchecked:"));
}

}  // namespace
}  // namespace vkdyno::test
