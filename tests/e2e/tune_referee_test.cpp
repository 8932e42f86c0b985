// Which output counts as right in tuning.
#include <regex>

#include "tests/e2e/tuner.hpp"

namespace vkdyno::test {
namespace {

using core::Params;
using core::Status;

/// Reduces rows of 20,000 numbers, and drops the tail that STEP does not divide.
std::string rows_of(const std::string& step) {
  return R"(#version 450
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) writeonly buffer B { float b[]; };
void main() {
  const uint start = gl_WorkGroupID.x * 20000;
  float m = 0;
  for (uint at = start; at + STEP <= start + 20000; at += STEP) {
    for (uint k = at; k < at + STEP; ++k) )" +
         step + R"(
  }
  b[gl_WorkGroupID.x] = m;
})";
}

/// Runs a statement that updates b[i].
std::string in_place(const std::string& update) {
  return R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer B { float b[]; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  )" + update +
         "\n}";
}

}  // namespace

TEST_CASE_FIXTURE(Tuner,
                  "with no present setting the majority is right, and a draw has no winner") {
  describe(R"("tune": {"WAY": [6, 2, 1], "SPARE": [1, 2]}, "work": {"B": "WAY"})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.checked_against == core::Oracle::majority);
  CHECK(tuning.winner.value().at("WAY") == core::Scalar(1));
  CHECK(tuning.ranking.at(1).tied);
  CHECK(tuning.ranking.at(1).same_as == tuning.winner);
  CHECK_FALSE(tuning.present);
  for (const core::RankedSetting& wrong : std::span(tuning.ranking).last(2)) {
    CHECK(contains(wrong.reason, "wrong output: b differs in"));
  }

  const core::Tuning draw = tune({"--choose", "WAY=1,2"}, 1).tuning.at(0);
  CHECK_FALSE(draw.winner);
  CHECK(contains(draw.reason, "none is the most common"));
  CHECK(contains(entry_of(draw, {{"SPARE", 1}, {"WAY", 1}}).reason, ",WAY=2}, "));
  CHECK(contains(entry_of(draw, {{"SPARE", 1}, {"WAY", 2}}).reason, ",WAY=1}, "));
  CHECK(tune({"--choose", "WAY=6,2", "--any-output"}).tuning.at(0).winner->at("WAY") ==
        core::Scalar(2));
}

TEST_CASE_FIXTURE(Tuner,
                  "settings whose output varies do not keep a steady majority from winning") {
  describe(R"("tune": {"WAY": [-4, -3, -2, -1, 1, 6]}, "work": {"B": "WAY + 5"})");
  CHECK(tune().tuning.at(0).winner == way(1));
  CHECK(contains(tune({"--choose", "WAY=-2,-1"}, 1).tuning.at(0).reason, "from run to run"));
}

TEST_CASE_FIXTURE(Tuner, "an expectation outweighs the present setting and the majority") {
  describe(R"("tune": {"WAY": [1, 2, 6]}, "expect": [{"buffer": "b", "fill": "i"}])");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.checked_against == core::Oracle::expectation);
  CHECK(tuning.winner == way(2));
  CHECK(contains(entry_of(tuning, way(1)).reason, "wrong output"));
  CHECK_FALSE(tuning.gain);
}

TEST_CASE_FIXTURE(Tuner, "an expectation of a few numbers does not vouch for the rest") {
  write("k.comp", tiled);
  describe(R"("tune": {"WIDTH": [32, 64]}, "spec": {"WIDTH": "WIDTH"},
              "chosen": [{"choice": {"WIDTH": 64}}], "expect": [{"buffer": "b", "values": [1, 2]}])");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.checked_against == core::Oracle::present);
  CHECK(contains(entry_of(tuning, {{"WIDTH", 32}}).reason, "wrong output"));
}

TEST_CASE_FIXTURE(Tuner, "an expectation of a large output does not vouch for a small one") {
  write("k.comp", R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
layout(binding = 2) buffer T { uint total; };
void main() {
  b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x];
  if (ATOMIC == 1) atomicAdd(total, 1); else total = 1;
})");
  describe(R"("tune": {"ATOMIC": [1, 0]}, "chosen": {"choice": {"ATOMIC": 1}},
              "expect": [{"buffer": "b", "fill": "i"}])");
  CHECK(contains(entry_of(tune().tuning.at(0), {{"ATOMIC", 0}}).reason, "wrong output"));
}

