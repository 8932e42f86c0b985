#include "engine/measure/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "core/bad_input.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "engine/measure/scrutiny.hpp"
#include "engine/measure/sizing.hpp"
#include "engine/process/wire.hpp"
#include "stats/estimate.hpp"
#include "stats/stopping.hpp"

namespace vkdyno::engine {
namespace {

std::string hash_of_code(const Workload& workload) {
  std::string code;
  for (const Program& program : workload.programs) {
    wire::put(code, program.code);
    wire::put(code, program.entry);
    wire::put(code, program.specialization);
  }
  return core::sha256(code).substr(0, 16);
}

}  // namespace

Measurement::Measurement(const Task& task, const core::JobSpec& spec,
                         std::optional<std::int64_t> earlier_size)
    : task_(task),
      spec_(spec),
      earlier_size_(earlier_size),
      metrics_(task.metrics),
      rounds_(metrics_.size()) {
  common_.benchmark = task.benchmark;
  common_.params = task.params;
  common_.definition = task.definition;
}

void Measurement::prepare(const DeviceInfo& info, const Compile& compile) {
  attempt([&] {
    step_ = "preparing its shaders";
    plan_ = task_.plan(info, compile);
    if (task_.own) scrutinize_code(info, plan_);
    common_.shader_hash = hash_of_code(plan_.workload);
    std::erase_if(metrics_, [&](const Metric& metric) {
      return metric.observed && !plan_.observers.contains(metric.name);
    });
    rounds_.resize(metrics_.size());
  });
}

bool Measurement::run_round(Sampler& sampler, ClockGuard& guard, std::mt19937_64& random) {
  if (!takes_samples()) {
    return attempt([&] {
      if (plan_.rehearse) rehearse(sampler.gpu());
      step_ = "compiling";
      add_round(plan_.probe(sampler.gpu()));
      finished_ = has_rounds_enough();
    });
  }
  std::optional<Subject> subject = begin_round(sampler, guard, random);
  const auto round = subject ? sample(sampler, guard, *subject) : std::nullopt;
  if (!round) return false;
  const std::vector<double>& times = round->samples.ns;
  const double ns = plan_.takes_fastest ? std::ranges::min(times) : stats::median(times);
  return end_round(sampler, *subject, *round, ns, random);
}

std::optional<Subject> Measurement::begin_round(Sampler& sampler, ClockGuard& guard,
                                                std::mt19937_64& random) {
  Subject subject;
  const bool ready = attempt([&] {
    if (plan_.rehearse) rehearse(sampler.gpu());
    step_ = "creating its pipelines and buffers";
    subject = sampler.load(plan_);
    if (spec_.mode != core::Mode::check && size_ == 0) calibrate(sampler, guard, subject, random);
  });
  return ready ? std::optional(subject) : std::nullopt;
}

std::optional<ClockGuard::Guarded> Measurement::sample(Sampler& sampler, ClockGuard& guard,
                                                       Subject& subject) {
  std::optional<ClockGuard::Guarded> round;
  attempt([&] {
    step_ = "sampling";
    if (spec_.mode == core::Mode::check) {
      const Variant once{&subject, plan_.sizes ? 2 * plan_.sizes->min : 1};
      round = {sampler.sample({&once, 1})};
      return;
    }
    round = guard.run(sampler, [&] { return sampler.round(variant(subject), samples_per_round_); });
  });
  return round;
}

bool Measurement::end_round(Sampler& sampler, const Subject& subject,
                            const ClockGuard::Guarded& round, double ns, std::mt19937_64& random) {
  const bool checking = spec_.mode == core::Mode::check;
  return attempt([&] {
    Reading reading = inspect(sampler, subject, random);
    if (!checking) record(round, ns, std::move(reading));
    step_ = "freeing its pipelines and buffers";
    sampler.unload(subject);
    finished_ = checking || has_rounds_enough();
  });
}

void Measurement::share_size(Measurement& one, Measurement& other) {
  constexpr std::uint32_t most_growth = 16;
  constexpr double longest_ns = 200e6;
  Measurement& small = one.size_ < other.size_ ? one : other;
  const std::uint32_t size = std::max(one.size_, other.size_);
  const double grown_ns = small.expected_ns_ * size / small.size_;
  if (one.task_.benchmark != other.task_.benchmark || !small.plan_.sizes ||
      size > small.plan_.sizes->max || size / small.size_ > most_growth || grown_ns > longest_ns) {
    return;
  }
  small.size_ = size;
  small.expected_ns_ = grown_ns;
}

std::map<std::string_view, std::span<const double>> Measurement::timed_rounds() const {
  std::map<std::string_view, std::span<const double>> rounds;
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (!metrics_[i].observed) rounds[metrics_[i].name] = rounds_[i];
  }
  return rounds;
}

void Measurement::out_of_budget() {
  if (!spec_.rounds && round_count() >= stats::StoppingRule::min_rounds) finished_ = true;
}

bool Measurement::attempt(core::FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    fail(step_, error);
    return false;
  }
}

void Measurement::rehearse(Gpu& gpu) {
  step_ = "trying it out";
  std::exchange(plan_.rehearse, {})(gpu, plan_);
  std::ranges::copy(plan_.found_metrics, std::back_inserter(metrics_));
  rounds_.resize(metrics_.size());
}

