#include <format>

#include <doctest/doctest.h>

#include "api/reports/comparison.hpp"
#include "api/reports/markdown.hpp"
#include "api/reports/ministat.hpp"
#include "api/reports/number_file.hpp"
#include "core/os/disk.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"

namespace vkdyno::test {
namespace {

using api::ComparisonFormat;
using core::Verdict;
using Values = std::vector<double>;

core::ComparisonRow row_of(const std::string& name, const std::string& metric, double base,
                           double head) {
  core::ComparisonRow row{.base = base, .head = head, .change = head / base - 1};
  row.series.benchmark = name;
  row.series.metric = metric;
  row.series.device = "rig";
  return row;
}

core::Comparison counts(const std::vector<std::pair<double, double>>& values) {
  core::Comparison comparison{.base = "old", .head = "new"};
  for (const auto& [base, head] : values) {
    comparison.rows.push_back(
        row_of(std::to_string(comparison.rows.size()), "instructions", base, head));
    comparison.rows.back().exact = true;
  }
  return comparison;
}

Values numbers(std::string_view text, const api::ColumnChoice& choice = {}) {
  return api::read_numbers(text, "f", choice);
}

}  // namespace

TEST_CASE("ministat's text") {
  // s = sqrt((2·1 + 3·20/3) / 5), and t = 2.571 for 5 degrees of freedom.
  CHECK(api::ministat_text({"a", Values{9, 11, 10}}, {"b", Values{17, 19, 21, 23}}) ==
        "x a\n+ b\n"
        "    N           Min           Max        Median           Avg        Stddev\n"
        "x   3             9            11            10            10             1\n"
        "+   4            17            23            20            20     2.5819889\n"
        "Difference at 95.0% confidence\n\t10 +/- 4.11895\n\t100% +/- 46.4681%\n"
        "\t(Student's t, pooled s = 2.09762)\n");
  const Values flat{5, 5, 5};
  CHECK(api::ministat_text({"a", flat}, {"b", flat}, 0.99)
            .ends_with("No difference proven at 99.0% confidence\n"));
  CHECK(contains(api::ministat_text({"a", flat}, {"b", Values{4, 4, 4}}), "-20% +/- 0%"));
  CHECK(contains(error_of([&] { api::ministat_text({"a", flat}, {"b", Values{1, 2}}); }).what(),
                 R"("b" has 2)"));

  // Above 100 degrees of freedom t is 1.960, and here s·sqrt(2/n) is sqrt(2/99).
  Values many;
  for (int i = 0; i < 100; ++i) many.push_back(i % 2 == 0 ? 9 : 11);
  Values more = many;
  for (double& value : more) value += 1;
  CHECK(contains(api::ministat_text({"a", many}, {"b", more}), "\t1 +/- 0.278582\n"));
}

TEST_CASE("ministat's text for pairs from elsewhere" * doctest::skip(!has_outside_data())) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(outside_data() / "ministat")) {
    const auto text = [&](const char* name) {
      return core::read_file(entry.path() / name, 65'536);
    };
    CHECK(contains(
        api::ministat_text({"a", numbers(text("before.txt"))}, {"b", numbers(text("after.txt"))}),
        text("expected.txt")));
    ++cases;
  }
  CHECK(cases > 0);
}

TEST_CASE("files of numbers, as people save them") {
  const Values expected{1.5, -2, 300};
  CHECK(numbers("1.5\n-2\n3e2") == expected);
  CHECK(numbers("# runs\rtime (ms)\r  +1.5 # warm\r\r-2\t7\r\"300\"\r") == expected);
  CHECK(numbers("a  1.5\nb\t-2\n\"c d\" 300\n", {2}) == expected);
  CHECK(numbers("name,note,ms\n\"a,b\",,1.5\nb, x, -2\n,,\nc,y,300,\n", {3, ","}) == expected);
  CHECK(numbers("a , 1.5\nb,-2\nc 300\n", {2, ", "}) == expected);
  CHECK(numbers("a\t\t1.5\nb\tx y\t-2\nc\t\t300\n", {3, "\t"}) == expected);

  const auto refusal = [](std::string_view text, const api::ColumnChoice& choice = {}) {
    return std::string(error_of([&] { numbers(text, choice); }).what());
  };
  CHECK(contains(refusal("1\n2,5\n"), R"(f:2: "2,5" is not a number; name a delimiter)"));
  CHECK(contains(refusal("12ms\n13\n"), "f:1:"));
  for (const std::string failure : {"nan", "-inf", "N/A", "-", "ERROR: no device"}) {
    CHECK(contains(refusal(failure + "\n13\n"), "f:1:"));
  }
  CHECK(contains(refusal("1\nfailed\n"), "f:2:"));
  CHECK(contains(refusal("9 543.9\n"), "with a space in it"));
  CHECK(contains(refusal("1,2\n3,,4\n", {2, ","}), "f:2: column 2 is empty"));
  CHECK(contains(refusal("# nothing\n"), "no numbers"));
}

