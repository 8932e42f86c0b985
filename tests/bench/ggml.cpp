// Capture, beside the benchmark of the program that is captured. That is ggml's `test-backend-ops`,
// which must be on PATH and have its Vulkan back end.
#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <regex>
#include <stdexcept>

#include "cli/print/output.hpp"
#include "core/base/csv.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/model/job.hpp"
#include "core/model/quantities.hpp"
#include "tests/bench/bench.hpp"
#include "tests/e2e/harness/sandbox.hpp"

namespace vkdyno::bench {
namespace {

using test::Arguments;

constexpr const char* program = "test-backend-ops";

/// It runs everything on the first device, with ggml's names for its kernels turned on.
class Workbench {
 public:
  bool has_ggml() const try {
    cli::run_process(sandbox_.launch_other({program, "--list-ops"}));
    return true;
  } catch (const core::Error&) {
    cli::note(std::format("Skipped: {} is not on PATH.", program));
    return false;
  }

  cli::Finished ggml(Arguments arguments, const Arguments& wrapper = {}) const {
    arguments.insert(arguments.begin(), program);
    arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
    arguments.insert(arguments.end(), {"-b", "Vulkan0"});
    return finished(sandbox_.launch_other(std::move(arguments)));
  }

  cli::Finished capture(const std::string& folder, Arguments arguments) const {
    return ggml(std::move(arguments),
                {test::build_dir() / "vkdyno", "capture", "-o", folder, "--"});
  }

  struct Timed {
    core::Job job;
    double seconds = 0;
  };

  Timed vkdyno(Arguments arguments) const {
    arguments.emplace_back("--json");
    std::string out;
    const double seconds = seconds_of([&] { out = finished(sandbox_.launch(arguments)).out; });
    cli::note(std::format("{} took {:.2f} s", arguments[0], seconds));
    return {core::from_json<core::Job>(out, core::ReadMode::trusted), seconds};
  }

 private:
  static cli::Finished finished(const cli::Launch& launch) {
    cli::Finished run = cli::run_process(launch);
    if (run.status > 1 && run.status != 4) throw std::runtime_error(run.out + run.err);
    return run;
  }