void Measurement::fail(std::string_view step, const std::exception& error) {
  const auto* known = dynamic_cast<const core::Error*>(&error);
  const bool unsupported = known != nullptr && known->kind() == core::ErrorKind::unsupported;
  common_.status = unsupported ? core::Status::unsupported : core::Status::failed;
  common_.reason = unsupported ? error.what() : std::format("while {}: {}", step, error.what());
  if (known != nullptr && known->kind() == core::ErrorKind::invalid) {
    common_.reason = std::string(core::bad_input_prefix) + error.what();
  }
  finished_ = true;
}

void Measurement::calibrate(Sampler& sampler, ClockGuard& guard, Subject& subject,
                            std::mt19937_64& random) {
  step_ = "calibrating";
  const auto [variant, in_doubt] = choose_size(sampler, guard, subject, earlier_size_, random);
  size_ = variant.size;
  expected_ns_ = variant.expected_ns;
  const double affordable = 8 * target_ns(sampler) / std::max(expected_ns_, 1.0);
  samples_per_round_ = static_cast<std::size_t>(std::clamp(affordable, 3.0, 31.0)) | 1U;
  if (plan_.samples && !sampler.gpu().info().is_cpu()) samples_per_round_ = *plan_.samples;
  if (task_.own) scrutinize_time(expected_ns_, sampler.empty_ns(), plan_);
  if (in_doubt) {
    common_.warnings.emplace_back("the device was too noisy to confirm that time follows the work");
  }
}

/// Verifies the output, and returns what is read from it.
Reading Measurement::inspect(Sampler& sampler, const Subject& subject, std::mt19937_64& random) {
  step_ = "verifying";
  Output output(sampler.gpu(), subject.slot, random, spec_.mode == core::Mode::check);
  if (plan_.verify) plan_.verify(subject.last, output);
  if (round_count() == 0) scrutinize_floats(output, plan_);
  Reading reading{.work = plan_.work_per_size * subject.last.size};
  for (const auto& [name, observe] : plan_.observers) {
    reading.observed[name] = observe(reading, output);
  }
  return reading;
}

void Measurement::record(const ClockGuard::Guarded& round, double ns, Reading reading) {
  step_ = "sampling";
  reading.seconds = ns * 1e-9;
  if (reading.seconds <= 0) {
    throw core::Error(core::ErrorKind::failed, "the device's timer saw no time pass");
  }
  add_round(reading);
  common_.samples_ns.push_back(round.samples.ns);
  if (const auto& clock = round.samples.clock) {
    references_ns_.push_back((clock->before_ns + clock->after_ns) / 2);
  }
  if (round.throttling) throttlings_.push_back(*round.throttling);
}

void Measurement::add_round(const Reading& reading) {
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    const double value = metrics_[i].value(reading);
    if (!std::isfinite(value)) {
      throw core::Error(core::ErrorKind::failed, metrics_[i].name + " is not a finite number");
    }
    rounds_[i].push_back(value);
  }
}

bool Measurement::has_rounds_enough() const {
  const std::size_t count = round_count();
  if (spec_.rounds) return std::cmp_greater_equal(count, *spec_.rounds);
  const stats::StoppingRule rule(std::max(spec_.target_precision(), plan_.precision_floor));
  if (count >= core::max_rounds) return true;
  if (spec_.is_paired()) return false;  // Its lineup decides.
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    if (!metrics_[i].observed && !rule.satisfied(rounds_[i])) return false;
  }
  return count >= stats::StoppingRule::min_rounds;
}

std::vector<core::Result> Measurement::results() const {
  std::vector<core::Result> results;
  for (std::size_t i = 0; i < rounds_.size(); ++i) {
    core::Result& result = results.emplace_back(common_);
    result.metric = metrics_[i].name;
    std::ranges::copy(plan_.warnings, std::back_inserter(result.warnings));
    result.unit = metrics_[i].unit;
    result.better = metrics_[i].better;
    // A driver whose answer varies from round to round gets an interval like any other.
    result.exact = metrics_[i].exact && std::set(rounds_[i].begin(), rounds_[i].end()).size() <= 1;
    result.verified = result.status == core::Status::ok && (plan_.verify || plan_.checked);
    if (result.status != core::Status::ok) {
      result.samples_ns.clear();
    } else if (!rounds_[i].empty()) {
      add_estimate(result, rounds_[i]);
    }
  }
  return results;
}

void Measurement::add_estimate(core::Result& result, const std::vector<double>& rounds) const {
  const auto [value, interval] =
      spec_.rounds ? stats::estimate(rounds) : stats::StoppingRule::estimate(rounds);
  result.value = value;
  result.interval = interval;
  result.rounds = rounds;
  result.adaptive = !spec_.rounds;
  result.size = plan_.sizes ? size_ : 0;
  if (!references_ns_.empty()) result.clock_reference_ns = stats::median(references_ns_);
  if (!throttlings_.empty()) {
    result.warnings.push_back(std::format(
        "the device throttled in {} of {} rounds: the reference kernel took up to {:.0f}% longer",
        throttlings_.size(), rounds.size(), 100 * std::ranges::max(throttlings_)));
  }
}

}  // namespace vkdyno::engine
