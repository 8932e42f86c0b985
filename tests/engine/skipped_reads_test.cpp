// A side that reads less must not hide behind generated inputs, nor fail for reading less.
#include <format>

#include "tests/engine/pair.hpp"

namespace vkdyno::test {
namespace {

using core::OutputMatch;

/// Each invocation reduces a row of 20,000 numbers, of which it takes the first `taken`.
std::string row_reduction(const std::string& type, const std::string& step, int taken,
                          const std::string& input = "a") {
  return std::format(
      "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
      "layout(binding = 0) readonly buffer A {{ {0} {3}[]; }};\n"
      "layout(binding = 1) writeonly buffer B {{ float b[]; }};\n"
      "void main() {{ uint i = gl_WorkGroupID.x; float m = float({3}[i * 20000]);\n"
      "  for (uint k = 0; k < {2}; ++k) {{ float x = float({3}[i * 20000 + k]); m = {1}; }}\n"
      "  b[i] = m; }}\n",
      type, step, taken, input);
}

TEST_CASE_FIXTURE(Pair,
                  "skipped reads are found where the extremes of generated inputs hide them") {
  for (const char* type : {"float", "float16_t", "double", "uint", "uint8_t"}) {
    for (const char* step : {"max(m, x)", "min(m, x)"}) {
      CAPTURE(type);
      CAPTURE(step);
      // The default integers have 0 among them, so no outlier is lower.
      if (type[0] == 'u' && step[1] == 'i') continue;
      const auto found = check(row_reduction(type, step, 20000), row_reduction(type, step, 19990));
      CHECK(found.match == OutputMatch::different);
      CHECK(contains(found.detail, "with outliers in a"));
    }
  }
  const std::string base = row_reduction("float", "max(m, x)", 20000);
  const std::string lazy = row_reduction("float", "max(m, x)", 19990);
  const auto filled = [](const std::string& fill) {
    return R"("groups": 4, "buffers": {"a": {"count": 80000, "fill": ")" + fill + R"("}})";
  };
  CHECK(check(base, lazy, filled("2 * random - 1")).match == OutputMatch::different);
  CHECK(check(base, lazy, filled("(i % 20000 < 100) * random")).match == OutputMatch::equal);
  CHECK(check(base, row_reduction("float", "max(m, x)", 19990, "renamed")).match ==
        OutputMatch::different);
  CHECK(check(row_reduction("float16_t", "max(m, x)", 20000),
              row_reduction("float16_t", "max(m, x)", 19999))
            .match == OutputMatch::different);
}

TEST_CASE_FIXTURE(Pair, "a head may skip input that does not count, or that cannot any more") {
  CHECK(check(row_reduction("float", "k < 9000 ? max(m, x) : m + 0 * x", 20000),
              row_reduction("float", "max(m, x)", 9000))
            .match == OutputMatch::equal);
  CHECK(check(row_reduction("float", "min(max(m, x), 0.75)", 20000),
              row_reduction("float", "min(max(m, x), 0.75); if (m == 0.75) break", 20000))
            .match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "skipped reads are found where the output is an image") {
  const auto taking = [](int taken) {
    return shader_with(std::format("float m = 0; for (uint k = 0; k < {}; ++k) m = max(m, a[k]); "
                                   "imageStore(picture, ivec2(i, 0), vec4(m));",
                                   taken),
                       "layout(binding = 2, r32f) writeonly uniform image2D picture;");
  };
  CHECK(
      contains(check(taking(20000), taking(19999), R"("groups": 1)").detail, "with outliers in a"));
}

TEST_CASE_FIXTURE(Pair, "outliers fail no head that counts on its input's range") {
  const std::string random = R"("groups": 4, "buffers": {"a": {"count": 80000, "fill": "random"}})";
  for (const std::string term : {"exp(x)", "sqrt(x)", "sqrt(1 - x)"}) {
    CAPTURE(term);
    CHECK(check(row_reduction("float", "m + float(k < 900) * " + term, 20000),
                row_reduction("float", "m + " + term, 900), random)
              .match == OutputMatch::equal);
  }
  CHECK(check(row_reduction("float", "m + x; if (k == 19999) m = min(m, 50)", 20000),
              row_reduction("float", "min(m + x, 50); if (m == 50) break", 20000), random)
            .match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "scratch is not compared, and a step that drops some of it is found") {
  const auto two_steps = [](int chunk, int taken, bool is_marked) {
    const std::string source = std::format(R"(#version 450
layout(binding = 0) readonly buffer A {{ float a[]; }};
layout(binding = 1) buffer S {{ float s[]; }};
layout(binding = 2) writeonly buffer B {{ float b[]; }};
void main() {{
  const uint i = gl_WorkGroupID.x;
  float m = 0;
#if STEP == 1
  for (uint k = 0; k < {0}; ++k) m = max(m, a[i * {0} + k]);
  s[i] = m;
#else
  for (uint k = 0; k < {1}; ++k) m = max(m, s[k]);
  b[0] = m;
#endif
}})",
                                           chunk, taken);
    auto work = core::from_json<core::Work>(std::format(
        R"({{"name": "k", "steps": [{{"shader": "k.comp", "defines": {{"STEP": 1}}, "groups": {}}},
                                    {{"shader": "k.comp", "defines": {{"STEP": 2}}, "groups": 1}}],
            "buffers": {{"a": {{"count": 65536}}, "s": {{"count": 1024, "scratch": {}}}, "b": {{"count": 1}}}}}})",
        65536 / chunk, is_marked));
    work.files = {{"k.comp", source}};
    return core::SideSpec{.benchmarks = {work}};
  };
  const auto outcome = [&](int chunk, int taken, bool is_marked) {
    return head_of(two_steps(64, 1024, is_marked), two_steps(chunk, taken, is_marked))
        .output.value();
  };
  CHECK(contains(outcome(128, 512, false).detail, R"(give it `"scratch": true`)"));
  CHECK(outcome(128, 512, true) ==
        core::OutputCheck{OutputMatch::equal, "all of b is identical", 0});
  CHECK(outcome(128, 511, true).match == OutputMatch::different);
  CHECK(outcome(64, 1000, false).match == OutputMatch::different);
}

TEST_CASE_FIXTURE(Pair, "a renamed input is checked, though its default size shrinks") {
  const std::string base = row_reduction("float", "m + x", 20000);
  const auto head = [](int taken) { return row_reduction("float", "m + x", taken, "renamed"); };
  CHECK(check(base, head(20000), R"("groups": 1)").match == OutputMatch::equal);
  const core::OutputCheck found = check(base, head(2500), R"("groups": 1)");
  CHECK(found.match == OutputMatch::different);
  CHECK(contains(found.detail, "on the base's inputs"));
}

}  // namespace
}  // namespace vkdyno::test
