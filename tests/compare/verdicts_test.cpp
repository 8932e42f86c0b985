// What a row says beyond its change: derived metrics, thresholds, suspicion, outputs and advice.
#include <cmath>
#include <random>

#include "compare/compare.hpp"
#include "core/base/text.hpp"
#include "stats/estimate/estimate.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::compare {
namespace {

using core::Verdict;
using doctest::Approx;
using test::contains;
using Results = std::vector<core::Result>;
using Rounds = std::vector<double>;

Rounds steady(double level, std::size_t count = 12) {
  Rounds rounds;
  while (rounds.size() < count)
    rounds.push_back(level * (1 + 1e-4 * std::sin(level + static_cast<double>(rounds.size()))));
  return rounds;
}

core::Result time_of(const Rounds& rounds, core::Params params = {}) {
  core::Result result;
  static_cast<core::Quantity&>(result) = {"k", std::move(params), "time", "s"};
  result.rounds = rounds;
  result.value = stats::estimate(rounds).value;
  result.interval = stats::estimate(rounds).interval;
  return result;
}

core::Result rate_of(Rounds times, double work = 1) {
  for (double& round : times) round = work / round;
  core::Result result = time_of(times);
  static_cast<core::Quantity&>(result) = {"k", {}, "bandwidth", "B/s", core::Better::higher};
  return result;
}

core::Comparison stored(const Results& base, const Results& head, core::Criteria criteria = {},
                        core::DeviceType device = core::DeviceType::discrete) {
  const auto job = [&](const Results& results) {
    return core::Job{{.device = core::Device{.type = device}, .results = results}};
  };
  return comparison_of(pair_jobs(job(base), job(head)), criteria);
}

core::Comparison paired(Results base, Results head, core::JobSpec spec = {}) {
  core::Job job{{.device = core::Device{.type = core::DeviceType::discrete}}};
  spec.base = spec.head = core::SideSpec{};
  job.request = spec;
  for (const auto& [results, side] :
       {std::pair(&base, core::Side::base), {&head, core::Side::head}}) {
    for (core::Result& result : *results) {
      result.side = side;
      result.adaptive = !spec.rounds;
      job.results.push_back(result);
    }
  }
  return compare_sides(job).value();
}

TEST_CASE("a case has one verdict, and its rate is shown with its time") {
  const auto comparison =
      stored({time_of(steady(1)), rate_of(steady(1))}, {time_of(steady(2)), rate_of(steady(2))});
  REQUIRE(comparison.rows.size() == 1);
  CHECK(comparison.rows[0].series.metric == "time");
  CHECK(comparison.counts[Verdict::regressed] == 1);
  CHECK(comparison.rows[0].derived.at(0).head.value() == Approx(0.5).epsilon(1e-3));
  CHECK(stored({rate_of(steady(1))}, {rate_of(steady(2))}).verdict == Verdict::regressed);
}

TEST_CASE("an imported rate that does not follow its time keeps its own verdict") {
  const Results base{time_of(steady(1)), rate_of(steady(1))};
  constexpr auto imported = core::DeviceType::external;
  CHECK(stored(base, base, {}, imported).rows.size() == 1);
  CHECK(stored(base, {time_of(steady(1)), rate_of(steady(1), 0.5)}, {}, imported).verdict ==
        Verdict::regressed);
}

TEST_CASE("the bandwidth of the bytes that a kernel touched never gets a verdict") {
  const auto touched = [](double bytes) {
    core::Result result = rate_of(steady(1), bytes);
    result.metric = "touched_bandwidth";
    return result;
  };
  const core::Result time = time_of(steady(1));
  CHECK(stored({time, touched(8)}, {time, touched(4)}, {}, core::DeviceType::external).verdict ==
        Verdict::same);
  CHECK(contains(test::error_of([&] { stored({touched(8)}, {touched(4)}); }).what(), "its time"));
}

TEST_CASE("property: a paired change agrees with the values beside it") {
  std::mt19937 random(1);
  std::lognormal_distribution noise(0.0, 0.7);
  for (int run = 0; run < 50; ++run) {
    Rounds base(8);
    Rounds head(8);
    for (Rounds* side : {&base, &head}) std::ranges::generate(*side, [&] { return noise(random); });
    const auto row =
        paired({time_of(base), rate_of(base)}, {time_of(head), rate_of(head)}).rows.at(0);
    CHECK(*row.head / row.base == Approx(1 + *row.change));
    CHECK(row.derived.at(0).base * row.base == Approx(1));
    CHECK((row.base_interval->low <= row.base && row.base <= row.base_interval->high));
  }
}

TEST_CASE("a noisy benchmark's own threshold holds unless the user gives one") {
  core::Result head = time_of(steady(103));
  head.threshold = 0.05;
  const auto row = stored({time_of(steady(100))}, {head}).rows.at(0);
  CHECK(row.verdict == Verdict::same);
  CHECK(row.threshold == 0.05);
  const auto given = paired({time_of(steady(100))}, {head}, {.threshold = 0.01}).rows.at(0);
  CHECK(given.verdict == Verdict::regressed);
  CHECK(!given.threshold);
}

TEST_CASE("no interval is narrower than what the timer resolved") {
  core::Result coarse = time_of(Rounds(12, 100));
  coarse.resolution = 0.02;
  const auto row = paired({coarse}, {coarse}).rows.at(0);
  CHECK(row.interval->high >= 0.02);
  CHECK(row.verdict == Verdict::inconclusive);
  CHECK(row.note == "the timer is too coarse: try --threshold 2.1%");
  CHECK(paired({coarse}, {time_of(Rounds(12, 101.5))}).verdict == Verdict::inconclusive);
  CHECK(paired({coarse}, {time_of(Rounds(12, 110))}).verdict == Verdict::regressed);
}

TEST_CASE("an open row that looks like a regression is suspected") {
  const auto lone = [](double head) { return stored({time_of({1})}, {time_of({head})}); };
  CHECK(lone(100).verdict == Verdict::inconclusive);
  CHECK(lone(100).suspected);
  CHECK(!lone(1.1).suspected);
  CHECK(!lone(0.01).suspected);
  CHECK(stored({rate_of({1})}, {rate_of({3})}).suspected);

  const auto five_rounds = paired({time_of(steady(100, 5))}, {time_of(steady(103, 5))});
  CHECK(five_rounds.verdict == Verdict::inconclusive);
  CHECK(five_rounds.suspected);
  CHECK(contains(five_rounds.rows[0].note, "5 rounds cannot rule out chance: try --budget"));
}

TEST_CASE("property: advice names a flag, and never a threshold that would be refused") {
  std::mt19937 random(2);
  int thresholds = 0;
  for (int run = 0; run < 300; ++run) {
    std::lognormal_distribution noise(0.0, std::pow(10, -2 + run / 130.0));
    Rounds head(6);
    std::ranges::generate(head, [&] { return noise(random); });
    const auto compared = [&](core::JobSpec spec) {
      return paired({time_of(Rounds(6, 1))}, {time_of(head)}, std::move(spec)).rows.at(0);
    };
    const core::ComparisonRow row = compared({});
    if (row.verdict != Verdict::inconclusive) continue;
    CHECK(contains(row.note, "try --"));
    if (!contains(row.note, "--threshold")) continue;
    ++thresholds;
    const std::string percent = row.note.substr(row.note.rfind(' ') + 1);
    const double threshold =
        core::parse_number(percent.substr(0, percent.size() - 1)).value() / 100;
    CHECK(threshold <= core::threshold_rule.max);
    CHECK(compared({.threshold = threshold}).verdict == Verdict::same);
  }
  CHECK(thresholds > 20);
}

TEST_CASE("the only cases of a benchmark are compared though their parameters differ") {
  const auto tile = [](std::int64_t size, double time) {
    return time_of(steady(time), {{"TILE", size}});
  };
  const auto comparison = stored({tile(8, 1)}, {tile(16, 16)});
  CHECK(comparison.verdict == Verdict::regressed);
  CHECK(comparison.rows.at(0).head_case == "k{TILE=16}");
  CHECK(contains(comparison.notes.at(0), "parameters differ"));
  CHECK(stored({tile(4, 1), tile(8, 1)}, {tile(4, 1), tile(16, 16)}).missing.size() == 2);
}

TEST_CASE("sides whose outputs differ are never improved or the same, unless that is allowed") {
  for (const double time : {0.5, 1.0}) {
    core::Result head = time_of(steady(time));
    head.output = {core::OutputMatch::different, "buffer y"};
    const auto under = [&](core::OutputRule rule) {
      return paired({time_of(steady(1))}, {head}, {.outputs = rule}).rows.at(0);
    };
    const Verdict by_time = time < 1 ? Verdict::improved : Verdict::same;
    CHECK(under(core::OutputRule::equal).verdict == Verdict::different);
    CHECK(under(core::OutputRule::note).verdict == by_time);
    CHECK(under(core::OutputRule::note).output == head.output);
    CHECK(under(core::OutputRule::ignore).output->match == core::OutputMatch::unchecked);
  }
}

TEST_CASE("a paired result with no rounds is a failure") {
  core::Result bare = time_of(steady(1));
  bare.rounds.clear();
  CHECK(contains(paired({time_of(steady(1))}, {bare}).rows.at(0).note, "no rounds"));
}

TEST_CASE("one shader's open timing does not hide the verdict of the total") {
  const auto total = [](double time) {
    core::Result result = time_of(steady(time), {{"shaders", std::int64_t{2}}});
    result.benchmark = "total";
    return result;
  };
  const core::Result noisy = time_of({1, 2, 1, 3, 1});
  CHECK(stored({noisy, total(100)}, {noisy, total(50)}).verdict == Verdict::improved);
  CHECK(stored({time_of({1}), total(100)}, {time_of({9}), total(50)}).suspected);
}

TEST_CASE("a folder's total names its helped and hurt shaders, if all of them are compared") {
  const auto side = [](const std::vector<double>& counts, std::int64_t shaders) {
    std::vector<core::Result> results;
    const auto add = [&](std::string name, double count) {
      results.push_back({{std::move(name), {}, "instructions"}});
      results.back().value = count;
      results.back().exact = true;
    };
    for (const double count : counts) add(std::format("s{}.comp", results.size()), count);
    add("total", counts[0] + counts[1] + counts[2]);
    results.back().params = {{"shaders", shaders}};
    return results;
  };
  const auto changes = [&](std::int64_t shaders) {
    const auto rows = stored(side({100, 40, 7}, shaders), side({50, 44, 7}, shaders)).rows;
    const auto total = std::ranges::find_if(
        rows, [](const core::ComparisonRow& row) { return row.series.benchmark == "total"; });
    REQUIRE(total != rows.end());
    return total->shaders;
  };
  CHECK(changes(3).value().helped.most == std::vector<core::ShaderChange>{{"s0.comp", 100, 50}});
  CHECK(changes(3).value().hurt.most == std::vector<core::ShaderChange>{{"s1.comp", 40, 44}});
  CHECK_FALSE(changes(4));
}

TEST_CASE("a program's stored total says that its calls may have moved it") {
  const auto total = [](double time) {
    core::Result result = time_of(steady(time), {{"kernels", std::int64_t{2}}});
    result.benchmark = "total";
    return result;
  };
  CHECK(contains(stored({total(100)}, {total(50)}).rows.at(0).note, "its own calls"));
  CHECK(paired({total(100)}, {total(50)}).rows.at(0).note.empty());
}

}  // namespace
}  // namespace vkdyno::compare
