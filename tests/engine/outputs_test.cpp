// Which outputs of a pair's two sides are compared, and what it means when they cannot be.
#include <format>

#include "tests/engine/pair.hpp"

namespace vkdyno::test {
namespace {

using core::OutputMatch;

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
  CHECK(head_of(filled(1), expecting(2)).output->match == OutputMatch::verified);
  CHECK(head_of(expecting(1), filled(2)).output->match == OutputMatch::unchecked);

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

TEST_CASE_FIXTURE(Pair, "an edit may stop using an input that is bound") {
  const std::string fields =
      R"("groups": 4, "bind": {"0.0": "table"}, "buffers": {"table": {"count": 256, "fill": 1}})";
  CHECK(check(shader_with("b[i] = a[i];"), shader_with("b[i] = 1;"), fields).match ==
        OutputMatch::equal);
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

TEST_CASE_FIXTURE(Pair, "a buffer that one side declares as scratch is ignored on both") {
  const std::string shader = shader_with("b[i] = a[i]; c[i] = 1;",
                                         "layout(binding = 2) writeonly buffer C { float c[]; };");
  const auto plain = side(shader, R"("groups": 4)");
  const auto marked = side(shader, R"("groups": 4, "buffers": {"c": {"scratch": true}})");
  const core::OutputCheck equal{OutputMatch::equal, "all of b is identical", 0};
  CHECK(head_of(plain, marked).output == equal);
  CHECK(head_of(marked, plain).output == equal);

  const auto all =
      side(shader, R"("groups": 4, "buffers": {"b": {"scratch": true}, "c": {"scratch": true}})");
  CHECK(head_of(all, plain).output.value().detail == "the base writes nothing but scratch");
  CHECK(head_of(plain, all).output.value().detail ==
        "all that the base writes is scratch for the head");
}

TEST_CASE_FIXTURE(Pair, "an output that only seldom varies is not taken for a difference") {
  // The clock decides: one run in eight writes another number.
  const auto seldom = [](std::string_view add) {
    return std::format(R"(#version 450
#extension GL_ARB_shader_clock : require
layout(binding = 0) buffer B {{ uint b; }};
void main() {{ {}(b, uint(clock2x32ARB().x * 2654435761u >> 29 == 0)); }})",
                       add);
  };
  const std::string fields = R"("groups": 1, "buffers": {"b": {"fill": 0}})";
  spec.rounds = 2;
  for (int i = 0; i < 8; ++i) {
    CHECK(check(seldom("atomicAdd"), seldom("atomicAdd"), fields).match != OutputMatch::different);
  }
}

TEST_CASE_FIXTURE(Pair, "a side's `only` must name its cases") {
  spec.base = spec.head = side(shader_with("b[i] = a[i];"), R"("groups": 4)");
  spec.head->only = {"k", "kk"};
  CHECK(contains(error_of([&] { engine::run_job(setup, device, spec, {}, {}, {}); }).what(),
                 R"(unknown case "kk")"));
}

}  // namespace
}  // namespace vkdyno::test
