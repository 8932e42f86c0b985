// The two sides of a pair must write the same, and use the same memory while they are timed.
#include <format>
#include <random>

#include "core/json/json.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using core::OutputMatch;
using doctest::Approx;

struct Pair : OwnWork {
  Pair() { spec.mode = core::Mode::measure; }

  static core::SideSpec side(const std::string& source, const std::string& fields) {
    auto work = core::from_json<core::Work>(R"({"name": "k", "shader": "k.comp", )" + fields + "}");
    work.files = {{"k.comp", source}};
    return {.benchmarks = {work}};
  }

  core::Result head_of(const core::SideSpec& base, const core::SideSpec& head) {
    spec.base = base;
    spec.head = head;
    const core::Outcome outcome = engine::run_job(setup, device, spec, {}, {}, {});
    REQUIRE(outcome.error == "");
    REQUIRE(outcome.results.front().reason == "");
    return outcome.results.back();
  }

  core::OutputCheck check(const std::string& base, const std::string& head,
                          const std::string& fields = R"("groups": 4)") {
    const core::Result result = head_of(side(base, fields), side(head, fields));
    REQUIRE(result.reason == "");
    return result.output.value();
  }
};

std::string typed_shader(const std::string& type, const std::string& body) {
  return "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
         "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer B { " +
         type + " b[]; };\nvoid main() { uint i = gl_GlobalInvocationID.x; " + body + " }\n";
}

