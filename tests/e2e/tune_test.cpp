#include <csignal>
#include <regex>
#include <set>

#include <nlohmann/json.hpp>

#include "tests/e2e/tuner.hpp"
#include "tests/support/waiting.hpp"

namespace vkdyno::test {

using core::Params;
using core::Status;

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

TEST_CASE_FIXTURE(Tuner, "a winner whose value has left `tune` is pointed out") {
  describe(R"("tune": {"WAY": [6, 7]}, "chosen": {"choice": {"WAY": 1}})");
  CHECK(contains(vkdyno({"tune", "k.json", "--rounds", "2"}).err, "WAY=1 wins from `chosen`"));
  CHECK(
      !contains(vkdyno({"tune", "k.json", "--rounds", "2", "--choose", "WAY=6"}).err, "wins from"));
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

TEST_CASE_FIXTURE(Tuner, "nothing to tune, and a misspelt shape in `chosen`, are refused by name") {
  const auto refusal_of = [&](const Arguments& arguments) {
    const cli::Finished run = vkdyno(arguments);
    CHECK(run.status == 2);
    return run.err;
  };
  describe(R"("cold_cache": false)");
  CHECK(contains(refusal_of({"tune", "k.json"}), "k.json has nothing to tune"));
  CHECK(contains(refusal_of({"tune", "k.json", "--choose", "WAY="}), "WAY= lists no values"));

  const auto choose_for = [&](std::string_view params) {
    describe(
        std::format(R"("params": {{"rows": 2}}, "work": {{"B": "rows"}}, "tune": {{"WAY": [1]}},
                            "chosen": {{"params": {}, "choice": {{"WAY": 1}}}})",
                    params));
  };
  choose_for(R"({"row": 2})");
  CHECK(contains(refusal_of({"run", "k.json", "--check"}), R"(unknown parameter "row")"));
  choose_for(R"({"rows": 2, "SWEPT": 1})");
  CHECK(vkdyno({"run", "k.json", "--check"}).status == 0);
}

TEST_CASE_FIXTURE(Tuner, "a spent budget still tries one setting") {
  describe(R"("tune": {"WAY": [1, 6, 7]})");
  CHECK(tune({"--budget", "1ms"}).tuning.at(0).tried == 1);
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

  describe(R"("spec": {"0": 64})");
  tune({"--choose", "W=16,32,64", "--spec", "0=W", "--write"});
  CHECK(contains(saved(), R"("spec": {"0": "W"}, "tune": {"W": [64,16,32]})"));
  CHECK(vkdyno({"tune", "k.json", "--choose", "W=64", "--spec", "1=1", "--write"}).status == 2);

  // The number that the name replaces stays among its values.
  describe(R"("spec": {"WIDTH": 64, "ORDER": 0})");
  tune({"--choose", "ORDER=1,2", "--write"});
  const auto orders = core::Json::parse(saved()).at("tune").at("ORDER");
  CHECK(orders.get<std::set<int>>() == std::set{0, 1, 2});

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

  describe(R"("defines": {"WAY": "${w}"})");
  CHECK(tune({"--choose", "w=2,60", "--write"}).tuning.at(0).winner == Params());
  CHECK(contains(saved(), R"("chosen": [{"choice":{"w":60}}])"));
  CHECK(vkdyno({"run", "k.json", "--check"}).status == 0);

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
