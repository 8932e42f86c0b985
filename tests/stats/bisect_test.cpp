#include <format>

#include <doctest/doctest.h>

#include "tests/stats/bisect_trials.hpp"

using namespace vkdyno;
using core::Ambiguity;
using core::BisectionState;
using stats::Probe;
using test::BisectTrials;
using test::Scenario;
using test::Trial;

namespace {

/// Runs a search to its end, with `answer(commit)` for each probe.
template <class Answer>
std::pair<stats::SearchResult, std::vector<Probe>> run(std::size_t commits, const Answer& answer,
                                                       const core::SearchSettings& settings = {}) {
  std::vector<Probe> probes;
  stats::SearchResult result;
  while ((result = stats::search(commits, probes, settings)).next) {
    probes.push_back(answer(*result.next));
  }
  return {result, probes};
}

/// With no noise.
auto step_at(std::size_t culprit, double before, double after) {
  return [=](std::size_t commit) { return Probe{commit, commit < culprit ? before : after}; };
}

}  // namespace

// `./dev bench bisection` has the rates in full. These few trials catch a search that is broken.
TEST_CASE("a step of two sigmas is found with few builds") {
  const BisectTrials trials({.steps = {2}}, 20, 1);
  CHECK(trials.mean(&Trial::right) >= 0.9);
  CHECK(trials.median(&Trial::observations) <= 70);
  CHECK(trials.median(&Trial::builds) <= 16);
}

TEST_CASE("a large step is found with few observations, up or down") {
  for (const double step : {6.0, -6.0}) {
    const BisectTrials trials({.steps = {step}}, 15, 1);
    CHECK(trials.mean(&Trial::right) == 1);
    CHECK(trials.median(&Trial::observations) <= 24);
    CHECK(trials.mean([&](const Trial& trial) { return *trial.result.step->change; }) ==
          doctest::Approx(step / 100).scale(0).epsilon(0.1));
    CHECK(trials.all().front().result.direction ==
          (step > 0 ? core::Better::higher : core::Better::lower));
  }
}

TEST_CASE("outliers and broken commits leave the culprit among a few suspects") {
  const BisectTrials trials({.steps = {3}, .outliers = 0.05, .unbuildable = 0.1}, 20, 1);
  CHECK(trials.mean(&Trial::covered) >= 0.95);
  CHECK(trials.median(&Trial::suspects) <= 3);
  for (const Trial& trial : trials.all()) CHECK(trial.result.ambiguity != Ambiguity::budget);
}

TEST_CASE("equal ends are no change, with or without noise and ties") {
  for (const Scenario& scenario : {Scenario{}, Scenario{.noise = 0}, Scenario{.commits = 2},
                                   Scenario{.noise = 0.5, .rounding = 1}}) {
    const BisectTrials trials(scenario, 15, 1);
    CHECK(trials.ending(BisectionState::no_change) == 1);
    CHECK(trials.median(&Trial::builds) == 2);
  }
}

