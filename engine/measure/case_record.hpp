// What is known of one case so far: its rounds by metric, or why it has none.
#pragma once

#include <exception>
#include <span>
#include <string>
#include <vector>

#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// The reason of a result that failed for a mistake in its description.
std::string bad_input_reason(const std::exception& error);

class CaseRecord {
 public:
  explicit CaseRecord(const Task& task);

  /// Takes in what a plan has to say, and leaves `remarks` empty. Metrics may change only before
  /// the first round.
  void take_remarks(Remarks& remarks);
  /// Throws `failed` for a value that is not finite.
  void add_round(const RoundData& round);
  /// Counts a round of check mode, which has no values.
  void add_check() { ++round_count_; }
  /// Starts the rounds anew, and keeps all else.
  void forget_rounds();
  /// Notes the clock guard's findings beside the last round.
  void add_clock(double reference_ns, std::optional<double> throttling);

  /// Ends the case with no value. `step` says what it was doing: "sampling".
  void fail(std::string_view step, const std::exception& error);
  void finish() { finished_ = true; }
  bool finished() const { return finished_; }

  std::size_t round_count() const { return round_count_; }
  const std::vector<Metric>& metrics() const { return metrics_; }
  /// The rounds that decide when to stop, by metric. Metrics that are read from the output are left
  /// out, and so are rates where the time that they follow from is there.
  std::map<std::string_view, std::span<const double>> deciding_rounds() const;

  /// One for each metric. `adaptive` says that the rounds decided when to stop.
  std::vector<core::Result> results(bool adaptive) const;

  core::Result common;  ///< What the results of all metrics share.

 private:
  void add_estimate(core::Result& result, std::size_t metric, bool adaptive) const;

  std::vector<Metric> metrics_;
  std::vector<std::vector<double>> rounds_;  ///< By metric.
  std::size_t round_count_ = 0;
  std::vector<double> references_ns_;
  std::vector<double> throttlings_;
  bool finished_ = false;
};

}  // namespace vkdyno::engine
