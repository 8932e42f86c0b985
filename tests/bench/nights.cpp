// A lab's nights, at default settings: `submit --wait` at a new commit, and then `compare HEAD`,
// which settles what the stored jobs leave open.
#include <cmath>
#include <stdexcept>

#include "cli/print/output.hpp"
#include "core/os/disk.hpp"
#include "stats/estimate/estimate.hpp"
#include "tests/bench/answers.hpp"
#include "tests/bench/first_gpu.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/history.hpp"
#include "tests/e2e/harness/loop_kernel.hpp"

namespace vkdyno::bench {
namespace {

using core::Verdict;
using test::Arguments;

struct Runs {
  void add(const core::Comparison& comparison, double its_seconds) {
    cli::note(std::format("{} in {:.2f} s", core::name_of(comparison.verdict), its_seconds));
    answers.add(comparison);
    seconds.push_back(its_seconds);
    const auto regressed =
        std::ranges::count(comparison.rows, Verdict::regressed, &core::ComparisonRow::verdict);
    const bool is_loop = std::ranges::any_of(comparison.rows, [](const core::ComparisonRow& row) {
      return row.verdict == Verdict::regressed && row.series.benchmark == "loop.json";
    });
    if (regressed == 1 && is_loop) ++loop_alone;
  }

  test::Answers answers;
  std::vector<double> seconds;
  int loop_alone = 0;  ///< Comparisons in which the loop regressed, and no other row.
};

/// A repository with the manual's two example kernels and a loop, and a daemon that measures it.
class Lab {
 public:
  explicit Lab(std::string device) : device_(std::move(device)) {
    test::Files files{{"loop.comp", test::loop_kernel(turns)},
                      {"loop.json", test::loop_description("loop.comp")}};
    for (const char* name : {"blur.comp", "saxpy.comp", "saxpy.json"}) {
      files[name] = core::read_file(test::source_dir() / "docs/examples" / name, 1U << 20U);
    }
    files["copy.json"] = files["saxpy.json"];
    test::make_history(daemon_, 1, [&](int) { return files; });
  }

  /// A new project's first night, and then so many more. The loop grows by a factor each night.
  void add_nights(Runs& runs, Arguments work, int nights, double growth = 1) {
    daemon_.environment["VKDYNO_PROJECT"] = std::format("p{}", ++projects_);
    work.insert(work.begin(), {"submit", "--wait", "--device", device_});
    for (int night = 0; night <= nights; ++night) {
      const auto count = static_cast<int>(std::lround(turns * std::pow(growth, night)));
      daemon_.write("loop.comp", test::loop_kernel(count));
      daemon_.git({"commit", "--all", "--allow-empty", "--message", "A night"});
      vkdyno(work);
      if (night == 0) continue;
      const auto [comparison, seconds] = timed<core::Comparison>({"compare", "HEAD"});
      runs.add(comparison, seconds);
    }
  }

  Runs nights(Arguments work, double growth = 1) {
    Runs runs;
    add_nights(runs, std::move(work), 20, growth);
    return runs;
  }

  Runs pairs_of_saxpy() const {
    Runs runs;
    while (runs.answers.total < 20) {
      const auto [job, seconds] =
          timed<core::Job>({"ab", "saxpy.json", "copy.json", "--device", device_});
      runs.add(job.comparison.value(), seconds);
    }
    return runs;
  }

  Figures short_kernel(const std::string& work) const {
    std::vector<double> widths;
    std::vector<double> times;
    for (int i = 0; i < 5; ++i) {
      const auto [job, seconds] = timed<core::Job>({"run", work, "--device", device_});
      const core::Result& time = job.results.at(0);
      widths.push_back(100 * (time.interval.value().high / time.value.value() - 1));
      times.push_back(seconds);
    }
    return {
        {"run " + work + ": the widest interval of 5", std::ranges::max(widths), "%", at_most(1)},
        {"  median time", stats::median(times), "s", at_most(2)}};
  }

 private:
  /// They take some microseconds on a large GPU.
  static constexpr int turns = 4000;

  std::string vkdyno(const Arguments& arguments) const {
    const cli::Finished run = daemon_.vkdyno(arguments);
    if (run.status == 2 || run.status == 3) throw std::runtime_error(run.out + run.err);
    return run.out;
  }

  template <class Printed>
  std::pair<Printed, double> timed(Arguments arguments) const {
    arguments.emplace_back("--json");
    std::string out;
    const double seconds = seconds_of([&] { out = vkdyno(arguments); });
    return {core::from_json<Printed>(out, core::ReadMode::trusted), seconds};
  }

  std::string device_;
  test::Daemon daemon_;
  int projects_ = 0;
};

void add_unchanged(Figures& figures, const std::string& name, Runs runs, double most_seconds) {
  add_rate(figures, name + ": same", runs.answers, runs.answers.verdicts[Verdict::same],
           at_least(95));
  figures.push_back({"  regressed", static_cast<double>(runs.answers.verdicts[Verdict::regressed]),
                     "", at_most(0)});
  figures.push_back({"  median time", stats::median(runs.seconds), "s", at_most(most_seconds)});
}

Figures measure_gpu() {
  const auto gpu = first_gpu();
  if (!gpu) return {};
  Lab lab(*gpu);
  Figures figures;
  add_unchanged(figures, "peak", lab.nights({"peak"}), 3);
  add_unchanged(figures, "the examples", lab.nights({"blur.comp", "saxpy.json"}), 3);
  const Runs slower = lab.nights({"blur.comp", "saxpy.json", "loop.json"}, 1.02);
  add_rate(figures, "2% more work in the loop: that row alone", slower.answers, slower.loop_alone,
           at_least(95));
  figures.push_back({"  median time", stats::median(slower.seconds), "s"});
  add_unchanged(figures, "ab of saxpy.json and a copy", lab.pairs_of_saxpy(), 2);
  for (const char* work : {"saxpy.json{n=65536}", "blur.comp"}) {
    std::ranges::copy(lab.short_kernel(work), std::back_inserter(figures));
  }
  return figures;
}

/// Young projects are the hard case, since their series do not yet know the machine's drift.
Figures measure_alarms() {
  Lab lab("llvmpipe");
  Runs runs;
  while (runs.answers.total < 200) lab.add_nights(runs, {"loop.json"}, 20);
  Figures figures;
  add_false_alarms(figures, "unchanged nights: false alarms", runs.answers);
  figures.push_back({"  median time", stats::median(runs.seconds), "s"});
  return figures;
}

const Benchmark gpu{"gpu-nights", "Nightly comparisons and short kernels, on a real GPU.",
                    measure_gpu};
const Benchmark alarms{"settled-alarms",
                       "200 unchanged nights on lavapipe, with settling. It takes 20 minutes.",
                       measure_alarms};

}  // namespace
}  // namespace vkdyno::bench