TEST_CASE_FIXTURE(Tuner, "an expectation of a buffer does not vouch for an image") {
  write("k.comp", R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
layout(binding = 2, r32f) uniform writeonly image2D picture;
void main() {
  b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x];
  if (gl_WorkGroupID.x < ROWS) imageStore(picture, ivec2(gl_LocalInvocationID.x, gl_WorkGroupID.x), vec4(7));
})");
  describe(R"("tune": {"ROWS": [64, 40]}, "chosen": {"choice": {"ROWS": 64}},
              "images": {"picture": {"size": [64, 64]}}, "expect": [{"buffer": "b", "fill": "i"}])");
  CHECK(contains(entry_of(tune().tuning.at(0), {{"ROWS", 40}}).reason, "picture differs"));
}

TEST_CASE_FIXTURE(Tuner, "a small update in place must be right too, but for rounding") {
  write("k.comp",
        in_place(
            "for (uint k = 0; k < 16; k += STEP) b[i] += 5e-6 * min(STEP, 4) * min(a[i] + 1, 1);"));
  describe(R"("tune": {"STEP": [1, 4, 16]}, "chosen": {"choice": {"STEP": 1}})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(entry_of(tuning, {{"STEP", 4}}).status == Status::ok);
  CHECK(contains(entry_of(tuning, {{"STEP", 16}}).reason, "wrong output: b differs"));
}

TEST_CASE_FIXTURE(Tuner, "an update as small as rounding errors cannot be dropped unseen") {
  write("k.comp", in_place("b[i] += 5e-7 * SHARE * min(a[i] + 1, ONE);"));
  describe(
      R"("tune": {"SHARE": [4, 2, 0], "ONE": [1]}, "chosen": {"choice": {"SHARE": 4, "ONE": 1}})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.winner.value().at("SHARE") == core::Scalar(4));
  for (const int share : {2, 0}) {
    CHECK(contains(entry_of(tuning, {{"SHARE", share}, {"ONE", 1}}).reason,
                   "cannot be checked: b changes by at most 2"));
  }
  describe(R"("tune": {"SHARE": [0, 4], "ONE": [1]},
              "expect": [{"buffer": "b", "fill": "b[i] + 2e-6", "close": true}])");
  const core::Tuning expecting = tune().tuning.at(0);
  CHECK(expecting.winner.value().at("SHARE") == core::Scalar(4));
  CHECK(contains(entry_of(expecting, {{"SHARE", 0}, {"ONE", 1}}).reason, "not verified, since"));

  describe(R"("tune": {"SHARE": [4, 0], "ONE": [1]})");
  const core::Tuning lenient = tune({"--output-tolerance", "1%"}).tuning.at(0);
  CHECK(entry_of(lenient, {{"SHARE", 0}, {"ONE", 1}}).status == Status::ok);
}

TEST_CASE_FIXTURE(Tuner, "a reduction in a scratch buffer needs only its result expected") {
  write("k.comp", R"(#version 450
layout(binding = 0) buffer A { uint a[]; };
layout(push_constant) uniform Push { uint stride; uint count; };
void main() {
  const uint first = gl_WorkGroupID.x;
  for (uint k = 1; k < count; ++k) a[first] += a[first + k * stride];
})");
  const auto describe_with = [&](std::string_view mark) {
    write("k.json", std::format(R"({{"shader": "k.comp", "tune": {{"parts": [4, 16]}},
      "steps": [{{"groups": "parts", "push": {{"stride": "parts", "count": "256 / parts"}}}},
                {{"groups": 1, "push": {{"stride": 1, "count": "parts"}}}}],
      "buffers": {{"a": {{"count": 256, "fill": 1{}}}}},
      "expect": [{{"buffer": "a", "values": [256], "count": 1}}]}})",
                                mark));
  };
  describe_with("");
  const core::Tuning draw = tune({}, 1).tuning.at(0);
  CHECK(contains(draw.reason, R"(give it `"scratch": true`)"));
  for (const core::RankedSetting& one : draw.ranking) CHECK(contains(one.reason, "a differs in"));
  describe_with(R"(, "scratch": true)");
  CHECK(tune().tuning.at(0).checked_against == core::Oracle::expectation);
}

