#include "stats/compare/paired.hpp"

#include "core/model/pairing.hpp"
#include "stats/compare/change.hpp"
#include "tests/stats/verdict_trials.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::stats {
namespace {

using core::Verdict;
using doctest::Approx;
using test::Design;
using Partners = std::vector<std::optional<std::size_t>>;
using Rounds = std::vector<double>;

Partners matched(const std::vector<core::Case>& base, const std::vector<core::Case>& head) {
  return core::match_cases(base, head);
}

core::Case sized(std::int64_t bytes) {
  return {"read", {{"bytes", bytes}}};
}

TEST_CASE("cases match by name, and where names or parameters differ, by position") {
  CHECK(matched({{"a"}, {"b"}}, {{"b"}, {"a"}}) == Partners{1, 0});
  CHECK(matched({{"a"}, {"a"}, {"b"}}, {{"a"}, {"a"}}) == Partners{0, 1, std::nullopt});
  CHECK(matched({{"old"}, {"b"}}, {{"new"}, {"b"}}) == Partners{0, 1});
  CHECK(matched({sized(1), sized(2)}, {sized(2), sized(1)}) == Partners{1, 0});
  CHECK(matched({sized(1), sized(2)}, {sized(2), sized(4)}) == Partners{0, 1});
  CHECK(matched({{"a"}, {"b"}}, {{"b"}, {"c"}}) == Partners{std::nullopt, 0});
  CHECK(matched({{"a"}, {"b"}}, {{"c"}}) == Partners{std::nullopt, std::nullopt});
}

TEST_CASE("a case that gains a parameter keeps its partner, where there is just one") {
  const auto wider = [](std::int64_t bytes, std::int64_t width) {
    return core::Case{"read", {{"bytes", bytes}, {"width", width}}};
  };
  CHECK(matched({sized(1)}, {wider(2, 4), wider(1, 4)}) == Partners{1});
  CHECK(matched({wider(2, 4), wider(1, 4)}, {sized(1)}) == Partners{std::nullopt, 0});
  CHECK(matched({sized(1)}, {wider(1, 4), wider(1, 8)}) == Partners{std::nullopt});
  CHECK(matched({wider(1, 4), wider(1, 8)}, {sized(1)}) == Partners{std::nullopt, std::nullopt});
  CHECK(matched({sized(1), sized(1)}, {wider(2, 4), wider(1, 4), wider(1, 4)}) == Partners{1, 2});
}

TEST_CASE("a change of clock within a round does not pass for a change of code") {
  const auto [base, head] =
      paired_medians(Rounds{100, 100, 100, 110, 110}, Rounds{100, 100, 110, 110, 110});
  CHECK(head / base == Approx(1));
  CHECK(base * head == Approx(100 * 110));
}

TEST_CASE("noise that both sides share cancels") {
  const Rounds base{100, 150, 80, 120, 95};
  const Change change = paired_change(base, Rounds{102.01, 153, 81.59, 122.4, 96.9}, true);
  CHECK(change.interval(0.95)->low > 0.019);
  CHECK(change.interval(0.95)->high < 0.021);
  CHECK(*paired_change(Rounds{-10, -10}, Rounds{-9, -9}, false).relative() == Approx(0.1));
  CHECK(!paired_change(Rounds{0, 0}, Rounds{1, 1}, false).relative());
  CHECK(paired_change(Rounds{0, 0}, Rounds{0, 0}, false).relative() == 0);
  CHECK(!paired_change(Rounds{1}, Rounds{2}, false).variance);
}

TEST_CASE("looking after every one of 200 rounds stays within alpha") {
  test::Random random(1);
  const core::Criteria criteria{.threshold = 0, .alpha = 0.05};
  test::Answers answers;
  while (answers.total < 200) {
    const auto turn = [&](std::size_t) { return std::pair(1.0, std::exp(test::normal(random))); };
    const compare::Pair pair = test::measured_in_turns(turn, {criteria}, 200);
    answers.add(compare::comparison_of({&pair, 1}, criteria));
  }
  CHECK(answers.share(answers.alarms) <= 0.05);
}

TEST_CASE("comparisons of jobs that stop early keep their coverage, and raise few false alarms") {
  for (const Design design : test::designs) {
    for (const test::RoundNoise& noise : test::noises) {
      const test::Trials trials = simulate_comparisons(design, noise, 0.015, 0, 600);
      INFO(noise.name, ", ", core::name_of(design));
      CHECK(trials.share(trials.covered) >= 0.93);
      CHECK(trials.share(trials.alarms) <= 0.015);
    }
  }
}

TEST_CASE("a ratio that is skewed, or takes just two values, seldom raises an alarm") {
  for (const test::RoundNoise& noise : {test::noises[1], test::noises[3], test::two_values}) {
    const test::Answers answers = simulate_ratios(noise, 0.05, 1, 1500);
    INFO(noise.name);
    CHECK(answers.share(answers.alarms) < 0.01);
  }
}

TEST_CASE("rounds that agree need the sign test's count, unless the change is tiny or huge") {
  const auto rounds_for = [](double ratio, std::size_t rows) {
    const PairedRule rule{.criteria = {.threshold = 0.0005}, .rows = rows};
    return test::measured_in_turns([&](std::size_t) { return std::pair(1.0, ratio); }, rule)
        .base->rounds.size();
  };
  CHECK(rounds_for(1.03, 1) == 9);
  CHECK(rounds_for(1.03, 32) == 14);
  CHECK(rounds_for(1.001, 1) == 5);
  CHECK(rounds_for(2, 1) == 5);
  CHECK(rounds_for(1, 32) == 5);
}

TEST_CASE("past its budget a row goes on only if it is near a verdict, or looks regressed") {
  const auto goes_on = [](double ratio, double noise) {
    Rounds head;
    for (int round = 0; round < 8; ++round)
      head.push_back(ratio * std::exp(round % 2 == 0 ? noise : -noise));
    return PairedRule{}.is_worth_extending(Rounds(8, 1), head, core::Better::lower, 3);
  };
  CHECK(goes_on(1, 0.01));
  CHECK(goes_on(2, 2));
  CHECK(!goes_on(1, 0.2));
  CHECK(!goes_on(0.5, 2));
}

TEST_CASE("a row that only the timer keeps open is not measured further") {
  const Rounds equal(5, 1);
  CHECK(PairedRule{.resolution = 0.02}.satisfied(equal, equal));
  CHECK(!PairedRule{.resolution = 0.02}.satisfied(equal, Rounds(5, 1.1)));
}

TEST_CASE("on a GPU's noise they also reach a verdict") {
  for (const Design design : test::designs) {
    for (const auto& [change, verdict] :
         {std::pair{0.0, Verdict::same}, {0.03, Verdict::regressed}}) {
      const auto trials = simulate_comparisons(design, test::noises[0], 0.002, change, 200);
      CHECK(trials.share(trials.verdicts[verdict]) >= 0.9);
    }
  }
}

}  // namespace
}  // namespace vkdyno::stats
