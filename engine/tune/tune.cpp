#include "engine/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/base/error.hpp"
#include "core/work/description_cases.hpp"
#include "engine/compile_mode/pipelines.hpp"
#include "engine/measure/precompiling.hpp"
#include "engine/measure/sizing.hpp"
#include "engine/tune/ranking.hpp"
#include "stats/estimate/stopping.hpp"

namespace vkdyno::engine {
namespace {

using Clock = std::chrono::steady_clock;

constexpr core::Seconds default_budget{120};
/// After this long, a race that is still undecided goes to its final.
constexpr core::Seconds race_budget{3};

/// The shapes of one kernel.
using Shapes = std::vector<Screening*>;

/// The few best settings of each shape.
std::vector<core::Params> favourites(const Shapes& shapes) {
  constexpr std::size_t from_each = 6;
  std::vector<core::Params> choices;
  for (Screening* shape : shapes) {
    for (const Candidate* leader : shape->leaders() | std::views::take(from_each)) {
      if (shape->space().is_whole(leader->choice)) choices.push_back(leader->choice);
    }
  }
  return choices;
}

/// The setting that is right for every shape, with the least geometric mean of times.
std::optional<core::Params> best_overall(const Shapes& shapes) {
  if (shapes.size() < 2) return std::nullopt;
  std::optional<core::Params> best;
  double least = INFINITY;
  for (const auto& [choice, candidate] : shapes.front()->candidates()) {
    double sum = 0;
    for (Screening* shape : shapes) {
      const Candidate* right = shape->find_right(choice);
      sum += right != nullptr ? std::log(*right->seconds) : INFINITY;
    }
    if (shapes.front()->space().is_whole(choice) && sum < least) {
      least = sum;
      best = choice;
    }
  }
  return best;
}

Heat heat_of(Screening& shape, const std::optional<core::Params>& overall, bool is_cpu) {
  constexpr std::size_t most_contenders = 16;
  // A few samples put a setting this close to its true time.
  const double margin = is_cpu ? 1.5 : 1.06;
  Heat heat;
  if (!shape.has_right_setting()) return heat;
  const std::vector<Candidate*> leaders = shape.leaders();
  for (Candidate* leader : leaders | std::views::take(most_contenders)) {
    if (*leader->seconds > margin * *leaders[0]->seconds) break;
    if (Measurement* one = shape.measurement_of(*leader)) heat.contenders.push_back(one);
  }
  for (const auto& choice : {shape.present(), overall}) {
    Candidate* right = choice ? shape.find_right(*choice) : nullptr;
    if (Measurement* one = right != nullptr ? shape.measurement_of(*right) : nullptr) {
      heat.yardsticks.push_back(one);
      if (choice == shape.present()) heat.present = one;
    }
  }
  Group calibrated = heat.contenders;
  std::erase_if(calibrated, [](const Measurement* one) { return !one->calibration; });
  share_shape(calibrated);
  return heat;
}

core::Result bad_input_in(const core::Case& shape, std::string reason) {
  core::Result result{{shape.benchmark, shape.params, "time", "s"}, {.bad_input = true}};
  result.status = core::Status::failed;
  result.reason = std::move(reason);
  return result;
}

/// A setting may be refused for its own values. When all are, the mistake is in the description.
std::optional<core::Result> refusal_of(const Screening& shape) {
  const Candidate* first = nullptr;
  for (const auto& [choice, candidate] : shape.candidates()) {
    if (!shape.space().is_whole(choice)) continue;
    if (!candidate.original().bad_input) return std::nullopt;
    if (first == nullptr) first = &candidate.original();
  }
  if (first == nullptr) return std::nullopt;
  return bad_input_in(shape.space().shape(), first->reason);
}

class TuningJob {
 public:
  TuningJob(const Backend& backend, const core::JobSpec& spec, const ProgressSink& on_progress)
      : spec_(spec), session_(backend), loop_(spec, on_progress) {}

  void run() {
    try {
      list_shapes();
      search();
    } catch (const core::Error& error) {
      // Formulas such as those of `where` are worked out here, outside any measurement.
      if (error.kind() != core::ErrorKind::invalid || current_.benchmark.empty()) throw;
      mistake_ = bad_input_in(current_, bad_input_reason(error));
      return;
    }
    for (const Shapes& shapes : kernels_) {
      const auto overall = best_overall(shapes);
      for (Screening* shape : shapes) {
        heats_.push_back(heat_of(*shape, overall, session_.gpu().info().is_cpu()));
        overall_.push_back(overall);
      }
    }
    read_statistics();
    precompile_race();
    RacePolicy policy(heats_, spec_.rounds.value_or(stats::StoppingRule::min_rounds));
    loop_.progress() = {.total = static_cast<int>(heats_.size())};
    loop_.run(policy, race_budget);
    raced_ = true;
    revise_overall();
  }