TEST_CASE_FIXTURE(Tuner, "an image between two steps may be scratch") {
  write("k.comp", R"(#version 450
layout(binding = 0, r32ui) uniform uimage2D between;
layout(binding = 1, r32ui) uniform writeonly uimage2D result;
layout(push_constant) uniform Push { uint pass; };
void main() {
  const ivec2 at = ivec2(gl_WorkGroupID);
  const ivec2 kept = WAY == 0 ? at : at.yx;
  if (pass == 0) imageStore(between, kept, uvec4(8 * at.y + at.x));
  else imageStore(result, at, imageLoad(between, WAY == 2 ? at : kept));
})");
  const auto describe_with = [&](std::string_view mark) {
    write("k.json", std::format(R"({{"shader": "k.comp", "tune": {{"WAY": [0, 1, 2]}},
      "steps": [{{"groups": [8, 8], "push": {{"pass": 0}}}},
                {{"groups": [8, 8], "push": {{"pass": 1}}}}],
      "images": {{"between": {{"size": [8, 8]{}}}, "result": {{"size": [8, 8]}}}}}})",
                                mark));
  };
  describe_with("");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, R"(give it `"scratch": true`)"));
  describe_with(R"(, "scratch": true)");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(entry_of(tuning, way(0)).status == Status::ok);
  CHECK(entry_of(tuning, way(1)).status == Status::ok);
  CHECK(contains(entry_of(tuning, way(2)).reason, "wrong output: result differs in 56 of 64"));
}

TEST_CASE_FIXTURE(Tuner, "the winner of other shapes is no reference for a new one") {
  describe(R"("params": {"n": 2}, "work": {"B": "n"}, "tune": {"WAY": [1, 2, 6]},
              "chosen": [{"params": {"n": 1}, "choice": {"WAY": 2}}, 
                         {"choice": {"WAY": 2}, "overall": true}])");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.checked_against == core::Oracle::majority);
  CHECK(contains(entry_of(tuning, way(2)).reason, "wrong output"));
  CHECK(tuning.winner.value_or(way(2)) != way(2));
}

TEST_CASE_FIXTURE(Tuner, "a setting that skips input does not win where the data hides that") {
  write("k.comp", rows_of("m = max(m, a[k]);"));
  write("k.json", R"({"shader": "k.comp", "groups": 2, "tune": {"STEP": [16, 32, 7000]},
                      "chosen": {"choice": {"STEP": 16}}})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(entry_of(tuning, {{"STEP", 32}}).status == Status::ok);
  CHECK(contains(entry_of(tuning, {{"STEP", 7000}}).reason, "with outliers in a"));
}

TEST_CASE_FIXTURE(Tuner, "settings that drop the same tail do not outvote the right one") {
  write("k.comp", rows_of("m += a[k];"));
  write("k.json", R"({"shader": "k.comp", "groups": 2, "tune": {"STEP": [16, 3000, 6000, 9000]},
                      "buffers": {"a": {"count": 40000, "fill": "i % 7"}}})");
  const core::Tuning tuning = tune({}, 1).tuning.at(0);
  CHECK_FALSE(tuning.winner);
  CHECK(contains(tuning.reason, "most settings read 16.00 kB less of the input than {STEP=16}"));
  CHECK(std::ranges::count_if(tuning.ranking, [](const core::RankedSetting& setting) {
          return setting.reason.find("it equals that of {STEP=") != std::string::npos;
        }) == 2);
}

TEST_CASE_FIXTURE(Tuner,
                  "defaults that are outvoted are no reference, unless the others read less") {
  write("k.comp", std::regex_replace(planted, std::regex("#define WAY 0"), "#define WAY 2"));
  describe(R"("tune": {"WAY": [1, 6]})");
  const core::Tuning tuning = tune({}, 1).tuning.at(0);
  CHECK(
      contains(tuning.reason, "agree on another output than that of the kernel as it is written"));
  CHECK(contains(entry_of(tuning, way(1)).reason, "cannot be checked: b differs in"));

  write("k.comp", std::regex_replace(rows_of("m += a[k];"), std::regex("void main"),
                                     "#ifndef STEP\n#define STEP 16\n#endif\nvoid main"));
  write("k.json", R"({"shader": "k.comp", "groups": 2, "tune": {"STEP": [16, 3000, 6000, 9000]}})");
  CHECK(tune().tuning.at(0).winner == Params{{"STEP", 16}});
}

