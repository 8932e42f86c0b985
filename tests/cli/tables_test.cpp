#include <format>

#include "api/reports/columns.hpp"
#include "api/reports/comparison_table.hpp"
#include "cli/print/results_table.hpp"
#include "core/base/text.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::cli {
namespace {

using core::Params;
using core::Result;
using core::Status;
using core::Verdict;
using test::contains;

const std::string folder = "third_party/inference/src/backends/vulkan/shaders/";
const std::string flags = " -DA_TYPE=float16_t -DD_TYPE=float --buffer a=1M,fill=i";

Result timed(std::string benchmark, Params params = {}) {
  Result result{{std::move(benchmark), std::move(params), "time", "s"}};
  result.value = 0.002;
  result.interval = {0.00199, 0.00201};
  result.rounds = {1, 2, 3};
  result.verified = true;
  return result;
}

Result lacking(std::string benchmark, Params params, std::string reason) {
  Result result{{std::move(benchmark), std::move(params), "time", "s"}};
  result.status = Status::unsupported;
  result.reason = std::move(reason);
  return result;
}

core::ComparisonRow row_of(const Result& result, std::string head_case = {}) {
  core::ComparisonRow row{.base = 2, .head = 1, .change = -0.5, .verdict = Verdict::improved};
  static_cast<core::Quantity&>(row.series) = result;
  row.series.device = "rig";
  row.interval = {-0.51, -0.48};
  row.head_case = std::move(head_case);
  return row;
}

std::string table_of(std::vector<core::ComparisonRow> rows,
                     std::vector<core::Unmatched> missing = {}) {
  return api::comparison_table(
      {.base = "a", .head = "b", .rows = std::move(rows), .missing = std::move(missing)});
}

void check_fits(const std::string& text) {
  for (const std::string_view line : core::split(text, '\n')) {
    CHECK_MESSAGE(core::text_width(line) <= api::terminal_width, text);
  }
}

}  // namespace

TEST_CASE("a geometric mean says when it leaves out a row with another output") {
  core::Comparison comparison{.rows = {row_of(timed("a")), row_of(timed("b")), row_of(timed("c"))}};
  comparison.summary = {{"time", core::Better::lower, 2, -0.5}};
  CHECK(contains(api::comparison_table(comparison), "over 2 rows: "));
  comparison.rows[2].verdict = Verdict::different;
  CHECK(contains(api::comparison_table(comparison), "over 2 rows that are not different: "));
}

TEST_CASE("a case has one line, and what all cases share is said once") {
  std::vector<Result> results;
  for (const std::int64_t tile : {8, 16}) {
    Result time = timed("blur.comp", {{"TILE", tile}, {"n", 4096}});
    Result rate = time;
    static_cast<core::Quantity&>(rate) = {time.benchmark, time.params, "bandwidth", "B/s",
                                          core::Better::higher};
    rate.value = 1e9;
    rate.warnings = {"it throttled"};
    results.insert(results.end(), {rate, time});
  }
  CHECK(results_table(results) == R"(Parameters: n=4096

benchmark           metric     value     95%  rounds   bandwidth  status
blur.comp{TILE=8}   time    2.000 ms  ±0.50%       3  1.000 GB/s  verified [1]
blur.comp{TILE=16}  time    2.000 ms  ±0.50%       3  1.000 GB/s  verified [1]

[1] it throttled
)");
}

TEST_CASE("a metric that fails alone is named") {
  Result other = lacking("k", {}, "no counter");
  other.metric = "registers";
  const std::string text = results_table(std::vector{timed("k"), other});
  CHECK(contains(text, "k          registers"));
  CHECK(contains(text, "unsupported [1]\n\n[1] no counter\n"));
}

TEST_CASE("a wide sweep has a column for each parameter, under its folder and flags") {
  std::vector<Result> results;
  for (const std::int64_t n : {32, 128}) {
    results.push_back(timed(
        std::format("{}matrix_multiply.comp{}", folder, flags),
        {{"BLOCK_DEPTH", n}, {"BLOCK_COLUMNS", n}, {"BLOCK_ROWS", n}, {"M", 4096}, {"UNROLL", n}}));
  }
  const std::string text = results_table(results);
  check_fits(text);
  CHECK(contains(text, "Benchmark: matrix_multiply.comp\nFolder: " + folder + "\nFlags:" + flags +
                           "\nParameters: M=4096\n"));
  CHECK(contains(text, "BLOCK_COLUMNS  BLOCK_DEPTH  BLOCK_ROWS  UNROLL"));
  CHECK(contains(text, "\n           32           32          32      32  "));
}

TEST_CASE("a name that is too wide is shortened by a pattern that gives it back") {
  std::vector<Result> results{timed("alu/fma", {{"type", "f32"}})};
  for (const char* direction : {"to_device", "to_host"}) {
    results.push_back(timed(
        "memory/transfer",
        {{"bytes", 33554432}, {"clock", "the_clock_of_the_device"}, {"direction", direction}}));
  }
  const std::string text = results_table(results);
  check_fits(text);
  CHECK(contains(text, "\nalu/fma{type=f32}  "));
  CHECK(contains(text, "\nmemory/transfer{direction=to_host}  "));
  CHECK(
      contains(text, "memory/transfer{bytes=33554432,clock=the_clock_of_the_device,direction=*}"));
}

