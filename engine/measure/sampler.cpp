#include "engine/measure/sampler.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "engine/measure/timer.hpp"
#include "stats/estimate.hpp"

namespace vkdyno::engine {
namespace {

/// The fastest of these stands for the reference, since another process may interrupt any one.
constexpr std::size_t reference_runs = 3;

/// Far below any watchdog.
constexpr double longest_submission_ns = 200e6;

/// Where so many samples agree this closely, more would not move their median.
constexpr std::size_t least_samples = 3;
constexpr double steady = 1.002;

/// Another process's turn on the device may hit most of so few samples, and slows them this much.
constexpr std::size_t few_samples = 9;
constexpr double disturbed = 1.03;

double fastest(std::span<const double> times) {
  return std::ranges::min(times);
}

}  // namespace

Subject Sampler::load(const Plan& plan) {
  const Slot slot = gpu_.load(plan.workload);
  if (!plan.set_up.empty()) submit({{slot, plan.set_up}});
  return {&plan, slot};
}

Samples Sampler::sample(std::span<const Variant> order) {
  std::map<const Subject*, const Variant*> last_of;
  for (const Variant& variant : order) last_of[variant.subject] = &variant;
  const std::size_t references = gpu_.info().is_cpu() ? 0 : reference_runs;

  std::vector<double> times;
  Batch batch;
  const auto flush = [&] {
    if (batch.empty()) return;
    std::ranges::copy(submit(std::exchange(batch, {})), std::back_inserter(times));
  };
  add_probes(batch, instruments_.reference, references);
  double pending_ns = 0;
  for (const Variant& variant : order) {
    if (pending_ns > 0 && pending_ns + variant.expected_ns > longest_submission_ns) {
      flush();
      pending_ns = 0;
    }
    add_sample(batch, variant, last_of[variant.subject] == &variant);
    pending_ns += variant.expected_ns;
    if (const Plan& plan = *variant.subject->plan; plan.stopwatch != Stopwatch::device) {
      Span alone = std::move(batch.back());
      batch.pop_back();
      flush();
      times.push_back(time_from_submission(std::move(alone), plan));
    }
  }
  add_probes(batch, instruments_.reference, references);
  flush();

  const std::span all(times);
  const auto taken = all.subspan(references, order.size());
  Samples samples{{taken.begin(), taken.end()}};
  if (references > 0)
    samples.clock = {fastest(all.first(references)), fastest(all.last(references))};
  return samples;
}

Samples Sampler::round(const Variant& variant, std::size_t count) {
  const auto take = [&](std::size_t counted) {
    Samples samples = sample(std::vector(1 + counted, variant));
    samples.ns.erase(samples.ns.begin());
    return samples;
  };
  // A CPU device is disturbed all the time.
  if (gpu_.info().is_cpu()) return take(count);

  Samples samples = take(least_samples);
  const auto add = [&](std::size_t counted) {
    const Samples more = take(counted);
    samples.ns.insert(samples.ns.end(), more.ns.begin(), more.ns.end());
    samples.clock->after_ns = more.clock->after_ns;
  };
  if (std::ranges::max(samples.ns) <= steady * fastest(samples.ns)) return samples;
  if (count > least_samples) add(count - least_samples);
  if (count < few_samples && stats::median(samples.ns) > disturbed * fastest(samples.ns)) {
    add(2 * count);
  }
  return samples;
}

double Sampler::empty_ns() {
  if (!empty_ns_) {
    Batch batch;
    add_probes(batch, instruments_.empty, 16);
    empty_ns_ = fastest(submit(batch));
  }
  return *empty_ns_;
}

Burst Sampler::burst(std::size_t dispatches) {
  Batch batch{{probes(), Steps(dispatches, instruments_.load), true}};
  add_probes(batch, instruments_.reference, reference_runs);
  const Timing timing = gpu_.submit(batch);
  const auto times = span_times(gpu_.info(), timing, batch.size());
  return {timing.host, std::reduce(times.begin(), times.end()),
          fastest(std::span(times).last(reference_runs))};
}

void Sampler::add_sample(Batch& batch, const Variant& variant, bool poisoned) {
  Subject& subject = *variant.subject;
  const Plan& plan = *subject.plan;
  if (!plan.reset.empty()) batch.push_back({subject.slot, plan.reset});
  if (poisoned) {
    for (const Range& output : plan.outputs)
      batch.push_back({subject.slot, {Fill{output, poison}}});
  }
  if (plan.cache == Cache::cold) {
    if (!flusher_) flusher_ = load(instruments_.flusher);
    batch.push_back({flusher_->slot, instruments_.flusher.timed({})});
  }
  subject.last = {variant.size, subject.done};
  subject.done += variant.size;
  batch.push_back({subject.slot, plan.timed(subject.last), true});
}

double Sampler::time_from_submission(Span span, const Plan& plan) {
  span.bare = true;
  span.polled = plan.polled;
  span.timed = plan.stopwatch == Stopwatch::launch;
  Timing timing = gpu_.submit({span});
  if (!span.timed) return timing.host.count() * 1e9;
  if (timing.ticks.size() == 2) timing.ticks = {timing.submitted, timing.ticks[0]};
  return span_times(gpu_.info(), timing, 1)[0];
}

void Sampler::add_probes(Batch& batch, const Dispatch& probe, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) batch.push_back({probes(), {probe}, true});
}

Slot Sampler::probes() {
  if (!probes_) probes_ = gpu_.load(instruments_.probes);
  return *probes_;
}

std::vector<double> Sampler::submit(const Batch& batch) {
  const auto spans = static_cast<std::size_t>(std::ranges::count(batch, true, &Span::timed));
  return span_times(gpu_.info(), gpu_.submit(batch), spans);
}

}  // namespace vkdyno::engine