TEST_CASE("ministat gets the total in each round, over the programs that have both sides") {
  core::Comparison comparison{.base = "old", .head = "new"};
  for (const char* name : {"a", "b", "broken"}) {
    auto& row = comparison.rows.emplace_back(row_of(name, "compile_time", 2, 1));
    row.series.unit = "ms";
    row.base_rounds = {1, 2, 3};
    row.head_rounds = {10, 10, 10};
  }
  comparison.rows[0].base_rounds.push_back(99);
  comparison.rows[2].head.reset();
  comparison.rows.push_back(row_of("fma", "throughput", 1, 1));
  const std::string text = api::render(comparison, ComparisonFormat::ministat);
  CHECK(contains(text,
                 "compile_time (ms) of 2 programs in total, lower is better:\n" +
                     api::ministat_text({"old", Values{2, 4, 6}}, {"new", Values{20, 20, 20}})));
  CHECK(contains(text, "throughput of fma, lower is better:\nNot tested"));
  CHECK(api::render(comparison, ComparisonFormat::commit) ==
        api::render(comparison, ComparisonFormat::shader_db) + '\n' + text);
}

TEST_CASE("shader-db's text") {
  auto comparison =
      counts({{100, 90}, {200, 188}, {50, 42}, {80, 70}, {100, 101}, {5e6, 5e6}, {9, 9}});
  comparison.rows.back().head.reset();
  comparison.missing.push_back(
      {.series = row_of("fresh", "instructions", 1, 1).series, .head_ok = true});
  comparison.missing.push_back({.series = row_of("never", "instructions", 1, 1).series});
  // The changes have a mean of -7.8 and a standard error of 2.2891; t is 2.7764.
  CHECK(api::render(comparison, ComparisonFormat::shader_db) ==
        "total instructions in shared programs: 5000530 -> 5000491 (<.01%)\n"
        "instructions in affected programs: 530 -> 491 (-7.36%)\n"
        "helped: 4\nHURT: 1\n"
        "helped stats (abs) min: 8 max: 12 x̄: 10.00 x̃: 10\n"
        "helped stats (rel) min: 6.00% max: 16.00% x̄: 11.12% x̃: 11.25%\n"
        "HURT stats (abs)   min: 1 max: 1 x̄: 1.00 x̃: 1\n"
        "HURT stats (rel)   min: 1.00% max: 1.00% x̄: 1.00% x̃: 1.00%\n"
        "95% mean confidence interval for instructions value: -14.16 -1.44\n"
        "95% mean confidence interval for instructions %-change: -16.81% -0.59%\n"
        "Instructions are helped.\n\n"
        "LOST:   6\nGAINED: fresh\n\nLOST:   1\nGAINED: 1\n");

  for (auto& row : comparison.rows) row.series.better = core::Better::higher;
  CHECK(contains(api::render(comparison, ComparisonFormat::shader_db), "Instructions are HURT."));
  // A timing is affected by its verdict alone.
  for (auto& row : comparison.rows) row.exact = false;
  comparison.rows[0].verdict = Verdict::regressed;
  CHECK(contains(api::render(comparison, ComparisonFormat::shader_db),
                 "helped: 0\nHURT: 1\ntoo noisy to judge one by one: 5\n\n"));

  const auto text = [](const core::Comparison& it) {
    return api::render(it, ComparisonFormat::shader_db);
  };
  CHECK(contains(text(counts({{10, 11}, {10, 9}, {10, 12}, {10, 8}})), "(value mean confidence"));
  CHECK(contains(text(counts({{1, 11}, {1e3, 1010}, {1e3, 1010}, {1e3, 1010}})), "(%-change mean"));
  CHECK(contains(text(counts({{0, 2}})), "programs: 0 -> 2\n"));
}

TEST_CASE("a compile job's own total is not counted as a program") {
  auto comparison = counts({{100, 90}, {200, 190}});
  const std::string plain = api::render(comparison, ComparisonFormat::commit);
  auto& total = comparison.rows.emplace_back(row_of("total", "instructions", 300, 280));
  total.series.params = {{"shaders", std::int64_t{2}}};
  comparison.missing.push_back({.series = total.series, .head_ok = true});
  comparison.missing[0].series.params = {{"shaders", std::int64_t{3}}};
  CHECK(api::render(comparison, ComparisonFormat::commit) == plain);
}

TEST_CASE("users' text stays text in Markdown and in chat") {
  auto comparison = counts({{100, 110}});
  comparison.head = "<img src=x>";
  comparison.rows[0].series.benchmark = "a|b\n@all `x` \\|";
  const std::string text = api::render(comparison, ComparisonFormat::markdown);
  CHECK(contains(text, "head `<img src=x>`"));
  CHECK(contains(text, "| --- | --- | ---: |"));
  CHECK(contains(text,
                 "\n| `` a\\|b @all `x` \\ \\| `` | `instructions` | `100` | `110` | +10.00% |"));
  CHECK(api::chat_block("<!channel> @here\n``` a&b") ==
        "```\n&lt;!channel&gt; @\u200Bhere\n''' a&amp;b\n```");

  comparison.rows.resize(3500, comparison.rows[0]);
  CHECK(api::render(comparison, ComparisonFormat::markdown).ends_with("\nAnd 3400 more.\n"));
}

}  // namespace vkdyno::test
