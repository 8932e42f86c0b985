#include <csignal>
#include <format>
#include <regex>

#include "core/os/disk.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/waiting.hpp"

namespace vkdyno::test {
namespace {

using core::Params;
using core::Status;

/// Every WAY but 1 repeats its work several times over. SPARE changes nothing.
constexpr const char* planted = R"(#version 450
#ifndef WAY
#define WAY 0
#endif
#extension GL_ARB_shader_clock : enable
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  uint x = a[i];
#if WAY == 2
  b[i] = x;
#elif WAY == 3
  this does not compile;
#elif WAY == 4
  while (true) b[i] = ++x;
#elif WAY < 0
  b[i] = clock2x32ARB().x - WAY;
#elif WAY == 5
  b[i + 1000000] = x;
#else
  for (uint turn = 0; turn < (WAY == 1 ? 1 : 12 + WAY); ++turn) {
    uint y = x;
    for (uint k = 0; k < 300; ++k) y = y * y + k;
    b[i] = y;
    x = a[i] + (y >> 31 >> 1);
  }
#endif
}
#if defined(SPARE) && 0
#endif
)";

/// A workgroup has a tile of 64 numbers, and each invocation writes one of them.
constexpr const char* tiled = R"(#version 450
layout(local_size_x = 32, local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 32;
layout(constant_id = 1) const uint ORDER = 0;
layout(constant_id = 2) const uint SHIFT = 0;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
void main() {
  const uint i = gl_WorkGroupID.x * 64 + (gl_LocalInvocationID.x ^ ORDER) % WIDTH;
  b[i] = a[i] + 1 + SHIFT;
}
)";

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

constexpr std::string_view sizes =
    R"("shader": "k.comp", "groups": 64, "buffers": {"a": {"count": 4096, "fill": "i"}, "b": {"count": 4096}})";

struct Tuner : Sandbox {
  Tuner() { write("k.comp", planted); }

  void describe(std::string_view more) const {
    write("k.json", std::format("{{{}, {}}}\n", sizes, more));
  }

  std::string saved() const { return core::read_file(path() / "k.json", 9999); }

  core::Job tune(Arguments more = {}, int status = 0) const {
    more.insert(more.begin(), {"tune", "k.json", "--json", "--rounds", "2"});
    const auto finished = vkdyno(more);
    INFO(finished.err);
    CHECK(finished.status == status);
    return core::from_json<core::Job>(finished.out, core::ReadMode::trusted);
  }
};

Params way(std::int64_t number) {
  return {{"WAY", number}};
}

const core::RankedSetting& entry_of(const core::Tuning& tuning, const Params& choice) {
  const auto found = std::ranges::find(tuning.ranking, choice, &core::RankedSetting::choice);
  REQUIRE(found != tuning.ranking.end());
  return *found;
}

}  // namespace

TEST_CASE_FIXTURE(Tuner, "the planted best wins, and the broken settings are listed with causes") {
  describe(R"("tune": {"WAY": [0, 1, 2, 3, 4, 5, 6, 7]}, "where": ["WAY != 7"])");
  const core::Job job = tune({"--write"});
  const core::Tuning& tuning = job.tuning.at(0);
  CHECK(tuning.winner == way(1));
  CHECK(tuning.ranking.front().choice == way(1));
  CHECK(tuning.ranking.front().interval);
  CHECK(tuning.settings == 7);
  CHECK(tuning.tried == 7);
  CHECK(tuning.checked_against == core::Oracle::present);
  CHECK(tuning.present == Params());
  CHECK(tuning.gain.value() > 1);
  CHECK(entry_of(tuning, way(0)).same_as == Params());
  CHECK(entry_of(tuning, way(6)).status == Status::ok);
  CHECK(contains(entry_of(tuning, way(2)).reason, "wrong output: b differs in"));
  CHECK(contains(entry_of(tuning, way(3)).reason, "does not compile"));
  CHECK(contains(entry_of(tuning, way(4)).reason, "endless loop"));
  CHECK(contains(entry_of(tuning, way(5)).reason, "out of bounds"));
  CHECK_FALSE(entry_of(tuning, way(2)).value);

  CHECK(contains(saved(), R"("where": ["WAY != 7"], "chosen": [{"choice":{"WAY":1}}]})"));
  const auto run = core::from_json<core::Job>(vkdyno({"run", "k.json", "--check", "--json"}).out,
                                              core::ReadMode::trusted);
  CHECK(run.results.at(0).params.empty());
  CHECK(run.results.at(0).shader_hash == job.results.at(0).shader_hash);
  const auto again = vkdyno({"tune", "k.json", "--choose", "WAY=1,2,6", "--rounds", "2"});
  CHECK(contains(again.out, "Winner: WAY=1, which is the present setting"));
}

