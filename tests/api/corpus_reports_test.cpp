// From fossilize-replay's statistics to verdicts and shader-db's text.
#include <format>
#include <random>

#include "api/reports/comparison.hpp"
#include "compare/compare.hpp"
#include "core/json/json.hpp"
#include "core/model/corpus.hpp"
#include "core/model/fossilize_csv.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using api::ComparisonFormat;
using core::Verdict;

constexpr std::string_view header =
    "Database,Pipeline type,Pipeline hash,PSO wall duration (ns),PSO duration (ns),Stage duration "
    "(ns),"
    "Executable name,Subgroup size,Driver pipeline hash,Hash,Code size,VOPD,Novelty\n";

struct Shader {
  int pipeline = 0;
  int code_size = 100;
  int code_hash = 7;
  int vopd = 0;
  int novelty = 0;
};

std::string csv_of(const std::vector<Shader>& shaders, std::string_view archive = "/db/game.foz") {
  static int input_hash = 0;
  std::string text(header);
  for (const Shader& one : shaders) {
    text += std::format("{},GRAPHICS,{:016x},9,9,9,Fragment Shader,64,0x{:016x},{},{},{},{}\n",
                        archive, one.pipeline, ++input_hash, one.code_hash, one.code_size, one.vopd,
                        one.novelty);
  }
  return text;
}

core::ShaderTable table_of(const std::string& csv) {
  core::ShaderTable table;
  core::read_fossilize_csv(csv, table);
  table.sort();
  return table;
}

core::Job job_of(core::ShaderTable table) {
  table.sort();
  core::Job job;
  job.results = core::corpus_results("game", {&table, 1}, {});
  return job;
}

core::Comparison compared(const core::ShaderTable& base, const core::ShaderTable& head) {
  return compare::comparison_of(compare::pair_jobs(job_of(base), job_of(head)), {});
}

core::Comparison compared(const std::vector<Shader>& base, const std::vector<Shader>& head) {
  return compared(table_of(csv_of(base)), table_of(csv_of(head, "/else, where/game.foz")));
}

const core::ComparisonRow& row_of(const core::Comparison& comparison, std::string_view metric) {
  const auto row = std::ranges::find_if(
      comparison.rows, [&](const auto& one) { return one.series.metric == metric; });
  REQUIRE(row != comparison.rows.end());
  return *row;
}

TEST_CASE("statistics have Mesa's directions and units") {
  const auto quantity = [](const std::string& name, const std::vector<std::string>& beside = {}) {
    return core::statistic_quantity(
        core::metric_name(name), beside,
        {{"Spilled VGPRs", core::Better::higher}, {"mine", core::Better::lower}});
  };
  for (const char* name :
       {"VOPD", "Max dispatch width", "Max warps/SM", "Subgroups per SIMD", "Spilled VGPRs"}) {
    CHECK(quantity(name).value().better == core::Better::higher);
  }
  CHECK(quantity("Register Count").value() == core::Quantity{.metric = "register_count"});
  CHECK(quantity("Code size").value().unit == "B");
  CHECK(quantity("Code size", {"nops_count"}).value().unit == "dwords");
  CHECK(quantity("Mine"));
  CHECK_FALSE(quantity("Waves of the future"));
  CHECK(core::statistic_kind("source_hash") == core::StatisticKind::input_hash);
}

TEST_CASE("a driver against itself is the same, with nothing affected") {
  const auto comparison = compared({{1}, {2}}, {{2}, {1}});
  CHECK(comparison.verdict == Verdict::same);
  CHECK(comparison.notes ==
        std::vector<std::string>{"game: 0 shaders affected, of 2 that both sides have."});
}

TEST_CASE("a hash only marks a shader as affected, and an unknown statistic gets no verdict") {
  const auto comparison = compared(
      {{1}, {2}, {3}}, {{.pipeline = 1, .code_hash = 9}, {.pipeline = 2, .novelty = 5}, {3}});
  CHECK(comparison.verdict == Verdict::same);
  CHECK(contains(comparison.notes.at(0), "2 shaders affected"));
  CHECK(contains(comparison.notes.at(1), "novelty of game: 0 -> 5"));
}