TEST_CASE_FIXTURE(Pair, "reordered sums and rounding to f16 pass, and a dropped term does not") {
  const auto dot = [](const std::string& term, const std::string& loop) {
    return shader_with("float s = 0; for (" + loop + ") { float x = a[i + k] - 0.5; s += " + term +
                       "; } b[i] = s;");
  };
  const std::string fields =
      R"("groups": 64, "buffers": {"a": {"count": 8192, "fill": "random"}, "b": {"count": 4096}})";
  const std::string base = dot("x", "int k = 0; k < 64; ++k");

  const auto reordered = check(base, dot("x * 0.1 * 10", "int k = 63; k >= 0; --k"), fields);
  CHECK(reordered.match == OutputMatch::equal);
  CHECK(*reordered.largest_difference < 1e-5);
  const auto rounded =
      check(base, dot("unpackHalf2x16(packHalf2x16(vec2(x))).x", "int k = 0; k < 64; ++k"), fields);
  CHECK(rounded.match == OutputMatch::equal);
  CHECK(rounded.detail == "all of b is within 0.2%");
  CHECK(*rounded.largest_difference > 1e-4);
  CHECK(check(base, dot("x", "int k = 1; k < 64; ++k"), fields).match == OutputMatch::different);

  spec.output_tolerance = 0.9;
  CHECK(check(base, dot("1.5 * x", "int k = 0; k < 64; ++k"), fields).match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "one wrong number in millions is found, beside a huge one too") {
  const std::string body = "b[i] = i == 5 ? 1e30 : 0.001;";
  const auto found =
      check(shader_with(body), shader_with(body + "if (i == 2500001) b[i] = 0.00101;"),
            R"("groups": 40000)");
  CHECK(found.match == OutputMatch::different);
  CHECK(found.detail ==
        "b differs in 1 of 2560000 numbers (3.91e-05%), first at b[2500001]: 0.001 in the base, "
        "0.00101 in the head");
  CHECK(*found.largest_difference == Approx(1e-5).epsilon(0.01).scale(0));
}

TEST_CASE_FIXTURE(Pair, "contents that stay unwritten do not widen the tolerance") {
  const std::string fields = R"("groups": 1, "buffers": {"b": {"count": 4096, "fill": 1000}})";
  CHECK(check(shader_with("b[i] = 0.001;"), shader_with("b[i] = 0.002;"), fields).match ==
        OutputMatch::different);
}

TEST_CASE_FIXTURE(Pair, "property: a changed number of any type is found at its place") {
  std::mt19937 random(7);
  for (const std::string type : {"int8_t", "uint16_t", "int", "int64_t", "float16_t", "double"}) {
    const auto at = random() % 256;
    const std::string body = std::format("b[i] = {}(i % 2 + 2);", type);
    const std::string wrong = std::format("{} if (i == {}) b[i] = {}(i % 2 + 7);", body, at, type);
    const auto found = check(typed_shader(type, body), typed_shader(type, wrong));
    INFO(type);
    CHECK(contains(found.detail, std::format("1 of 256 numbers (0.391%), first at b[{}]: {} in the "
                                             "base, {} in the head",
                                             at, at % 2 + 2, at % 2 + 7)));
    CHECK(found.largest_difference == 5);
  }
  const auto across_zero =
      check(typed_shader("int", "b[i] = -1;"), typed_shader("int", "b[i] = 1;"));
  CHECK(across_zero.largest_difference == 2);
}

TEST_CASE_FIXTURE(Pair, "NaN equals only NaN, and an infinity only itself") {
  const auto bits = [](const char* word) {
    return shader_with(std::format("b[i] = uintBitsToFloat({}u);", word));
  };
  CHECK(check(bits("0x7FC00000"), bits("0xFFC00001")).match == OutputMatch::equal);
  CHECK(check(bits("0x7FC00000"), bits("0x3F800000")).match == OutputMatch::different);
  CHECK(check(bits("0x7F800000"), bits("0xFF800000")).match == OutputMatch::different);
  CHECK(check(bits("0x00000000"), bits("0x80000000")).match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "a side that skips work cannot hide behind what the other wrote") {
  const std::string base = shader_with("b[i] = 2 * a[i];");
  const std::string lazy = shader_with("if (i < 200) b[i] = 2 * a[i];");
  const std::string sizes = R"("groups": 4, "buffers": {"a": {"count": 256}, "b": {"count": 256}})";
  CHECK(contains(check(base, lazy, sizes).detail, "56 of 256 numbers (21.9%), first at b[200]"));
  CHECK(check(base, shader_with("b[i] += 2 * a[i];"), sizes).match == OutputMatch::different);
  CHECK(check(base, shader_with("b[i] = 2;"), sizes).match == OutputMatch::different);
  CHECK(check(base, shader_with("float x = a[i];")).detail == "the head writes nothing");

  const std::string expecting = sizes + R"(, "expect": [{"buffer": "b", "fill": "2 * a[i]"}])";
  check_failed(head_of(side(base, expecting), side(lazy, expecting)), "wrong output: b[200]");
  spec.outputs = core::OutputRule::ignore;
  CHECK_FALSE(head_of(side(base, sizes), side(lazy, sizes)).output);
  check_failed(head_of(side(base, expecting), side(lazy, expecting)), "wrong output: b[200]");
}

TEST_CASE_FIXTURE(Pair, "sides that cannot be compared are said to be unchecked") {
  const std::string copy = shader_with("b[i] = a[i];");
  const auto sizes = head_of(side(copy, R"("groups": 4)"), side(copy, R"("groups": 8)")).output;
  CHECK(sizes == core::OutputCheck{OutputMatch::unchecked,
                                   "the sides write buffers of different sizes or types"});
  const auto filled = [&](int with) {
    return side(copy, std::format(R"("groups": 4, "buffers": {{"a": {{"fill": {}}}}})", with));
  };
  CHECK(head_of(filled(1), filled(2)).output->detail == "the sides have different inputs");
  const auto expecting = [&](int with) {
    return side(copy, std::format(R"("groups": 4, "buffers": {{"a": {{"fill": {0}}}}},
                                     "expect": [{{"buffer": "b", "fill": {0}}}])",
                                  with));
  };
  CHECK(head_of(expecting(1), expecting(2)).output->match == OutputMatch::verified);

  const std::string clock =
      "#version 450\n#extension GL_ARB_shader_clock : require\nlayout(local_size_x = 64) in;\n"
      "layout(binding = 0) buffer B { uint b[]; };\n"
      "void main() { b[gl_GlobalInvocationID.x] = clock2x32ARB().x; }\n";
  const auto unsteady = check(clock, clock);
  CHECK(unsteady.match == OutputMatch::unchecked);
  CHECK(unsteady.detail == "b differs from run to run");

  const std::string idle = shader_with("if (i > 1000) b[i] = a[i];");
  CHECK(check(idle, idle) == core::OutputCheck{OutputMatch::unchecked, "the base writes nothing"});
  const std::string renamed =
      shader_with("b[i] = c[i];", "layout(binding = 2) buffer C { float c[]; };");
  CHECK(contains(check(copy, renamed).detail, "different inputs: a against c"));
}

TEST_CASE_FIXTURE(Pair, "where code and data both change, the head is run on the base's data") {
  const auto with = [](const std::string& body, int fill, const std::string& more = {}) {
    return side(shader_with(body, "layout(push_constant) uniform P { float k; };"),
                std::format(R"("groups": 4, "push": {{"k": {0}}}{1},
                               "buffers": {{"a": {{"count": 256, "fill": {0}}}, "b": {{"count": 256}}}})",
                            fill, more));
  };
  const auto outcome = [&](const std::string& body) {
    return head_of(with("b[i] = 2 * k * a[i];", 1), with(body, 0)).output.value();
  };
  CHECK(outcome("b[i] = k * (a[i] + a[i]);").detail ==
        "on the base's inputs, all of b is identical");
  const core::OutputCheck wrong = outcome("b[i] = 3 * k * a[i];");
  CHECK(wrong.match == OutputMatch::different);
  CHECK(contains(wrong.detail, "2 in the base, 3 in the head"));
  CHECK(outcome("a[i] *= -7 * k; b[i] = a[i];").match == OutputMatch::different);
  CHECK(outcome("b[i + 1000 * int(a[i])] = k;").match == OutputMatch::unchecked);

  const auto expecting = [&](int factor, int fill, const std::string& more) {
    return with(
        std::format("b[i] = {} * a[i] + 0 * k;", factor), fill,
        std::format(R"(, "expect": [{{"buffer": "b", "fill": {}}}]{})", factor * fill, more));
  };
  const std::string captured = R"(, "calls": 1)";
  const auto match = [&](int factor, const std::string& more) {
    return head_of(expecting(2, 1, more), expecting(factor, 5, more)).output.value().match;
  };
  CHECK(match(3, "") == OutputMatch::verified);
  CHECK(match(3, captured) == OutputMatch::different);
  CHECK(match(2, captured) == OutputMatch::unchecked);

  const auto pushing_two = [&](int fill) {
    return side(shader_with("b[i] = k * a[i];", "layout(push_constant) uniform P { float k; };"),
                std::format(R"("groups": 4, "push": {{"k": 2}}, "buffers": {{"a": {{"fill": {}}}}},
                               "calls": 1, "expect": [{{"buffer": "b", "fill": {}}}])",
                            fill, 2 * fill));
  };
  CHECK(head_of(pushing_two(1), pushing_two(5)).output.value().match == OutputMatch::verified);
}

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