TEST_CASE("rounded values, 2 commits and 100,000 commits all work") {
  for (const Scenario& scenario :
       {Scenario{.steps = {4}, .rounding = 2}, Scenario{.steps = {4}, .commits = 2},
        Scenario{.steps = {4}, .commits = 100'000}}) {
    const BisectTrials trials(scenario, 8, 1);
    CHECK(trials.mean(&Trial::right) == 1);
    CHECK(trials.median(&Trial::builds) <= 21);
  }
}

TEST_CASE("of two steps the larger is named, and the rest is said to lie elsewhere") {
  for (const double other : {6.0, -6.0}) {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
      const Trial trial = test::run_trial({.steps = {14, other}}, seed);
      REQUIRE(trial.named());
      CHECK(trial.result.suspects.front().first == trial.culprits.front());
      CHECK(*trial.result.step->change == doctest::Approx(0.14).scale(0).epsilon(0.2));
      CHECK(std::abs(trial.result.elsewhere.value_or(0) - other / 100) < 0.025);
    }
  }
  CHECK(BisectTrials({.steps = {6, 6}}, 8, 1).mean(&Trial::right) == 1);
}

TEST_CASE("a slope names nobody") {
  for (const Scenario& scenario : {Scenario{.slope = 30}, Scenario{.slope = -5, .noise = 0}}) {
    const BisectTrials trials(scenario, 4, 1);
    for (const Trial& trial : trials.all()) CHECK(trial.result.ambiguity == Ambiguity::gradual);
  }
}

TEST_CASE("with no noise every place is found, whatever the values' size and sign") {
  const std::vector<std::pair<double, double>> levels{
      {100, 101}, {0, 3}, {3, 0}, {-2, -1}, {1e-300, 1e100}, {1e9, 1e9 + 1}, {-1e100, 1e100}};
  for (const auto& [before, after] : levels) {
    for (std::size_t culprit = 1; culprit < 6; ++culprit) {
      const std::string named = std::format("{} to {} at {}", before, after, culprit);
      INFO(named);
      const auto result = run(6, step_at(culprit, before, after)).first;
      REQUIRE(result.state == BisectionState::found);
      CHECK(result.suspects.front().first == culprit);
      CHECK(result.step->after == doctest::Approx(after));
      CHECK(std::isfinite(result.step->change.value_or(0)));
      CHECK(!result.elsewhere);
    }
  }
}

TEST_CASE("a small clear step is followed, unless a threshold says that it does not matter") {
  CHECK(run(64, step_at(20, 1000, 1001)).first.state == BisectionState::found);
  CHECK(run(64, step_at(20, 1000, 1001), {.threshold = 0.01}).first.state ==
        BisectionState::no_change);
}

TEST_CASE("a run of broken commits is left quickly, or named whole when it holds the step") {
  const auto with_culprit = [](std::size_t culprit) {
    return run(1024, [=](std::size_t commit) {
      return commit >= 480 && commit < 560 ? Probe{commit} : step_at(culprit, 10, 20)(commit);
    });
  };
  const auto [outside, probes] = with_culprit(700);
  CHECK(outside.state == BisectionState::found);
  CHECK(probes.size() < 30);

  const auto inside = with_culprit(500).first;
  CHECK(inside.ambiguity == Ambiguity::skipped);
  CHECK(inside.suspects.front().first == 480);
  CHECK(inside.suspects.front().last == 560);
}

TEST_CASE("skipped ends move inward, and stay suspect when the rest shows no change") {
  const auto with_culprit = [](std::size_t culprit) {
    return run(10,
               [=](std::size_t commit) {
                 return commit == 0 || commit == 9 ? Probe{commit}
                                                   : step_at(culprit, 10, 20)(commit);
               })
        .first;
  };
  CHECK(with_culprit(4).suspects.front().first == 4);
  const auto hidden = with_culprit(9);
  CHECK(hidden.ambiguity == Ambiguity::skipped);
  CHECK(hidden.suspects.size() == 2);
  CHECK(run(3, [](std::size_t commit) { return Probe{commit}; }).first.ambiguity ==
        Ambiguity::skipped);
}

TEST_CASE("identical commits share their values, and a change that was undone is passed over") {
  const std::vector<Probe> probes{{0, 10.0}, {3, 99.0}, {5, {}, 0}, {7, {}, 3}, {9, 20.0}};
  const auto measured = stats::gather(10, probes).measured;
  REQUIRE(measured.size() == 3);
  CHECK(measured[0].last == 5);
  CHECK(measured[0].values == std::vector{std::log(10.0)});
  CHECK(measured[1].first == 7);
  CHECK(measured[1].values == std::vector{std::log(99.0)});
  CHECK(stats::search(10, std::vector<Probe>{{0, 1.0}, {9, {}, 0}}, {}).state ==
        BisectionState::no_change);
}

TEST_CASE("a spent budget leaves the suspects") {
  const auto [result, probes] = run(1024, step_at(700, 10, 20), {.budget = 9});
  CHECK(probes.size() == 9);
  CHECK(result.ambiguity == Ambiguity::budget);
  CHECK(Trial{result, {700}}.covered());
  CHECK(Trial{result}.suspects() < 600);
}

TEST_CASE("probes in any order and of any kind give a sound state") {
  std::mt19937_64 random(1);
  const std::array values{0.0, 1.0, 1.0, 2.0, 1 + 1e-15, -1e100, 1e100, 1e-300, 5e-324};
  for (int trial = 0; trial < 150; ++trial) {
    const std::size_t commits = 2 + random() % 5;
    const std::size_t kinds = 2 + random() % (values.size() - 1);
    const std::size_t from = random() % (values.size() - kinds + 1);
    std::vector<Probe> probes;
    for (int i = 0; i < 30; ++i) {
      Probe& probe = probes.emplace_back(random() % commits);
      if (random() % 30 != 0) probe.value = values.at(from + random() % kinds);
      if (random() % 30 == 0) probe = {probe.commit, {}, random() % commits};
    }
    const stats::SearchResult result = stats::search(commits, probes, {});
    CHECK(result.next.has_value() == (result.state == BisectionState::running));
    CHECK(result.next.value_or(0) < commits);
    CHECK((result.confidence >= 0 && result.confidence < 1));
    for (const core::CommitRange& range : result.stretches) {
      CHECK((range.probability >= 0 && range.probability <= 1 + 1e-9));
    }
    if (result.total) CHECK(std::isfinite(result.total->change.value_or(0)));
  }
}