TEST_CASE("totals cover the shared shaders, and every format names the others") {
  const auto comparison =
      compared({{1, 100}, {2, 200}, {3, 50}, {4, 9000}}, {{1, 80}, {2, 190}, {3, 51}, {5, 7}});
  CHECK(row_of(comparison, "code_size").verdict == Verdict::improved);
  CHECK(comparison.verdict == Verdict::regressed);
  const std::string text = api::render(comparison, ComparisonFormat::shader_db);
  CHECK(contains(text,
                 "total code_size in shared programs: 350 -> 321 (-8.29%) [B]\n"
                 "code_size in affected programs: 350 -> 321 (-8.29%)\nhelped: 2\nHURT: 1\n"));
  CHECK(contains(text,
                 "most helped: game.foz/0000000000000001/Fragment Shader: 100 -> 80 (-20.00%)\n"));
  CHECK(contains(text, "LOST:   1\nGAINED: 1\n"));
  const auto saved =
      core::from_json<core::Comparison>(core::to_json(comparison), core::ReadMode::trusted);
  CHECK(api::render(saved, ComparisonFormat::shader_db) == text);
  using enum ComparisonFormat;
  for (const auto format : {json, table, markdown, ministat, shader_db, commit}) {
    CHECK(contains(api::render(comparison, format), "0000000000000004"));
    CHECK(contains(api::render(comparison, format), "0000000000000005"));
  }
}

TEST_CASE("a pipeline that fails stands for the shaders that the other side got from it") {
  core::ShaderTable base = table_of(csv_of({{1}, {2}}));
  core::ShaderTable head = table_of(csv_of({{1}}));
  head.rows.push_back(
      {"game.foz", base.rows[1].pipeline, "", "", core::Status::failed, "it crashed"});
  for (auto* table : {&base, &head})
    table->rows.push_back({"game.foz", "ff", "", "", core::Status::unsupported, "no ray tracing"});
  const auto comparison = compared(base, head);
  CHECK(comparison.rows.at(0).note == "failed on the head: it crashed");
  const std::string text = api::render(comparison, ComparisonFormat::shader_db);
  CHECK(contains(text,
                 "SKIPPED: game.foz/ff (unsupported on the base and the head: no ray tracing)"));
  CHECK(contains(text, "LOST:   1\nGAINED: 0\n"));
  CHECK(job_of(base).results.at(1).definition != job_of(head).results.at(1).definition);
}

TEST_CASE("a damaged CSV file is refused, with its line") {
  const auto refusal = [](const std::string& row) -> std::string {
    return error_of([&] { table_of(csv_of({{1}}) + row); }).what();
  };
  CHECK(contains(refusal("a.foz,GRAPHICS,1.2E+15,9,9,9,FS,64,0,1,2,3,4"), "line 3"));
  CHECK(contains(refusal("a.foz,GRAPHICS,0000000000000002,9,9,9,FS,64,0,1,lots,3,4"), "\"lots\""));
  CHECK(contains(refusal("a.foz,GRAPHICS,0000000000000002,9"), "columns"));
  CHECK(table_of(csv_of({{1}}, "x/a.foz") + csv_of({{1}}, "x/y/b.foz")).rows.at(1).archive ==
        "y/b.foz");
}

TEST_CASE("a CSV file reads the same after a spreadsheet has saved it") {
  const core::ShaderTable plain = table_of(
      "Database,Pipeline type,Pipeline hash,Executable name,Subgroup size,Code size,Cycles\n"
      "a.foz,COMPUTE,00000000000000ab,CS,64,1234567,0.250000\n");
  CHECK(plain.rows.at(0).values == std::vector{1234567.0, 0.25});
  const std::string titles = "DATABASE;Executable Name;Code size;Cycles;pipeline hash\r\n";
  for (const std::string& saved : {
           titles + "a.foz;CS;1234567;0,25;00000000000000ab\r\n",
           "sep=;\nMy branch\n\n" + titles + "a.foz;CS;1.234.567;0.25;00000000000000ab\n",
           std::string("Code size\tCycles\tDatabase\tPipeline hash\tExecutable name\n"
                       "1234567\t0.25\ta.foz\t00000000000000ab\tCS"),
           std::string("Database,Pipeline hash,Executable name,Code size,Cycles\n"
                       "a.foz,00000000000000ab,CS,\"1,234,567\",0.25"),
       }) {
    CHECK(core::is_fossilize_csv(saved));
    CHECK_MESSAGE(table_of(saved) == plain, saved);
  }
  CHECK(table_of("Database,Pipeline hash,Executable name,Code size,Remark\n"
                 "a.foz,00000000000000ab,CS,12,checked")
            .rows.at(0)
            .values == std::vector{12.0, 0.0});
  CHECK(contains(error_of([&] { table_of(titles + "a.foz;CS;1.234;1;00000000000000ab"); }).what(),
                 "may be 1.234 or 1234"));
  CHECK_FALSE(core::is_fossilize_csv("# times by Pipeline hash\n1\n2\n"));
}