TEST_CASE_FIXTURE(Pair, "skipped work is found where the output held its numbers before") {
  const std::string value = "b[i] = i < 64 ? a[i] : 0;";
  const std::string base = shader_with(value);
  const std::string lazy = shader_with("if (i < 64) " + value);
  const auto sized = [](const std::string& more) {
    return R"("groups": 4, "buffers": {"a": {"count": 256}, "b": {"count": 256)" + more + "}}";
  };
  const core::OutputCheck found = check(base, lazy, sized(""));
  CHECK(found.match == OutputMatch::different);
  CHECK(contains(found.detail, "from the base, and 256.0 B from the head"));

  const std::string other_data =
      R"("groups": 4, "buffers": {"a": {"count": 256, "fill": 3}, "b": {"count": 256}})";
  CHECK(head_of(side(base, sized("")), side(lazy, other_data)).output.value().match ==
        OutputMatch::different);

  spec.base = spec.head = std::nullopt;
  spec.mode = core::Mode::check;
  CHECK(result(base, sized(R"(, "written": 1024)")).reason == "");
  check_failed(result(lazy, sized(R"(, "written": 1024)")), "`written` asks for 1.024 kB");
}

TEST_CASE_FIXTURE(Pair, "an output that is bound at an offset cannot be dropped either") {
  const auto at = [](const std::string& body, int offset) {
    return side(
        shader_with(body, "layout(binding = 2) buffer C { float c[]; };"),
        std::format(R"("groups": 4, "buffers": {{"y": {{"bytes": {1}}}, "z": {{"bytes": {1}}}}},
                    "bind": {{"b": {{"name": "y", "offset": {0}}}, "c": {{"name": "z", "offset": {0}}}}})",
                    offset, offset + 1024));
  };
  const auto base = at("b[i] = a[i]; c[i] = 1;", 256);
  CHECK(head_of(base, at("c[i] = 1; b[i] = a[i];", 512)).output.value().match ==
        OutputMatch::equal);
  for (const int offset : {256, 512}) {
    CHECK(head_of(base, at("b[i] = a[i];", offset)).output.value().detail ==
          "the head does not write z+256");
  }
}