TEST_CASE("many unsupported cases are folded by reason, and a few keep their rows") {
  std::vector<Result> results{timed("k"), lacking("matrix/mma", {{"m", 8}}, "no matrices")};
  CHECK(contains(results_table(results), "unsupported [1]"));
  for (std::int64_t width = 1; width <= 40; ++width) {
    results.push_back(lacking(width > 10 ? "alu/add" : "alu/mul", {{"width", width}}, "no f64"));
  }
  CHECK(contains(results_table(results), R"(verified

Unsupported, 41 cases (--json lists each):
  no matrices: matrix/mma{m=8}
  no f64: alu/mul (10), alu/add (30)
)"));
}

TEST_CASE("warnings that differ only in their numbers are said once, if they are many") {
  std::vector<Result> results;
  for (std::int64_t n = 1; n <= 8; ++n) {
    results.push_back(timed("k", {{"n", n}}));
    results.back().warnings = {std::format("it throttled by {}%", n)};
    if (n == 2) CHECK(contains(results_table(results), "[2] it throttled by 2%"));
  }
  CHECK(results_table(results).ends_with(
      "\n[1] it throttled by 1%\n    (and 7 like it, with other numbers; --json has each)\n"));
  CHECK(warnings_text(results).starts_with("k{n=1}, and 7 more cases: it throttled by 1%\n"));
}

TEST_CASE("a comparison of two long names says each part once") {
  std::vector<core::ComparisonRow> rows;
  for (const std::int64_t n : {1, 2}) {
    rows.push_back(row_of(
        timed(std::format("{}old/k.comp{}", folder, flags), {{"M", 64}, {"TILE", 8}, {"n", n}}),
        std::format("{}new/k.comp{}{{M=64,TILE=16,n={}}}", folder, flags, n)));
  }
  rows[1].verdict = Verdict::inconclusive;
  rows[1].suspected = true;
  rows[1].note = "try --budget 20s";
  const std::string text = table_of(rows);
  CHECK(contains(text, std::format("Folder: {0}old/\n    -> {0}new/\nFlags:{1}\n", folder, flags)));
  CHECK(contains(text, R"(Parameters: M=64, TILE=8->16

benchmark    metric     base     head   change  95% interval        verdict
k.comp{n=1}  time    2.000 s  1.000 s  -50.00%  -51.00% to -48.00%  improved
k.comp{n=2}  time    2.000 s  1.000 s  -50.00%  -51.00% to -48.00%  regression suspected [1]

[1] try --budget 20s
)"));
}

TEST_CASE("a change of exact counts says so in place of an interval, in a wide table too") {
  for (const std::size_t length : {1, 70}) {
    std::vector rows{row_of(timed(std::string(length, 'a'))),
                     row_of(timed(std::string(length, 'b')))};
    rows[0].interval = core::Interval{-0.5, -0.5};
    const std::string text = table_of(rows);
    CHECK(contains(text, " exact "));
    CHECK(contains(text, "95% interval").holds == (length == 1));
  }
}

TEST_CASE("sides with different flags keep them") {
  CHECK(
      contains(table_of({row_of(timed("k.comp -DA"), "k.comp -DB")}), "k.comp -DA -> k.comp -DB "));
}

TEST_CASE("an interval is given by its farther end where both ends do not fit") {
  const std::string text =
      table_of({row_of(timed(std::string(50, 'a'))), row_of(timed(std::string(50, 'b')))});
  check_fits(text);
  CHECK(contains(text, "-50.00%  ±2.00%  improved"));
}

TEST_CASE("each device has its table, and what was not compared is listed by reason") {
  std::vector rows{row_of(timed("k")), row_of(timed("k"))};
  rows[1].series.device = "other";
  core::Series gone = rows[0].series;
  gone.benchmark = "gone";
  const std::string text = table_of(rows, {{gone, "only on the base"}});
  CHECK(contains(text, "\nOn rig\nbenchmark "));
  CHECK(contains(text, "\nOn other\nbenchmark "));
  CHECK(contains(text, "\nNot compared, 1 case:\n  rig: only on the base: gone\n"));
}

TEST_CASE("no part of a name brings control characters to the terminal") {
  const std::string name = folder + "\x1b[2J/k\x1b.comp" + flags + "\x1b";
  const std::vector results{timed(name, {{"a\x1b", 1}, {"b", "\x1b"}}),
                            timed(name, {{"a\x1b", 2}, {"b", "\x1b"}})};
  CHECK_FALSE(contains(results_table(results), "\x1b"));
  CHECK_FALSE(contains(table_of({row_of(results[0], "\x1b{,}"), row_of(results[1], "{")}), "\x1b"));
}

}  // namespace vkdyno::cli