TEST_CASE("a lone archive may have been renamed, but only if it has a pipeline of the other's") {
  const auto text = [](int head_pipeline) {
    return api::render(compared(table_of(csv_of({{1}}, "old.foz")),
                                table_of(csv_of({{head_pipeline}}, "new.foz"))),
                       ComparisonFormat::shader_db);
  };
  CHECK(contains(text(1), "LOST:   0\nGAINED: 0\n"));
  CHECK(contains(text(2), "GAINED: new.foz/0000000000000002"));
}

TEST_CASE(
    "a corpus of which nothing compiled is never the same, and losing it all is a regression") {
  core::ShaderTable skipped;
  skipped.rows.push_back({"game.foz", "ff", "", "", core::Status::unsupported, "no ray tracing"});
  CHECK(contains(error_of([&] { compared(skipped, skipped); }).what(),
                 "nothing compiled; 1 pipeline skipped: game.foz/ff (no ray tracing)"));
  CHECK(compared(table_of(csv_of({{1}})), skipped).verdict == Verdict::regressed);
}

TEST_CASE("a commit message has one line for all the statistics that no shader changed") {
  const auto comparison = compared({{1, 100}}, {{1, 80}});
  CHECK(contains(api::render(comparison, ComparisonFormat::shader_db), "total vopd"));
  const std::string text = api::render(comparison, ComparisonFormat::commit);
  CHECK(contains(text, "total code_size in shared programs: 100 -> 80"));
  CHECK(contains(text, "\n\nunchanged: vopd\n\nLOST:"));
  CHECK_FALSE(contains(text, "total vopd"));
}

TEST_CASE("property: a table survives its CSV, and its totals are plain sums over shared shaders") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::array<std::vector<Shader>, 2> sides{{{{0}}, {{0}}}};
    std::array<double, 2> sums{100, 100};
    int helped = 0;
    for (int pipeline = 1; pipeline < 30; ++pipeline) {
      const std::array sizes{static_cast<int>(random() % 4), static_cast<int>(random() % 4)};
      for (const std::size_t side : {0, 1}) {
        if (sizes.at(side) > 0) sides.at(side).push_back({pipeline, sizes.at(side)});
        if (sizes[0] > 0 && sizes[1] > 0) sums.at(side) += sizes.at(side);
      }
      helped += sizes[1] > 0 && sizes[1] < sizes[0] ? 1 : 0;
    }
    core::ShaderTable table = table_of(csv_of(sides[0]));
    table.rows.back().archive = "=a \"b\", c.foz";
    CHECK(core::shader_table_from_csv(core::to_csv(table)) == table);
    const auto comparison = compared(sides[0], sides[1]);
    const core::ComparisonRow& total = row_of(comparison, "code_size");
    CHECK(std::array{total.base, *total.head} == sums);
    CHECK(total.shaders->helped.count == helped);
  }
}

TEST_CASE("a total of timings that is decided is not contradicted by its noisy programs") {
  core::Comparison comparison;
  for (const char* name : {"a", "b", "total"}) {
    core::ComparisonRow& row =
        comparison.rows.emplace_back(core::ComparisonRow{.base = 2, .head = 1});
    static_cast<core::Quantity&>(row.series) = {
        .benchmark = name, .metric = "pipeline_time", .unit = "s"};
  }
  comparison.rows.back().series.params = {{"shaders", std::int64_t{2}}};
  comparison.rows.back().verdict = Verdict::improved;
  CHECK(api::render(comparison, ComparisonFormat::shader_db)
            .starts_with("total pipeline_time in shared programs: 4 -> 2 (-50.00%) [s]\n"
                         "too noisy to judge one by one: 2\nverdict on the total: improved\n"));
  comparison.rows.pop_back();
  CHECK(api::render(comparison, ComparisonFormat::shader_db)
            .starts_with("total pipeline_time in shared programs: 4 -> 2 (-50.00%) [s]\n"
                         "too noisy to judge one by one: 2\n\n"));
}

}  // namespace
}  // namespace vkdyno::test