TEST_CASE_FIXTURE(Tuner,
                  "with no present setting the majority is right, and a draw has no winner") {
  describe(R"("tune": {"WAY": [2, 1, 6], "SPARE": [1, 2]}, "work": {"B": "WAY"})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.checked_against == core::Oracle::majority);
  CHECK(tuning.winner.value().at("WAY") == core::Scalar(1));
  CHECK(tuning.ranking.at(1).tied);
  CHECK(tuning.ranking.at(1).same_as == tuning.winner);
  CHECK_FALSE(tuning.present);
  // The order is random, and a wrong setting that came first needs its reason too.
  for (const core::RankedSetting& wrong : std::span(tuning.ranking).last(2)) {
    CHECK(contains(wrong.reason, "wrong output: b differs in"));
  }

  const core::Tuning draw = tune({"--choose", "WAY=1,2"}, 1).tuning.at(0);
  CHECK_FALSE(draw.winner);
  CHECK(contains(draw.reason, "none is the most common"));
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
  CHECK(contains(draw.reason, R"(needs `"scratch": true`)"));
  for (const core::RankedSetting& one : draw.ranking) CHECK(contains(one.reason, "a differs in"));
  describe_with(R"(, "scratch": true)");
  CHECK(tune().tuning.at(0).checked_against == core::Oracle::expectation);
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

TEST_CASE_FIXTURE(Tuner, "each shape has a winner, and one setting is best for all") {
  write("k.json", R"({"shader": "k.comp", "params": [{"n": 16}, {"n": 64}], "groups": "n",
                      "tune": {"WAY": [1, 6, 7]}})");
  const core::Job job = tune({"--write"});
  REQUIRE(job.tuning.size() == 2);
  for (const core::Tuning& shape : job.tuning) {
    CHECK(shape.winner == way(1));
    CHECK(shape.overall == way(1));
    CHECK(shape.overall_loss == 0);
  }
  CHECK(job.tuning[1].params == Params{{"n", 64}});
  CHECK(contains(saved(), R"({"choice":{"WAY":1},"overall":true})"));
}

TEST_CASE_FIXTURE(Tuner, "of settings that are alike, one that wins every shape is best for all") {
  write("k.json", R"({"shader": "k.comp", "params": {"n": [2, 3]}, "groups": "n",
                      "tune": {"WAY": [100, 101]}, "work": {"B": "WAY"}})");
  const core::Job job = tune();
  const auto& overall = job.tuning.at(0).overall;
  CHECK((overall == job.tuning[0].winner || overall == job.tuning.at(1).winner));
}

TEST_CASE_FIXTURE(Tuner,
                  "the author's setting for all shapes outlasts --write, as their reference") {
  write("k.json", R"({"shader": "k.comp", "params": {"n": [16, 64]}, "groups": "n",
                      "tune": {"WAY": [1, 6]}, "chosen": [{"choice": {"WAY": 6}}]})");
  tune({"--write"});
  CHECK(contains(saved(), R"({"params":{"n":64},"choice":{"WAY":1}})"));
  const core::Tuning tuning = tune({"--sweep", "n=8"}).tuning.at(0);
  CHECK(tuning.present == way(6));
  CHECK(tuning.checked_against == core::Oracle::present);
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
}

