#include "engine/corpus_job.hpp"

#include <algorithm>
#include <deque>
#include <format>
#include <random>
#include <ranges>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/model/corpus.hpp"
#include "core/work/description.hpp"
#include "core/work/files.hpp"
#include "engine/compile_mode/compile_mode.hpp"
#include "engine/compile_mode/fossilize.hpp"
#include "engine/device_lock.hpp"
#include "engine/drivers.hpp"
#include "engine/runner/runner.hpp"
#include "engine/sources/shader/scratch_files.hpp"
#include "stats/estimate/estimate.hpp"

namespace vkdyno::engine {
namespace {

/// The paths of an entry's archives, by their names within its corpus.
std::map<std::string, std::string> archives_of(const core::Work& entry) {
  std::map<std::string, std::string> archives;
  if (!entry.description) return archives;
  if (const std::string& path = entry.description->shader; is_archive_path(path)) {
    archives[std::filesystem::path(path).filename()] = path;
  }
  for (const auto& [name, path] : entry.description->each) {
    if (!is_archive_path(path)) continue;
    archives[name.starts_with(entry.name + '/') ? name.substr(entry.name.size() + 1) : name] = path;
  }
  return archives;
}

std::vector<core::Work> without_archives(std::vector<core::Work> work) {
  std::erase_if(work, [](core::Work& entry) {
    if (archives_of(entry).empty()) return false;
    core::Description rest = *entry.description;
    std::erase_if(rest.each, [](const auto& named) { return is_archive_path(named.second); });
    entry.description = std::make_shared<const core::Description>(std::move(rest));
    return entry.description->each.empty();
  });
  return work;
}

core::Result failure_of(const std::string& corpus, const core::Error& error) {
  core::Result result{{.benchmark = corpus,
                       .metric = std::string(core::shader_count_metric),
                       .better = core::Better::higher}};
  result.status = error.kind() == core::ErrorKind::unsupported ? core::Status::unsupported
                                                               : core::Status::failed;
  result.bad_input = error.kind() == core::ErrorKind::invalid;
  result.reason = error.what();
  return result;
}

/// Starting the replayer costs as much as some ten pipelines, so a second start for each small
/// archive would double its time. So there is one start for every 256 pipelines at most, and the
/// archives take turns.
std::vector<Archive> archives_to_sample(const std::vector<Archive>& archives) {
  std::size_t pipelines = 0;
  for (const Archive& archive : archives) pipelines += archive.index.count();
  auto filled =
      archives | std::views::filter([](const Archive& one) { return one.index.count() > 0; });
  std::vector<Archive> chosen;
  std::ranges::sample(filled, std::back_inserter(chosen),
                      static_cast<std::ptrdiff_t>((pipelines + 255) / 256), std::random_device());
  return chosen;
}

/// One corpus under one driver.
struct Corpus {
  std::string name;
  std::optional<core::Side> side;
  Replayer* replayer = nullptr;
  std::vector<Archive> archives;
  std::vector<core::ShaderTable> rounds;
  std::vector<std::string> unsteady;  ///< The shaders that came out differently a second time.
  std::optional<core::Error> error;
};

class CorpusJob {
 public:
  CorpusJob(const core::JobSpec& spec, std::stop_token stop, const ProgressSink& on_progress)
      : spec_(spec), stop_(std::move(stop)), on_progress_(on_progress) {}

  /// Returns the device, with the driver that loaded.
  core::Device add_side(const Setup& machine, core::Device device, core::Side side) {
    const std::string& driver = spec_.driver_of(side);
    const Setup setup = with_driver(without_driver_caches(machine), driver);
    if (!driver.empty()) device.driver.reset();
    Runner runner(setup, stop_);
    try {
      runner.open(device);
    } catch (const core::Error& error) {
      throw driver_error(driver, error);
    }
    Replayer& replayer = replayers_.emplace_back(setup, runner.info(), stop_, spec_.compile_limit);
    for (const core::Work& entry : spec_.work_of(side)) {
      if (archives_of(entry).empty()) continue;
      Corpus& corpus = corpora_.emplace_back(
          entry.name, spec_.is_paired() ? std::optional(side) : std::nullopt, &replayer);
      attempt(corpus, [&] { find_archives(corpus, entry, runner.info()); });
    }
    return runner.info().device;
  }