  test::Sandbox sandbox_{{{"GGML_VK_DEBUG_MARKERS", "1"}}};
};

/// A line of `test-backend-ops perf`.
struct PerfCase {
  std::string label;
  std::string operation;  ///< In lower case, as in the names of its kernels.
  std::int64_t runs = 0;
  double seconds = 0;
  double bytes = 0;
};

std::vector<PerfCase> perf_cases(const std::string& out) {
  static const std::regex line(R"(((\w+)\(\S+\)): +(\d+) runs - +([\d.]+) us/run - +(\d+) kB/run)");
  std::vector<PerfCase> cases;
  for (std::sregex_iterator at(out.begin(), out.end(), line), end; at != end; ++at) {
    cases.push_back({at->str(1), core::lower_case(at->str(2)), std::stoll(at->str(3)),
                     1e-6 * std::stod(at->str(4)), 1024 * std::stod(at->str(5))});
  }
  if (cases.empty()) throw std::runtime_error("ggml timed nothing:\n" + out);
  return cases;
}

/// One for each kernel.
std::vector<core::Result> kernels_in(core::Job job) {
  std::erase_if(job.results,
                [](const core::Result& one) { return one.metric != "time" || is_total(one); });
  return job.results;
}

bool is_verified_to_one_percent(const core::Result& one) {
  return one.verified && one.value && one.interval &&
         one.interval->high - one.interval->low <= 0.02 * *one.value;
}

/// The case of the captured run that dispatched the kernel: once to warm up, and once for each run.
std::optional<std::size_t> origin_of(const core::Result& kernel,
                                     const std::vector<PerfCase>& captured) {
  double bytes = 0;
  for (const core::BufferUse& use : kernel.buffers) bytes += static_cast<double>(use.bytes);
  std::optional<std::size_t> origin;
  const auto distance = [&](std::size_t i) { return std::abs(captured[i].bytes - bytes); };
  for (std::size_t i = 0; i < captured.size(); ++i) {
    const PerfCase& one = captured[i];
    if (kernel.calls != one.runs + 1 || !kernel.benchmark.starts_with(one.operation)) continue;
    if (!origin || distance(i) < distance(*origin)) origin = i;
  }
  return origin;
}

/// Notes each time beside ggml's, so that the differences can be explained.
void add_agreement(Figures& figures, const std::vector<core::Result>& kernels,
                   const std::vector<PerfCase>& captured, const std::vector<PerfCase>& plain) {
  std::vector<std::vector<const core::Result*>> by_case(captured.size());
  for (const core::Result& kernel : kernels) {
    if (const auto origin = origin_of(kernel, captured)) by_case[*origin].push_back(&kernel);
  }
  double single = 0;
  double agreeing = 0;
  for (std::size_t i = 0; i < by_case.size(); ++i) {
    if (by_case[i].size() != 1) continue;
    const double ours = by_case[i][0]->value.value_or(NAN);
    const double theirs = plain.at(i).seconds;
    cli::note(std::format("{:.2f} µs for {}, and {:.2f} µs for {}", 1e6 * ours,
                          by_case[i][0]->benchmark, 1e6 * theirs, plain[i].label));
    ++single;
    if (std::abs(ours / theirs - 1) <= 0.05) ++agreeing;
  }
  figures.push_back({"ggml's cases that are one dispatch", single, ""});
  figures.push_back({"  within 5% of its time", agreeing, ""});
}

void add_layer_cost(Figures& figures, const std::vector<PerfCase>& captured,
                    const std::vector<PerfCase>& plain) {
  double sum = 0;
  double worst = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const double slowdown = std::log(captured.at(i).seconds / plain[i].seconds);
    sum += slowdown;
    worst = std::max(worst, slowdown);
  }
  const double mean = sum / static_cast<double>(plain.size());
  figures.push_back({"the layer's cost: geometric mean", 100 * std::expm1(mean), "%", at_most(5)});
  figures.push_back({"  the worst case", 100 * std::expm1(worst), "%"});
}

Figures measure_speed() {
  const Workbench bench;
  if (!bench.has_ggml()) return {};
  const Arguments perf{"perf", "-o", "SOFT_MAX,ADD,RMS_NORM,SUM_ROWS,ARGMAX"};
  // This comes first, so that both ggml and the replays are timed with warm shader caches.
  const std::vector<PerfCase> captured = perf_cases(bench.capture("first", perf).out);
  std::vector<PerfCase> plain;
  const double peer = seconds_of([&] { plain = perf_cases(bench.ggml(perf).out); });
  Figures figures{{std::format("ggml's own benchmark of {} cases", plain.size()), peer, "s"}};
  add_layer_cost(figures, captured, plain);

  std::vector<core::Result> kernels;
  for (int i = 0; i < 3; ++i) {
    const auto [job, seconds] = bench.vkdyno({"run", "first"});
    kernels = kernels_in(job);
    const auto good = std::ranges::count_if(kernels, is_verified_to_one_percent);
    figures.push_back({"run of the capture", seconds, "s", at_most(peer / 10)});
    figures.push_back({"  kernels verified, at ±1%", static_cast<double>(good), "",
                       at_least(static_cast<double>(kernels.size()))});
  }
  add_agreement(figures, kernels, captured, plain);

  bench.capture("second", perf);
  const auto [job, seconds] = bench.vkdyno({"ab", "first", "second"});
  const std::vector<core::ComparisonRow>& rows = job.comparison.value().rows;
  const auto same = std::ranges::count(rows, core::Verdict::same, &core::ComparisonRow::verdict);
  figures.push_back({"ab of two captures", seconds, "s", at_most(peer / 5)});
  figures.push_back({"  rows that are `same`", static_cast<double>(same), "",
                     at_least(static_cast<double>(rows.size()))});
  return figures;
}

/// As `-o` takes them.
std::vector<std::string> supported_tests(const std::string& csv) {
  enum Column { operation = 1, parameters = 2, supported = 4 };
  std::vector<std::string> tests;
  core::CsvReader rows(csv, ',');
  for (std::vector<std::string> cells; rows.next(cells);) {
    if (cells.size() <= supported || cells[supported] != "1") continue;
    tests.push_back(std::format("{}({})", cells[operation], cells[parameters]));
  }
  return tests;
}

Figures measure_replays() {
  const Workbench bench;
  if (!bench.has_ggml()) return {};
  const std::vector<std::string> tests = supported_tests(
      bench.ggml({"support", "--output", "csv", "-o", "MUL_MAT,FLASH_ATTN_EXT,IM2COL,ROPE"}).out);
  const std::size_t step = std::max<std::size_t>(tests.size() / 80, 1);
  std::vector<std::string> sample;
  for (std::size_t i = 0; i < tests.size(); i += step) sample.push_back(tests[i]);

  const std::string said = bench.capture("sample", {"test", "-o", core::join(sample, ",")}).err;
  std::smatch counts;
  if (!std::regex_search(said, counts, std::regex(R"(recorded \d+ of (\d+) distinct)"))) {
    throw std::runtime_error(said);
  }
  const double distinct = std::stod(counts.str(1));
  const std::vector<core::Result> kernels =
      kernels_in(bench.vkdyno({"run", "sample", "--rounds", "1"}).job);
  const auto verified = std::ranges::count(kernels, true, &core::Result::verified);
  return {{"supported tests", static_cast<double>(tests.size()), ""},
          {"  captured, at even steps", static_cast<double>(sample.size()), ""},
          {"distinct dispatches", distinct, ""},
          {"  verified in a replay", 100 * static_cast<double>(verified) / distinct, "%",
           at_least(99)}};
}

const Benchmark speed{"ggml", "A capture of ggml's test-backend-ops, beside its own benchmark.",
                      measure_speed};
const Benchmark replays{"ggml-replays", "How many of ggml's dispatches replay verified.",
                        measure_replays};

}  // namespace
}  // namespace vkdyno::bench