TEST_CASE_FIXTURE(Tuner, "a winner whose value has left `tune` is pointed out") {
  describe(R"("tune": {"WAY": [6, 7]}, "chosen": {"choice": {"WAY": 1}})");
  CHECK(contains(vkdyno({"tune", "k.json", "--rounds", "2"}).err, "WAY=1 wins from `chosen`"));
  CHECK(
      !contains(vkdyno({"tune", "k.json", "--rounds", "2", "--choose", "WAY=6"}).err, "wins from"));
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

TEST_CASE_FIXTURE(Tuner, "one setting alone is no majority") {
  describe(R"("tune": {"WAY": [1, 2, 6]}, "work": {"B": "WAY"})");
  const core::Tuning tuning = tune({"--max-settings", "1"}, 1).tuning.at(0);
  CHECK_FALSE(tuning.winner);
  CHECK(contains(tuning.reason, "nothing confirms its output"));
}

TEST_CASE_FIXTURE(Tuner,
                  "a space that is too large is searched, and Ctrl-C gives the best so far") {
  std::string values = "1";
  for (int i = 6; i < 400; ++i) values += std::format(", {}", i);
  describe(std::format(R"("tune": {{"WAY": [{}]}})", values));
  const core::Tuning some = tune({"--max-settings", "2"}).tuning.at(0);
  CHECK(some.settings == 395);
  CHECK(some.tried == 2);
  CHECK(some.raced);

  cli::Process process(launch({"tune", "k.json", "--write"}));
  wait_until("a setting being tried",
             [&] { return process.err().find("{WAY=") != std::string::npos; });
  process.signal(SIGINT);
  const cli::Finished stopped = process.wait();
  CHECK(stopped.status == 3);
  CHECK(contains(stopped.out, "Best so far: "));
  CHECK_FALSE(contains(saved(), "chosen"));
}

TEST_CASE_FIXTURE(Tuner, "the present setting has beaten nothing if no other is right") {
  describe(R"("tune": {"WAY": [3, 5]})");
  CHECK(contains(tune({"--write"}, 1).tuning.at(0).reason, "none of the settings ran"));
  describe(R"("tune": {"WAY": [0, 2]})");
  CHECK(contains(tune({"--write"}, 1).tuning.at(0).reason, "no other setting agrees with the"));
  CHECK_FALSE(contains(saved(), "chosen"));
  const auto misspelt = vkdyno({"tune", "k.comp", "--groups", "1", "--choose", "WAYS=1,6"});
  CHECK(misspelt.status == 2);
  CHECK(contains(misspelt.out, "WAYS=6: bad input: nothing uses the parameter"));
  describe(R"("tune": {"WAY": [1, 6]}, "defines": {"WAY": "${2 + 4}"})");
  CHECK(contains(tune({}, 2).tuning.at(0).ranking.back().reason, "`defines` sets the macro"));
  describe(R"("tune": {"WAY": [1, 6]}, "where": ["WAY > 6"])");
  CHECK(tune({}, 1).tuning.at(0).reason == "`where` allows no setting");
}

TEST_CASE_FIXTURE(Tuner, "a faulty formula is bad input, as it is for `run`") {
  for (const char* fault : {R"("where": ["WAY >"])", R"("where": ["WAYS > 1"])",
                            R"("work": {"B": "WAY +"}, "spec": {"0": "WAY +"})"}) {
    INFO(fault);
    describe(std::format(R"("tune": {{"WAY": [1, 6]}}, {})", fault));
    const core::Job job = tune({}, 2);
    CHECK(job.error.empty());
    CHECK(contains(job.results.at(0).reason, "bad input: "));
    CHECK(vkdyno({"run", "k.json", "--check"}).status == 2);
  }
  describe(R"("tune": {"WAY": [1, 6]}, "where": ["WAY >"])");
  const Daemon daemon;
  const auto submitted = daemon.vkdyno({"tune", path() / "k.json", "--submit"});
  CHECK(submitted.status == 2);
  CHECK(contains(submitted.out, "WAY >"));
}

TEST_CASE_FIXTURE(Tuner, "a spent budget still tries one setting") {
  describe(R"("tune": {"WAY": [1, 6, 7]})");
  CHECK(tune({"--budget", "1ms"}).tuning.at(0).tried == 1);
}

TEST_CASE_FIXTURE(Tuner, "an output with holes is not right, though it is the default or common") {
  write("k.comp", tiled);
  describe(R"("tune": {"WIDTH": [32, 64]}, "spec": {"WIDTH": "WIDTH"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason,
                 "as it is written writes nothing to 2048 numbers of b, which {WIDTH=64} writes"));

  describe(R"("tune": {"WIDTH": [32, 64], "ORDER": [0, 1]}, "where": ["WIDTH + ORDER < 65"],
              "spec": {"WIDTH": "WIDTH", "ORDER": "ORDER"}, "work": {"B": "WIDTH"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, "most settings write nothing to 2048 numbers"));

  describe(R"("tune": {"WIDTH": [32, 64]}, "spec": {"WIDTH": "WIDTH", "SHIFT": "WIDTH == 64"})");
  CHECK(contains(tune({}, 1).tuning.at(0).reason, "as it is written reads 8.192 kB less"));

  // Holes in another setting's output cast no doubt.
  describe(R"("tune": {"WIDTH": [16, 32]}, "spec": {"WIDTH": "WIDTH"})");
  const core::Tuning tuning = tune().tuning.at(0);
  CHECK(tuning.winner == Params{{"WIDTH", 32}});
  CHECK(tuning.ranking.front().same_as == Params());
}