  /// A steady compiler needs one round, and a sample of a second to show that it is steady.
  void run() {
    constexpr int rounds_if_unsteady = 5;
    run_round();
    if (spec_.rounds.value_or(1) == 1) {
      for (Corpus& corpus : corpora_)
        replay(corpus, archives_to_sample(corpus.archives), &Replayer::replay_sample);
    }
    const auto is_steady = [](const Corpus& corpus) { return corpus.unsteady.empty(); };
    const int rounds =
        spec_.rounds.value_or(std::ranges::all_of(corpora_, is_steady) ? 1 : rounds_if_unsteady);
    while (progress_.round < rounds) run_round();
  }

  void add_results(std::vector<core::Result>& results) const {
    for (const Corpus& corpus : corpora_) {
      for (core::Result& result : corpus.error ? std::vector{failure_of(corpus.name, *corpus.error)}
                                               : results_of(corpus)) {
        result.side = corpus.side;
        results.push_back(std::move(result));
      }
    }
  }

 private:
  static void attempt(Corpus& corpus, core::FunctionRef<void()> step) {
    try {
      if (!corpus.error) step();
    } catch (const core::Error& error) {
      corpus.error = error;
    }
  }

  void find_archives(Corpus& corpus, const core::Work& entry, const DeviceInfo& info) {
    const bool has_macros = !entry.params.empty() || !entry.description->defines.empty();
    if (has_macros && without_archives({entry}).empty()) {
      throw core::Error(
          core::ErrorKind::invalid,
          "an archive's shaders are compiled already, and take no macros or parameters");
    }
    for (const auto& [name, path] : archives_of(entry)) {
      const core::File& file = core::file_at(entry.files, path).second;
      corpus.archives.push_back(
          {name, files_.on_disk(file).on_disk().path, index_of_archive(file, name)});
    }
    if (std::ranges::all_of(corpus.archives,
                            [](const Archive& one) { return one.index.count() == 0; }))
      throw core::Error(core::ErrorKind::invalid, entry.name + " holds no pipeline");
    if (info.features.contains("pipelineExecutableInfo")) return;
    throw core::Error(
        core::ErrorKind::unsupported,
        "the driver gives no statistics: it lacks VK_KHR_pipeline_executable_properties");
  }

  void run_round() {
    ++progress_.round;
    progress_.done = progress_.total = 0;
    for (const Corpus& corpus : corpora_)
      progress_.total += static_cast<int>(corpus.archives.size());
    for (Corpus& corpus : corpora_)
      corpus.rounds.push_back(replay(corpus, corpus.archives, &Replayer::replay));
  }

  core::ShaderTable replay(Corpus& corpus, std::span<const Archive> archives,
                           void (Replayer::*how)(const Archive&, core::ShaderTable&)) {
    core::ShaderTable table;
    for (const Archive& archive : archives) {
      progress_.current = archive.name;
      if (on_progress_) on_progress_(progress_);
      attempt(corpus, [&] { (corpus.replayer->*how)(archive, table); });
      progress_.done = std::min(progress_.done + 1, progress_.total);
    }
    table.sort();
    if (!corpus.rounds.empty() && corpus.unsteady.empty())
      corpus.unsteady = core::differing_shaders(table, corpus.rounds.front());
    return table;
  }

