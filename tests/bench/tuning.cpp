// How soon `vkdyno tune` answers on a real GPU, and how near its winners are to the true best. The
// true times come from a plain sweep, which shares nothing with the search and the race.
#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "cli/print/output.hpp"
#include "core/model/job.hpp"
#include "core/os/disk.hpp"
#include "stats/estimate/estimate.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/first_gpu.hpp"

namespace vkdyno::bench {
namespace {

using core::Params;
using test::Arguments;

/// A description with one shape, in a folder whose shader caches start empty.
class Tuner {
 public:
  /// `stem` is the path of the description and of its shader, without their extensions.
  Tuner(std::string device, const std::filesystem::path& stem)
      : device_(std::move(device)), description_(stem.filename().string() + ".json") {
    sandbox_.environment["XDG_CACHE_HOME"] = sandbox_.path() / "cache";
    std::filesystem::create_directory(sandbox_.path() / "cache");
    for (const char* extension : {".json", ".comp"}) {
      const auto file = std::filesystem::path(stem).concat(extension);
      std::filesystem::copy(test::source_dir() / file, sandbox_.path());
    }
  }

  struct Tuned {
    core::Tuning tuning;
    double seconds = 0;
  };

  /// `wrapper` is a command that starts vkdyno, such as taskset.
  Tuned tune(Arguments options = {}, const Arguments& wrapper = {}) const {
    options.insert(options.begin(), {"tune", description_, "--budget", "20m"});
    Tuned tuned;
    tuned.seconds = seconds_of([&] { tuned.tuning = job_of(options, wrapper).tuning.at(0); });
    if (!tuned.tuning.winner) throw std::runtime_error(tuned.tuning.reason);
    cli::note(std::format("{} settings in {:.2f} s; the winner is {}", tuned.tuning.tried,
                          tuned.seconds, core::to_json(*tuned.tuning.winner)));
    return tuned;
  }

  /// Each setting's time over that of the fastest among them.
  std::map<Params, double> slowdowns(const std::set<Params>& settings) const {
    auto sweep = core::Json::parse(core::read_file(sandbox_.path() / description_, 1U << 20U));
    const core::Json shape = sweep["params"];
    sweep.erase("tune");
    sweep["params"] = core::Json::array();
    for (const Params& setting : settings) {
      sweep["params"].push_back(shape);
      sweep["params"].back().update(core::Json::parse(core::to_json(setting)));
    }
    sandbox_.write("sweep.json", sweep.dump());

    std::map<Params, double> times;
    double best = INFINITY;
    for (core::Result& result : job_of({"run", "sweep.json", "--rounds", "6"}).results) {
      if (result.metric != "time") continue;
      if (!result.value) throw std::runtime_error(result.reason);
      for (const auto& item : shape.items()) result.params.erase(item.key());
      times[result.params] = *result.value;
      best = std::min(best, *result.value);
    }
    for (auto& entry : times) entry.second /= best;
    return times;
  }

 private:
  core::Job job_of(Arguments arguments, const Arguments& wrapper = {}) const {
    arguments.insert(arguments.begin(), test::build_dir() / "vkdyno");
    arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
    arguments.insert(arguments.end(), {"--device", device_, "--json"});
    const cli::Finished run = cli::run_process(sandbox_.launch_other(std::move(arguments)));
    if (run.status > 1) throw std::runtime_error(run.out + run.err);
    return core::from_json<core::Job>(run.out, core::ReadMode::trusted);
  }

  std::string device_;
  std::string description_;
  test::Sandbox sandbox_;
};

/// The first settings of a ranking that were found right.
std::set<Params> leaders(const core::Tuning& tuning, std::size_t most) {
  std::set<Params> settings;
  for (const core::RankedSetting& setting : tuning.ranking) {
    if (setting.value && settings.size() < most) settings.insert(setting.choice);
  }
  return settings;
}

struct Trial {
  int runs = 0;
  Arguments options;
  double margin = 0;  ///< How far a winner may be behind the true best, in percent.
  int wanted = 0;     ///< So many winners must be within the margin.
};

/// Tunes again and again, and measures the winners beside `find_rivals`' settings, among which is
/// the true best.
void add_trial(Figures& figures, const Tuner& tuner, const Trial& trial,
               core::FunctionRef<std::set<Params>()> find_rivals) {
  std::vector<Params> winners;
  std::vector<double> seconds;
  for (int run = 0; run < trial.runs; ++run) {
    const Tuner::Tuned tuned = tuner.tune(trial.options);
    winners.push_back(tuned.tuning.winner.value());
    seconds.push_back(tuned.seconds);
  }
  std::set<Params> rivals = find_rivals();
  rivals.insert(winners.begin(), winners.end());
  const auto slowdowns = tuner.slowdowns(rivals);
  std::vector<double> losses;
  losses.reserve(winners.size());
  for (const Params& winner : winners) losses.push_back(100 * (slowdowns.at(winner) - 1));
  const auto near = std::ranges::count_if(losses, [&](double one) { return one <= trial.margin; });
  figures.push_back({std::format("winners of {} within {}% of the best", trial.runs, trial.margin),
                     static_cast<double>(near), "", at_least(trial.wanted)});
  figures.push_back({"  the worst is behind by", std::ranges::max(losses), "%"});
  figures.push_back({"  the first run's time", seconds.front(), "s"});
  figures.push_back({"  median time, with the earlier runs' caches", stats::median(seconds), "s"});
}

Figures measure_whole() {
  const auto gpu = first_gpu();
  if (!gpu) return {};
  const std::filesystem::path sgemm = "tests/bench/kernels/sgemm";
  const Tuner tuner(*gpu, sgemm);
  const Tuner::Tuned cold = tuner.tune();
  Figures figures{
      {std::format("{} settings, with cold caches", cold.tuning.tried), cold.seconds, "s"},
      {"  on two cores", Tuner(*gpu, sgemm).tune({}, {"taskset", "-c", "0,1"}).seconds, "s"}};
  add_trial(figures, tuner, {.runs = 20, .margin = 1, .wanted = 19},
            [&] { return leaders(cold.tuning, cold.tuning.ranking.size()); });
  return figures;
}

Figures measure_tenth() {
  const auto gpu = first_gpu();
  if (!gpu) return {};
  const Tuner tuner(*gpu, "docs/examples/convolve");
  const std::int64_t settings = tuner.tune({"--max-settings", "4"}).tuning.settings;
  const Trial trial{.runs = 10,
                    .options = {"--max-settings", std::to_string(settings / 10)},
                    .margin = 3,
                    .wanted = 9};
  Figures figures;
  // The whole search comes last, so that the first tenth has cold caches.
  add_trial(figures, tuner, trial, [&] {
    const auto [tuning, seconds] = tuner.tune();
    figures.push_back({"settings tried by the whole search", static_cast<double>(tuning.tried), "",
                       at_least(static_cast<double>(tuning.settings))});
    figures.push_back({"  its time", seconds, "s"});
    // Screening is right within a few percent, so the true best is among its first fifty.
    return leaders(tuning, 50);
  });
  return figures;
}

const Benchmark whole{"gpu-tune", "Tuning a matrix product of 228 settings, on a real GPU.",
                      measure_whole};
const Benchmark tenth{"gpu-search", "Searching a tenth of a convolution's settings, on a real GPU.",
                      measure_tenth};

}  // namespace
}  // namespace vkdyno::bench