  core::Outcome outcome() {
    core::Outcome outcome{.device = session_.device()};
    if (mistake_) {
      outcome.results.push_back(*mistake_);
      return outcome;
    }
    const std::size_t most_ranked = std::max<std::size_t>(
        core::max_ranked_settings / std::max<std::size_t>(shapes_.size(), 1), 1);
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      const Heat* heat = finished_heat(i);
      outcome.tuning.push_back(
          tuning_of(shapes_[i], heat, raced_ ? overall_[i] : std::nullopt, most_ranked));
      if (const auto refusal = refusal_of(shapes_[i])) outcome.results.push_back(*refusal);
      if (heat == nullptr) continue;
      std::ranges::move(heat->winner->record.results(false), std::back_inserter(outcome.results));
    }
    return outcome;
  }

 private:
  void list_shapes() {
    for (const core::Work& work : spec_.benchmarks) {
      std::string benchmark;
      for (core::Case& shape : core::description_cases(work)) {
        if (std::exchange(benchmark, shape.benchmark) != shape.benchmark) kernels_.emplace_back();
        current_ = shape;
        Screening& screening = shapes_.emplace_back(
            SettingSpace(work, std::move(shape), tasks_, session_.gpu().info()), spec_, session_,
            loop_);
        kernels_.back().push_back(&screening);
        loop_.progress().total = static_cast<int>(
            std::min<std::int64_t>(loop_.progress().total + screening.quota(), 1'000'000));
      }
    }
  }

  /// Each shape that has settings to try gets an equal share of the time that is left, and starts
  /// from the others' favourites.
  void search_until(Clock::time_point end) {
    const auto has_more = [](const Screening& shape) { return shape.tried() < shape.quota(); };
    auto left = std::ranges::count_if(shapes_, has_more);
    for (const Shapes& shapes : kernels_) {
      for (Screening* shape : shapes) {
        if (!has_more(*shape)) continue;
        current_ = shape->space().shape();
        shape->search(favourites(shapes), Clock::now() + (end - Clock::now()) / left--);
        shape->unload();
      }
    }
  }

  void search() {
    const auto end = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                        spec_.budget.value_or(default_budget));
    search_until(end);
    // The first shape often compiles for all, and so the others leave it some of their time.
    if (Clock::now() < end) search_until(end);
    for (const Shapes& shapes : kernels_) {
      // The best single setting can only be one that every shape has tried.
      const std::vector<core::Params> choices = favourites(shapes);
      for (Screening* shape : shapes) {
        current_ = shape->space().shape();
        shape->try_all(choices);
        shape->unload();
      }
    }
  }

  const Heat* finished_heat(std::size_t shape) const {
    return raced_ && heats_[shape].winner != nullptr ? &heats_[shape] : nullptr;
  }

  void revise_overall() {
    std::size_t first = 0;
    for (const Shapes& shapes : kernels_) {
      std::vector<RacedShape> raced;
      for (Screening* shape : shapes) raced.push_back({shape, finished_heat(first + raced.size())});
      const auto overall = std::span(overall_).subspan(first, shapes.size());
      if (overall[0]) std::ranges::fill(overall, best_after_race(raced, *overall[0]));
      first += shapes.size();
    }
  }

  /// The race's runners are then handed these pipelines, and not those of every setting tried.
  void precompile_race() {
    Group cases;
    for (const Heat& heat : heats_) {
      std::ranges::copy(heat.contenders, std::back_inserter(cases));
      std::ranges::copy(heat.yardsticks, std::back_inserter(cases));
    }
    Precompiling(cases).await_all();
  }

  void read_statistics() {
    constexpr std::size_t for_each_shape = 5;
    if (!session_.gpu().info().features.contains("pipelineExecutableInfo")) return;
    for (Screening& shape : shapes_) {
      for (Candidate* leader : shape.leaders() | std::views::take(for_each_shape)) {
        const Measurement* one = shape.measurement_of(*leader);
        if (one == nullptr) continue;
        try {
          leader->statistics = pipeline_statistics(
              session_.gpu(), one->timed_plan().workload.programs, session_.backend().compile);
        } catch (const core::Error&) {
          // The ranking can do without them.
          session_.release();
        }
      }
    }
  }

  const core::JobSpec& spec_;
  const ShaderTasks tasks_{core::Mode::tune};
  DeviceSession session_;
  RoundLoop loop_;
  std::deque<Screening> shapes_;
  std::vector<Shapes> kernels_;
  std::vector<Heat> heats_;                           ///< By shape.
  std::vector<std::optional<core::Params>> overall_;  ///< By shape.
  bool raced_ = false;
  core::Case current_;  ///< The shape that is being listed or searched.
  std::optional<core::Result> mistake_;
};

}  // namespace

core::Outcome run_tuning(const Backend& backend, const core::JobSpec& spec,
                         const ProgressSink& on_progress) {
  TuningJob job(backend, spec, on_progress);
  return outcome_of([&] { job.run(); }, [&] { return job.outcome(); });
}

}  // namespace vkdyno::engine