TEST_CASE_FIXTURE(Pair, "counts of different coarseness are not compared") {
  const auto beside = [](const std::string& input) {
    return side(shader_with("b[2 * i] = 1 + 0 * a[i] + 0 * c[i];",
                            "layout(binding = 2) buffer C { float c[]; };"),
                std::format(R"("groups": 4, "buffers": {{"a": {{"bytes": "{0}", "fill": 0}},
                               "c": {{"bytes": "{0}", "fill": 0}}, "b": {{"count": 512}}}})",
                            input));
  };
  CHECK(head_of(beside("1M"), beside("70M")).output.value().match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "the counts of an indirect step are no output") {
  const auto in_groups_of = [](int width) {
    auto work = core::from_json<core::Work>(R"({"name": "k", "buffers": {"b": {"count": 256}},
        "steps": [{"shader": "size.comp", "groups": 1}, {"shader": "k.comp", "indirect": "counts"}]})");
    work.files = {{"size.comp", std::format(R"(#version 450
layout(binding = 0) writeonly buffer C {{ uint counts[3]; }};
void main() {{ counts = uint[](256 / {}, 1, 1); }})",
                                            width)},
                  {"k.comp", std::format(R"(#version 450
layout(local_size_x = {}) in;
layout(binding = 0) buffer B {{ uint b[]; }};
void main() {{ b[gl_GlobalInvocationID.x] = 7; }})",
                                         width)}};
    return core::SideSpec{.benchmarks = {work}};
  };
  CHECK(head_of(in_groups_of(32), in_groups_of(64)).output.value().detail ==
        "all of b is identical");
}

TEST_CASE_FIXTURE(Pair, "a mask that fills half of an output does not widen the tolerance") {
  for (const std::string mask : {"-1e4", "-1e9", "-3e38"}) {
    const auto masked = [&](const std::string& score) {
      return shader_with(std::format("b[i] = i % 2 == 0 ? {} : {};", mask, score));
    };
    CHECK(check(masked("a[i]"), masked("0.9 * a[i]")).match == OutputMatch::different);
    CHECK(check(masked("a[i]"), masked("1.0001 * a[i]")).match == OutputMatch::equal);
  }
}

