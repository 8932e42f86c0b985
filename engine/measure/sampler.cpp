#include "engine/measure/sampler.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "engine/measure/timer.hpp"
#include "stats/estimate/estimate.hpp"

namespace vkdyno::engine {
namespace {

/// The fastest of these stands for the reference, since another process may interrupt any one.
constexpr std::size_t reference_runs = 3;

/// Where so many samples agree this closely, more would not move their median.
constexpr std::size_t least_samples = 3;
constexpr double steady = 1.002;

/// Another process's turn on the device may hit most of so few samples, and slows them this much.
constexpr std::size_t few_samples = 9;
constexpr double disturbed = 1.03;

double fastest(std::span<const double> times) {
  return std::ranges::min(times);
}

/// Whether repeats can follow each other with nothing between them.
bool runs_back_to_back(const TimedPlan& plan) {
  return plan.reset.empty() && plan.sampling.cache == Cache::warm;
}

Span span_of(const LoadedPlan& loaded, GpuCommands steps) {
  return {.workload = loaded.id,
          .steps = std::move(steps),
          .narrow_barriers = loaded.plan->sampling.narrow_barriers};
}

}  // namespace

/// Gathers runs into submissions that stay far below the device's watchdog.
class Sampler::Submissions {
 public:
  explicit Submissions(Sampler& sampler) : sampler_(sampler) {}

  /// Comes before spans that must share a submission, and are expected to take this long.
  void make_room(double ns) {
    const DeviceInfo& info = sampler_.gpu().info();
    const double longest_ns = info.longest_submission().count() * 1e9;
    if (info.watchdog && ns > longest_ns) {
      throw core::Error(
          core::ErrorKind::failed,
          std::format("one run would take about {}, and the limit is {}{}",
                      core::format_quantity(ns, "ns"), core::format_quantity(longest_ns, "ns"),
                      watchdog_advice(info)));
    }
    if (pending_ns_ > 0 && pending_ns_ + ns > std::min(200e6, longest_ns / 5)) flush();
    pending_ns_ += ns;
  }

  void flush() {
    pending_ns_ = 0;
    if (batch.empty()) return;
    std::ranges::copy(sampler_.submit(std::exchange(batch, {})), std::back_inserter(times));
  }

  Batch batch;
  std::vector<double> times;  ///< Of the timed spans that have been submitted.