TEST_CASE_FIXTURE(Tuner, "a new name keeps the shader's default in the present setting") {
  describe(R"("tune": {"SPARE": [1]}, "chosen": [{"choice": {"SPARE": 1}}])");
  const core::Tuning tuning = tune({"--choose", "WAY=2,1", "--write"}).tuning.at(0);
  CHECK(tuning.present == Params{{"SPARE", 1}});
  CHECK(tuning.winner == Params{{"SPARE", 1}, {"WAY", 1}});
  CHECK(contains(saved(), R"("tune": {"SPARE": [1], "WAY": [1,2]}, )"
                          R"("chosen": [{"choice":{"SPARE":1,"WAY":1}}]})"));
}

TEST_CASE_FIXTURE(Tuner, "a constant that --choose takes over gives the present setting") {
  write("k.comp", tiled);
  describe(R"("spec": {"0": 64})");
  CHECK(tune({"--choose", "W=32,64", "--spec", "0=W"}).tuning.at(0).winner == Params{{"W", 64}});

  describe(R"("spec": {"WIDTH": 64,  "ORDER": 0})");
  CHECK(tune({"--choose", "WIDTH=32,64", "--write"}).tuning.at(0).present == Params{{"WIDTH", 64}});
  const std::string once = saved();
  CHECK(contains(once, R"("spec": {"WIDTH": "WIDTH",  "ORDER": 0}, "tune": {"WIDTH": [64,32]}, )"
                       R"("chosen": [{"choice":{"WIDTH":64}}]})"));
  tune({"--choose", "WIDTH=32,64", "--write"});
  CHECK(saved() == once);
  CHECK(vkdyno({"tune", "k.json", "--sweep", "WIDTH=32", "--write"}).status == 2);

  describe(R"("spec": {"WIDTH": "2 * 32"})");
  CHECK(tune({"--choose", "WIDTH=32,64"}).tuning.at(0).present == Params{{"WIDTH", 64}});
  describe(R"("spec": {"WIDTH": "8 * device.subgroup_size"})");
  const std::string with_formula = saved();
  const auto refused = vkdyno({"tune", "k.json", "--choose", "WIDTH=32,64", "--write"});
  CHECK(contains(refused.err, "--choose would replace the formula"));
  CHECK(saved() == with_formula);
}

TEST_CASE_FIXTURE(Tuner, "where the kernel wins as it is written, later runs get no wrong value") {
  write("k.comp", std::regex_replace(planted, std::regex("#define WAY 0"), "#define WAY 1"));
  describe(R"("cold_cache": false)");
  const std::string before = saved();
  CHECK(tune({"--choose", "WAY=2,60", "--write"}).tuning.at(0).winner == Params());
  CHECK(saved() == before);

  describe(R"("tune": {"WAY": [2, 60]})");
  CHECK(tune({"--write"}).tuning.at(0).winner == Params());
  CHECK(contains(saved(), R"("chosen": [{"choice":{"WAY":60}}])"));
}

TEST_CASE("the daemon tunes, and keeps the results out of trends") {
  Daemon daemon;
  daemon.write("k.comp", planted);
  const auto finished = daemon.vkdyno({"tune", "k.comp", "--choose", "WAY=1,2,6", "--groups", "64",
                                       "--rounds", "2", "--submit", "--placement", "each"});
  CHECK(contains(finished.out, "Winner: WAY=1, "));
  CHECK(finished.status == 0);
  const core::Job job = daemon.job(2);
  CHECK(job.origin.aside);
  CHECK(job.tuning.at(0).ranking.size() == 4);
  CHECK(contains(daemon.post("jobs", R"({"benchmarks": ["quick"], "mode": "tune"})").detail(),
                 "description with `tune`"));
  CHECK(daemon.vkdyno({"tune", "k.comp", "--choose", "WAY=1", "--write"}).status == 2);
}

}  // namespace vkdyno::test