TEST_CASE_FIXTURE(Pair, "an edit may stop using an input that is bound") {
  const std::string fields =
      R"("groups": 4, "bind": {"0.0": "table"}, "buffers": {"table": {"count": 256, "fill": 1}})";
  CHECK(check(shader_with("b[i] = a[i];"), shader_with("b[i] = 1;"), fields).match ==
        OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "code that is all f32 has less room than code that rounds to f16") {
  const std::string base = shader_with("b[i] = a[i];");
  CHECK(check(base, shader_with("b[i] = 1.0009 * a[i];")).match == OutputMatch::different);
  CHECK(check(base, shader_with("b[i] = 1.0001 * a[i];")).detail == "all of b is within 0.02%");
  CHECK(check(base, shader_with("mediump float x = a[i]; b[i] = 1.0009 * x;")).match ==
        OutputMatch::equal);
  CHECK(check(typed_shader("float", "b[i] = float(float16_t(0.1 * i));"),
              typed_shader("float", "b[i] = 0.1 * i;"))
            .match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "a mistake that changes a buffer's default size is still found") {
  const std::string base = shader_with("b[i] = a[i];");
  CHECK(contains(check(base, shader_with("b[i] = a[2 * i];")).detail, "first at b[1]"));
  CHECK(contains(check(base, shader_with("b[2 * i] = a[i];")).detail, "first at b[1]"));
  CHECK(check(base, shader_with("b[i] = a[i] + 1e-9 * a[2 * i];")).match == OutputMatch::equal);

  std::string narrower = base;
  narrower.replace(narrower.find("64"), 2, "32");
  const core::OutputCheck half = check(base, narrower);
  CHECK(half.match == OutputMatch::different);
  CHECK(contains(half.detail, "from the base, and 512.0 B from the head"));
}

TEST_CASE_FIXTURE(Pair, "a head must not overwrite what the base only reads") {
  const auto shader = [](const std::string& body) {
    return shader_with("b[i] = c[i]; " + body, "layout(binding = 2) buffer C { float c[]; };");
  };
  CHECK(check(shader(""), shader("c[i] = 0;")) ==
        core::OutputCheck{OutputMatch::different,
                          "the head overwrites c, which is only read by the base"});
  CHECK(check(shader(""), shader("if (i > 1000) c[i] = 0;")).match == OutputMatch::equal);
}

TEST_CASE_FIXTURE(Pair, "each output is judged by itself") {
  const auto shader = [](const std::string& body) {
    return shader_with(body,
                       "\n#extension GL_ARB_shader_clock : require\n"
                       "layout(binding = 2) buffer C { uint c[]; };");
  };
  const std::string one = shader("b[i] = a[i];");
  const std::string two = shader("b[i] = a[i]; c[i] = i;");
  CHECK(check(two, one) == core::OutputCheck{OutputMatch::different, "the head does not write c"});
  CHECK(check(shader("b[i] = a[i]; atomicAdd(c[0], 1);"), one).match == OutputMatch::different);
  CHECK(check(one, two).match == OutputMatch::equal);
  CHECK(contains(check(one, two).detail, "only the head writes c"));
  CHECK(check(shader("b[i] = a[i]; if (i > 1000) c[i] = i;"), one).match == OutputMatch::equal);

  const std::string racy = shader("b[i] = a[i]; c[i] = clock2x32ARB().x;");
  const core::OutputCheck alike = check(racy, racy);
  CHECK(alike.match == OutputMatch::unchecked);
  CHECK(contains(alike.detail, "; c differs from run to run"));
  CHECK(contains(check(racy, shader("b[i] = 2 * a[i]; c[i] = clock2x32ARB().x;")).detail,
                 "b differs in 256 of 256"));
}

TEST_CASE_FIXTURE(Pair, "a side's `only` must name its cases") {
  spec.base = spec.head = side(shader_with("b[i] = a[i];"), R"("groups": 4)");
  spec.head->only = {"k", "kk"};
  CHECK(contains(error_of([&] { engine::run_job(setup, device, spec, {}, {}, {}); }).what(),
                 R"(unknown case "kk")"));
}

}  // namespace
}  // namespace vkdyno::test