TEST_CASE_FIXTURE(Tuner, "a majority does not outvote the first values, unless those do less") {
  write("k.comp", R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
void main() {
  uint x = a[gl_GlobalInvocationID.x];
  for (uint k = 0; k < 60 / UNROLL; ++k) {
    for (uint u = 0; u < UNROLL; ++u) x = 3 * x + 1;
  }
  b[gl_GlobalInvocationID.x] = x;
})");
  describe(R"("tune": {"UNROLL": [1, 16, 24, 48]})");
  const std::string before = saved();
  CHECK(contains(tune({"--write"}, 1).tuning.at(0).reason,
                 "most settings give another output than {UNROLL=1}"));
  CHECK(saved() == before);
  CHECK(entry_of(tune({"--max-settings", "1"}, 1).tuning.at(0), {{"UNROLL", 1}}).status ==
        Status::failed);

  write("k.comp", rows_of("m += a[k];"));
  write("k.json", R"({"shader": "k.comp", "groups": 2, "tune": {"STEP": [3000, 16, 32]}})");
  CHECK(contains(entry_of(tune().tuning.at(0), {{"STEP", 3000}}).reason, "wrong output"));

  write("k.comp", tiled);
  describe(R"("tune": {"WIDTH": [32, 64], "ORDER": [0, 1]}, "where": ["WIDTH + ORDER != 33"],
              "spec": {"WIDTH": "WIDTH", "ORDER": "ORDER"}, "work": {"B": "WIDTH"})");
  CHECK(tune().tuning.at(0).winner.value().at("WIDTH") == core::Scalar(64));
}

TEST_CASE_FIXTURE(Tuner, "one setting alone is no majority") {
  describe(R"("tune": {"WAY": [1, 2, 6]}, "work": {"B": "WAY"})");
  const core::Tuning tuning = tune({"--max-settings", "1"}, 1).tuning.at(0);
  CHECK_FALSE(tuning.winner);
  CHECK(contains(tuning.reason, "nothing confirms its output"));
}

TEST_CASE_FIXTURE(Tuner, "a majority's holes are seen where a later step spreads them") {
  write("k.comp", R"(#version 450
layout(local_size_x = LX) in;
layout(binding = 0, r32ui) uniform readonly uimage2D from;
layout(binding = 1, r32ui) uniform writeonly uimage2D to;
void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID);
  imageStore(to, at, 1 + imageLoad(from, at) + imageLoad(from, ivec2(min(at.x + 2, 135), at.y)));
})");
  write("k.json", R"json({"shader": "k.comp", "tune": {"LX": [16, 32, 64, 8]},
      "groups": ["floor(136 / LX)", 4],
      "images": {"in": {"size": [136, 4]}, "mid": {"size": [136, 4], "scratch": true},
                 "out": {"size": [136, 4]}},
      "steps": [{"bind": {"from": "in", "to": "mid"}}, {"bind": {"from": "mid", "to": "out"}}]})json");
  const std::string reason = tune({}, 1).tuning.at(0).reason;
  CHECK(contains(reason, "most settings leave 32 numbers of out unchanged, which {LX=8} writes"));
  CHECK_FALSE(contains(reason, "--any-output"));
}

TEST_CASE_FIXTURE(Tuner, "a report without a winner says why `chosen` was no reference") {
  describe(R"("tune": {"WAY": [1, 2], "MORE": [1]}, "work": {"B": "MORE"},
              "chosen": {"choice": {"WAY": 1}})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, "the present setting, {WAY=1}, lacks values"));
}

TEST_CASE_FIXTURE(Tuner, "an output with holes is not right, though it is the default or common") {
  write("k.comp", tiled);
  describe(R"("tune": {"WIDTH": [32, 64]}, "spec": {"WIDTH": "WIDTH"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason,
                 "as it is written leaves 2048 numbers of b unchanged, which {WIDTH=64} writes"));

  describe(R"("tune": {"WIDTH": [32, 64], "ORDER": [0, 1]}, "where": ["WIDTH + ORDER < 65"],
              "spec": {"WIDTH": "WIDTH", "ORDER": "ORDER"}, "work": {"B": "WIDTH"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, "most settings leave 2048 numbers"));

  describe(R"("tune": {"WIDTH": [32, 64]}, "spec": {"WIDTH": "WIDTH", "SHIFT": "WIDTH == 64"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, "as it is written reads 8.192 kB less"));

  // Holes in another setting's output cast no doubt.
  describe(R"("tune": {"WIDTH": [16, 32]}, "spec": {"WIDTH": "WIDTH"})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.winner == Params{{"WIDTH", 32}});
  CHECK(tuning.ranking.front().same_as == Params());
}

}  // namespace vkdyno::test