  std::vector<core::Result> results_of(const Corpus& corpus) const {
    std::vector<core::Result> results =
        core::corpus_results(corpus.name, corpus.rounds, spec_.better);
    for (core::Result& result : results) {
      if (result.rounds.empty()) continue;
      // With one round, all that is known of an unsteady compiler's totals is that they vary.
      if (corpus.rounds.size() == 1 && !corpus.unsteady.empty() && &result != &results.front())
        result.exact = false;
      const auto [value, interval] = stats::estimate(result.rounds);
      result.value = value;
      result.interval = interval;
    }
    std::vector<std::string>& warnings = results.front().warnings;
    if (!corpus.unsteady.empty()) {
      warnings.push_back("the compiler is unsteady: a second compilation gave other code for " +
                         core::some_of(corpus.unsteady));
    }
    if (spec_.disassemble)
      warnings.emplace_back("for an archive's machine code, use fossilize-disasm");
    std::vector<std::string> truncated;
    for (const Archive& archive : corpus.archives) {
      if (archive.index.truncated) truncated.push_back(archive.name);
    }
    if (!truncated.empty())
      warnings.push_back("cut short, so pipelines may be missing: " + core::some_of(truncated));
    return results;
  }

  const core::JobSpec& spec_;
  std::stop_token stop_;
  const ProgressSink& on_progress_;
  core::Progress progress_;
  ScratchFiles files_;
  std::deque<Replayer> replayers_;
  std::vector<Corpus> corpora_;
};

/// A result for each corpus of a job that is not in compile mode.
std::vector<core::Result> refusals(const core::JobSpec& spec) {
  std::vector<core::Result> results;
  for (const core::Side side : {core::Side::base, core::Side::head}) {
    for (const core::Work& entry : spec.work_of(side)) {
      if (archives_of(entry).empty()) continue;
      results.push_back(failure_of(
          entry.name,
          {core::ErrorKind::invalid,
           "a .foz archive holds no buffers or dispatches, so it needs --compile-only"}));
      if (spec.is_paired()) results.back().side = side;
    }
    if (!spec.is_paired()) break;
  }
  return results;
}

/// Empty where only archives are left on a side.
std::optional<core::JobSpec> other_work(core::JobSpec spec) {
  if (!spec.is_paired()) {
    spec.benchmarks = without_archives(spec.benchmarks);
    return spec.benchmarks.empty() ? std::nullopt : std::optional(spec);
  }
  spec.base->benchmarks = without_archives(spec.work_of(core::Side::base));
  spec.head->benchmarks = without_archives(spec.work_of(core::Side::head));
  spec.benchmarks.clear();
  if (spec.base->benchmarks.empty() != spec.head->benchmarks.empty()) {
    throw core::Error(core::ErrorKind::invalid,
                      "one side has only archives, and the other has other work");
  }
  return spec.base->benchmarks.empty() ? std::nullopt : std::optional(spec);
}

}  // namespace

bool has_archives(const core::JobSpec& spec) {
  const auto is_corpus = [](const core::Work& entry) { return !archives_of(entry).empty(); };
  return std::ranges::any_of(spec.work_of(core::Side::base), is_corpus) ||
         std::ranges::any_of(spec.work_of(core::Side::head), is_corpus);
}

core::Outcome run_corpus_job(const Setup& setup, const core::Device& device,
                             const core::JobSpec& spec, const std::stop_token& stop,
                             const ProgressSink& on_progress) {
  core::Outcome outcome{.device = device, .vkdyno_version = std::string(core::version())};
  try {
    if (spec.mode != core::Mode::compile) {
      outcome.results = refusals(spec);
      return outcome;
    }
    if (const auto rest = other_work(spec))
      outcome = run_job(setup, device, *rest, {}, stop, on_progress);
    const DeviceLock lock(setup, device.key);
    if (!outcome.error.empty() || !lock.wait(stop, on_progress, 0)) return outcome;
    CorpusJob job(spec, stop, on_progress);
    if (spec.is_paired())
      outcome.base_driver = job.add_side(setup, device, core::Side::base).driver;
    outcome.device = job.add_side(setup, device, core::Side::head);
    job.run();
    job.add_results(outcome.results);
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): what is complete is returned
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace vkdyno::engine
