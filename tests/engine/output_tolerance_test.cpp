// How far the numbers that a pair's two sides write may differ.
#include <format>
#include <random>

#include "tests/engine/pair.hpp"

namespace vkdyno::test {
namespace {

using core::OutputMatch;
using doctest::Approx;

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

TEST_CASE_FIXTURE(Pair, "a close expectation of an update in place goes by the update's size") {
  const auto step = [&](std::string_view update, std::string_view size) {
    const auto of = [&](std::string_view body) {
      return side(
          shader_with(std::format("b[i] += {} * {};", size, body)),
          std::format(R"("groups": 4, "buffers": {{"a": {{"fill": 1}}, "b": {{"fill": 0.75}}}},
                                 "expect": [{{"buffer": "b", "fill": "0.75 + {}", "close": true}}])",
                      size));
    };
    return head_of(of("a[i]"), of(update));
  };
  check_failed(step("-a[i]", "3e-4"), "wrong output: b differs");
  for (const char* size : {"3e-4", "1e-5"}) CHECK(step("a[i] * a[i]", size).verified);

  const core::Result dropped = step("(a[i] - 1)", "1e-5");
  CHECK_FALSE(dropped.verified);
  CHECK(contains(dropped.warnings.at(0), "not verified, since b changes by at most 1e-05"));
  CHECK(step("-a[i]", "1e-6").output.value().match == core::OutputMatch::unchecked);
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

TEST_CASE_FIXTURE(Pair, "a mask that fills half of an output does not widen the tolerance") {
  for (const std::string mask : {"-1e4", "-1e9", "-3e38"}) {
    const auto masked = [&](const std::string& score) {
      return shader_with(std::format("b[i] = i % 2 == 0 ? {} : {};", mask, score));
    };
    CHECK(check(masked("a[i]"), masked("0.9 * a[i]")).match == OutputMatch::different);
    CHECK(check(masked("a[i]"), masked("1.0001 * a[i]")).match == OutputMatch::equal);
  }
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

}  // namespace
}  // namespace vkdyno::test