 private:
  Sampler& sampler_;
  double pending_ns_ = 0;
};

LoadedPlan Sampler::load(const TimedPlan& plan, const Loan& loan,
                         const std::set<std::uint32_t>& unread) {
  LoadedPlan loaded{.plan = &plan, .done = std::make_shared<std::uint64_t>(0)};
  Workload workload = plan.workload;
  GpuCommands zeroing;
  for (const std::uint32_t index : unread) {
    Buffer& buffer = workload.buffers.at(index);
    if (!buffer.file || (loan.buffers.contains(index) && !loan.exchanged.contains(index))) continue;
    buffer.file.reset();
    zeroing.emplace_back(Fill{{index, 0, buffer.size}, 0});
  }
  GpuCommands move_out;
  for (const std::uint32_t index : loan.exchanged) {
    Buffer& buffer = workload.buffers.at(index);
    const Range used{index, 0, buffer.size};
    const Range kept{static_cast<std::uint32_t>(workload.buffers.size()), 0, buffer.size};
    workload.buffers.push_back(std::exchange(buffer, {buffer.size, buffer.memory}));
    loaded.move_in.emplace_back(Copy{kept, used});
    move_out.emplace_back(Copy{used, kept});
  }
  for (const auto& [own, lent] : loan.buffers) {
    Buffer& buffer = workload.buffers.at(own);
    buffer = {.size = buffer.size, .borrowed = BufferOf{loan.lender->id, lent}};
  }
  if (!loan.buffers.empty() && loan.buffers.size() == workload.buffers.size()) {
    loaded.done = loan.lender->done;
  }
  GpuCommands set_up = loaded.move_in;
  for (const GpuCommands* more :
       {&std::as_const(zeroing), &plan.set_up, &std::as_const(move_out)}) {
    set_up.insert(set_up.end(), more->begin(), more->end());
  }
  loaded.id = gpu_.load(workload);
  if (!loan.exchanged.empty()) last_run_ = loaded.id;
  if (!set_up.empty()) submit({{loaded.id, set_up}});
  return loaded;
}

Samples Sampler::sample(std::span<const SampleRequest> order, bool apart) {
  std::map<const LoadedPlan*, const SampleRequest*> last_of;
  for (const SampleRequest& request : order) last_of[request.loaded] = &request;
  const std::size_t references = gpu_.info().is_cpu() ? 0 : reference_runs;

  Submissions queue(*this);
  add_probes(queue.batch, instruments_.reference, references);
  std::vector<std::size_t> spans;  // By sample.
  for (const SampleRequest& request : order) {
    if (apart && !spans.empty()) queue.flush();
    spans.push_back(add_sample(queue, request, last_of[request.loaded] == &request));
    if (const TimedPlan& plan = *request.loaded->plan;
        plan.sampling.stopwatch != Stopwatch::device) {
      Span alone = std::move(queue.batch.back());
      queue.batch.pop_back();
      queue.flush();
      queue.times.push_back(time_from_submission(std::move(alone), plan));
    }
  }
  add_probes(queue.batch, instruments_.reference, references);
  queue.flush();

  const std::span all(queue.times);
  Samples samples;
  for (std::size_t i = 0, at = references; i < order.size(); at += spans[i++]) {
    const auto own = all.subspan(at, spans[i]);
    samples.ns.push_back(std::reduce(own.begin(), own.end()) / order[i].shape.repeats);
  }
  if (references > 0)
    samples.clock = {fastest(all.first(references)), fastest(all.last(references))};
  return samples;
}

Samples Sampler::round(const SampleRequest& request, std::size_t count) {
  const auto take = [&](std::size_t counted) {
    Samples samples = sample(std::vector(1 + counted, request));
    samples.ns.erase(samples.ns.begin());
    return samples;
  };
  // A CPU device is disturbed all the time.
  if (gpu_.info().is_cpu()) return take(count);
  if (request.shape.repeats > 1) return sample(std::vector(count, request), true);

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

void Sampler::probe_timer() {
  if (empty_ns_) return;
  constexpr std::size_t runs = 16;
  Batch batch;
  add_probes(batch, instruments_.empty, runs);
  const Timing timing = gpu_.submit(batch);
  empty_ns_ = fastest(span_times(gpu_.info(), timing, runs));
  std::uint64_t step = 0;
  for (const std::uint64_t tick : timing.ticks) step = std::gcd(step, tick - timing.ticks[0]);
  // A step as long as the dispatch only shows that all the dispatches took equally long.
  const double period_ns = gpu_.info().timestamp_period_ns;
  const double step_ns = static_cast<double>(step) * period_ns;
  timer_step_ns_ = step_ns < *empty_ns_ ? std::max(step_ns, period_ns) : period_ns;
}

double Sampler::empty_ns() {
  probe_timer();
  return *empty_ns_;
}

double Sampler::timer_step_ns() {
  probe_timer();
  return timer_step_ns_;
}

double Sampler::resolution_ns(const TimedPlan& plan, const SampleShape& shape,
                              std::span<const double> ns) {
  const double step_ns = timer_step_ns();
  if (runs_back_to_back(plan)) return step_ns / shape.repeats;
  // Spans that start at any phase of a step round both ways, and their mean is finer than a step.
  // Means that are all whole steps show that they did not.
  const bool dithered = std::ranges::any_of(
      ns, [&](double mean) { return std::abs(std::remainder(mean, step_ns)) > 1e-6 * step_ns; });
  return dithered ? step_ns / std::sqrt(shape.repeats) : step_ns;
}

Burst Sampler::burst(std::uint32_t chains) {
  Batch batch{{probes(), {instruments_.load(chains)}, true}};
  add_probes(batch, instruments_.reference, reference_runs);
  const Timing timing = gpu_.submit(batch);
  const auto times = span_times(gpu_.info(), timing, batch.size());
  return {timing.host, std::reduce(times.begin(), times.end()),
          fastest(std::span(times).last(reference_runs))};
}

/// The untimed spans before a run.
Batch Sampler::preparation(const LoadedPlan& loaded, bool poisoned) {
  const TimedPlan& plan = *loaded.plan;
  Batch batch;
  if (!plan.reset.empty()) batch.push_back(span_of(loaded, plan.reset));

  if (poisoned) {
    for (const Range& output : plan.checks.outputs) {
      batch.push_back({loaded.id, {Fill{output, poison}}});
    }
  }
  if (plan.sampling.cache == Cache::cold) {
    if (!flusher_) flusher_ = load(instruments_.flusher);
    batch.push_back({flusher_->id, instruments_.flusher.timed({})});
  } else if (!plan.reset.empty() && !gpu_.info().is_cpu()) {
    // After a small copy, an H100's next dispatch takes 1 to 2 µs longer.
    batch.push_back({probes(), {instruments_.empty}});
  }
  return batch;
}

/// What preparation() is expected to take. It matters only under a watchdog.
double Sampler::preparation_ns(LoadedPlan& loaded, bool poisoned) {
  if (!gpu_.info().watchdog) return 0;
  if (!loaded.preparation_ns) {
    const Batch batch = preparation(loaded, false);
    loaded.preparation_ns = batch.empty() ? 0 : gpu_.submit(batch).host.count() * 1e9;
  }
  // Trying out the poison would spoil outputs, so it is taken to be as slow as any GPU's memory.
  constexpr double bytes_per_ns = 4;
  double poisoned_bytes = 0;
  for (const Range& output : loaded.plan->checks.outputs)
    poisoned_bytes += static_cast<double>(output.size);
  const double longest_ns = gpu_.info().longest_submission().count() * 1e9;
  return *loaded.preparation_ns +
         (poisoned ? std::min(poisoned_bytes / bytes_per_ns, longest_ns / 5) : 0);
}

void Sampler::add_run(Submissions& queue, const SampleRequest& request, bool poisoned,
                      double timed_ns) {
  LoadedPlan& loaded = *request.loaded;
  queue.make_room(preparation_ns(loaded, poisoned) + timed_ns);
  if (!loaded.move_in.empty() && std::exchange(last_run_, loaded.id) != loaded.id) {
    queue.batch.push_back({loaded.id, loaded.move_in});
  }
  std::ranges::move(preparation(loaded, poisoned), std::back_inserter(queue.batch));
  loaded.last = {request.shape.size, *loaded.done};
  *loaded.done += request.shape.size;
  queue.batch.emplace_back(span_of(loaded, loaded.plan->timed(loaded.last))).timed = true;
}

/// Returns the number of its timed spans.
std::size_t Sampler::add_sample(Submissions& queue, const SampleRequest& request, bool poisoned) {
  const TimedPlan& plan = *request.loaded->plan;
  const auto [size, repeats, expected_ns] = request.shape;
  if (repeats > 1 && plan.sampling.cache == Cache::warm) {
    // A run that does not count leads in, so that the first that does finds its data cached too.
    add_run(queue, request, false, expected_ns);
    queue.batch.back().timed = false;
  }
  if (runs_back_to_back(plan)) {
    add_run(queue, request, poisoned, expected_ns * repeats);
    GpuCommands& commands = queue.batch.back().steps;
    const GpuCommands once = commands;
    for (std::uint32_t i = 1; i < repeats; ++i) {
      commands.insert(commands.end(), once.begin(), once.end());
    }
    return 1;
  }
  for (std::uint32_t i = 1; i <= repeats; ++i)
    add_run(queue, request, poisoned && i == repeats, expected_ns);
  return repeats;
}

double Sampler::time_from_submission(Span span, const TimedPlan& plan) {
  span.bare = true;
  span.polled = plan.sampling.stopwatch == Stopwatch::polled_round_trip;
  span.timed = plan.sampling.stopwatch == Stopwatch::launch;
  Timing timing = gpu_.submit({span});
  if (!span.timed) return timing.host.count() * 1e9;
  if (timing.ticks.size() == 2) timing.ticks = {timing.submitted, timing.ticks[0]};
  return span_times(gpu_.info(), timing, 1)[0];
}

void Sampler::add_probes(Batch& batch, const Dispatch& probe, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) batch.push_back({probes(), {probe}, true});
}

WorkloadId Sampler::probes() {
  if (!probes_) probes_ = gpu_.load(instruments_.probes);
  return *probes_;
}

std::vector<double> Sampler::submit(const Batch& batch) {
  const auto spans = static_cast<std::size_t>(std::ranges::count(batch, true, &Span::timed));
  return span_times(gpu_.info(), gpu_.submit(batch), spans);
}

}  // namespace vkdyno::engine
