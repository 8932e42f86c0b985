// One case of a job, from its plan through its rounds to its results.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "engine/measure/clock_guard.hpp"
#include "engine/measure/plan.hpp"
#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

class Measurement {
 public:
  /// The task and the job must outlive it.
  Measurement(const Task& task, const core::JobSpec& spec,
              std::optional<std::int64_t> earlier_size);

  /// Makes the plan and compiles its shaders. It may end the measurement.
  void prepare(const DeviceInfo& info, const Compile& compile);

  /// Adds a round, or in check mode does the one run. False when that failed, which ends the
  /// measurement and leaves the sampler's device unfit for more.
  bool run_round(Sampler& sampler, ClockGuard& guard, std::mt19937_64& random);

  bool takes_samples() const { return !plan_.probe; }

  /// Those of a built-in that still takes samples. Nobody else's are built before their turn.
  std::span<const Program> trusted_programs() const {
    if (finished_ || task_.definition == 0 || !takes_samples()) return {};
    return plan_.workload.programs;
  }

  /// run_round() in steps, so that two cases that take samples can share a round. Each fails as
  /// that does.
  std::optional<Subject> begin_round(Sampler& sampler, ClockGuard& guard, std::mt19937_64& random);
  std::optional<ClockGuard::Guarded> sample(Sampler& sampler, ClockGuard& guard, Subject& subject);
  bool end_round(Sampler& sampler, const Subject& subject, const ClockGuard::Guarded& round,
                 double ns, std::mt19937_64& random);

  /// For a caller that takes the samples itself, and ends it with the error if that fails.
  Variant variant(Subject& subject) const { return {&subject, size_, expected_ns_}; }
  std::size_t samples_per_round() const { return samples_per_round_; }
  void fail(std::string_view step, const std::exception& error);

  /// Gives two calibrated cases one size, the larger, where that is safe: size moves the value.
  static void share_size(Measurement& one, Measurement& other);

  /// By metric, but for those that are read from the output.
  std::map<std::string_view, std::span<const double>> timed_rounds() const;

  /// Ends it short of its precision, if it has the least number of rounds.
  void out_of_budget();

  bool finished() const { return finished_; }
  std::string label() const { return core::case_label(task_.benchmark, task_.params); }

  /// One for each metric.
  std::vector<core::Result> results() const;

 private:
  bool attempt(core::FunctionRef<void()> action);
  void rehearse(Gpu& gpu);
  void calibrate(Sampler& sampler, ClockGuard& guard, Subject& subject, std::mt19937_64& random);
  Reading inspect(Sampler& sampler, const Subject& subject, std::mt19937_64& random);
  void record(const ClockGuard::Guarded& round, double ns, Reading reading);
  void add_round(const Reading& reading);
  std::size_t round_count() const { return rounds_.empty() ? 0 : rounds_.front().size(); }
  bool has_rounds_enough() const;
  void add_estimate(core::Result& result, const std::vector<double>& rounds) const;

  const Task& task_;
  const core::JobSpec& spec_;
  std::optional<std::int64_t> earlier_size_;
  Plan plan_;
  std::vector<Metric> metrics_;  ///< Those of the task that the plan can report.
  std::string step_;             ///< What it is doing, for the message of a failure.
  bool finished_ = false;

  std::uint32_t size_ = 0;
  double expected_ns_ = 0;
  std::size_t samples_per_round_ = 0;

  core::Result common_;                      ///< What the results of all metrics share.
  std::vector<std::vector<double>> rounds_;  ///< By metric.
  std::vector<double> references_ns_;
  std::vector<double> throttlings_;
};

}  // namespace vkdyno::engine
