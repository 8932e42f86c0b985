#include "engine/measure/case_record.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "core/base/error.hpp"
#include "stats/estimate/estimate.hpp"
#include "stats/estimate/stopping.hpp"

namespace vkdyno::engine {
namespace {

/// The interval is never narrower than what the timer resolved.
stats::Estimate estimate_of(std::span<const double> rounds, bool adaptive, double resolution) {
  stats::Estimate found =
      adaptive ? stats::StoppingRule::estimate(rounds) : stats::estimate(rounds);
  if (found.interval) {
    const double least = resolution * std::abs(found.value);
    found.interval = {std::min(found.interval->low, found.value - least),
                      std::max(found.interval->high, found.value + least)};
  }
  return found;
}

/// The work over the mean time, which is not the mean of the rounds' rates.
stats::Estimate estimate_of_rate(std::vector<double> rounds, bool adaptive, double resolution) {
  for (double& round : rounds) round = 1 / round;
  const auto [time, interval] = estimate_of(rounds, adaptive, resolution);
  if (!interval) return {1 / time};
  // An interval of times that reaches zero has no inverse, so its upper end is mirrored.
  const double shortest = interval->low > 0 ? interval->low : time * time / interval->high;
  return {1 / time, core::Interval{1 / interval->high, 1 / shortest}};
}

}  // namespace

std::string bad_input_reason(const std::exception& error) {
  return std::format("bad input: {}", error.what());
}

CaseRecord::CaseRecord(const Task& task) : metrics_(task.metrics), rounds_(metrics_.size()) {
  common.benchmark = task.benchmark;
  common.params = task.params;
  common.definition = task.definition;
}

void CaseRecord::take_remarks(Remarks& remarks) {
  std::ranges::move(std::exchange(remarks.warnings, {}), std::back_inserter(common.warnings));
  std::ranges::move(std::exchange(remarks.added_metrics, {}), std::back_inserter(metrics_));
  for (const std::string& name : std::exchange(remarks.withdrawn_metrics, {})) {
    std::erase_if(metrics_, [&](const Metric& metric) { return metric.name == name; });
  }
  rounds_.resize(metrics_.size());
  if (!remarks.buffers.empty()) common.buffers = std::exchange(remarks.buffers, {});
  common.calls = remarks.calls;
  common.shader_table += std::exchange(remarks.shader_table, {});
  common.disassembly += std::exchange(remarks.disassembly, {});
  common.definition += std::exchange(remarks.revision, 0);
}

void CaseRecord::add_round(const RoundData& round) {
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    const double value = metrics_[i].value(round);
    if (!std::isfinite(value)) {
      throw core::Error(core::ErrorKind::failed, metrics_[i].name + " is not a finite number");
    }
    rounds_[i].push_back(value);
  }
  ++round_count_;
}

void CaseRecord::forget_rounds() {
  for (std::vector<double>& rounds : rounds_) rounds.clear();
  round_count_ = 0;
  references_ns_.clear();
  throttlings_.clear();
  common.samples_ns.clear();
}

void CaseRecord::add_clock(double reference_ns, std::optional<double> throttling) {
  references_ns_.push_back(reference_ns);
  if (throttling) throttlings_.push_back(*throttling);
}

void CaseRecord::fail(std::string_view step, const std::exception& error) {
  const auto* known = dynamic_cast<const core::Error*>(&error);
  const core::ErrorKind kind = known != nullptr ? known->kind() : core::ErrorKind::failed;
  common.status = core::Status::failed;
  if (kind == core::ErrorKind::unsupported) {
    common.status = core::Status::unsupported;
    common.reason = error.what();
  } else if (kind == core::ErrorKind::invalid) {
    common.bad_input = true;
    common.reason = bad_input_reason(error);
  } else {
    common.reason = std::format("while {}: {}", step, error.what());
  }
  common.verified = false;
  common.samples_ns.clear();
  finished_ = true;
}

std::map<std::string_view, std::span<const double>> CaseRecord::deciding_rounds() const {
  const bool has_time = std::ranges::any_of(
      metrics_, [](const Metric& metric) { return !metric.observed && !metric.is_rate; });
  std::map<std::string_view, std::span<const double>> rounds;
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (metrics_[i].observed || (metrics_[i].is_rate && has_time)) continue;
    rounds[metrics_[i].name] = rounds_[i];
  }
  return rounds;
}

std::vector<core::Result> CaseRecord::results(bool adaptive) const {
  std::vector<core::Result> results;
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    core::Result& result = results.emplace_back(common);
    if (i > 0) result.shader_table = result.disassembly = {};
    result.metric = metrics_[i].name;
    result.unit = metrics_[i].unit;
    result.better = metrics_[i].better;
    // A driver whose answer varies from round to round gets an interval like any other.
    result.exact = metrics_[i].exact && std::set(rounds_[i].begin(), rounds_[i].end()).size() <= 1;
    if (metrics_[i].observed) result.resolution = 0;
    if (result.status == core::Status::ok && !rounds_[i].empty()) {
      add_estimate(result, i, adaptive);
    } else {
      result.size = 0;
    }
  }
  return results;
}

void CaseRecord::add_estimate(core::Result& result, std::size_t metric, bool adaptive) const {
  const std::vector<double>& rounds = rounds_[metric];
  const auto [value, interval] = metrics_[metric].is_rate
                                     ? estimate_of_rate(rounds, adaptive, result.resolution)
                                     : estimate_of(rounds, adaptive, result.resolution);
  result.value = value;
  result.interval = interval;
  result.rounds = rounds;
  result.adaptive = adaptive;
  if (!references_ns_.empty()) result.clock_reference_ns = stats::median(references_ns_);
  if (!throttlings_.empty()) {
    result.warnings.push_back(std::format(
        "the device throttled in {} of {} rounds: the reference kernel took up to {:.0f}% longer",
        throttlings_.size(), rounds.size(), 100 * std::ranges::max(throttlings_)));
  }
}

}  // namespace vkdyno::engine
