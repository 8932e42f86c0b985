#include "engine/measure/timed_round.hpp"

#include <algorithm>
#include <chrono>

#include "core/base/error.hpp"
#include "engine/measure/interleave.hpp"
#include "engine/measure/sanity.hpp"
#include "engine/measure/sharing.hpp"
#include "engine/measure/sizing.hpp"
#include "stats/estimate/estimate.hpp"
#include "stats/estimate/stopping.hpp"

namespace vkdyno::engine {
namespace {

constexpr std::string_view loading = "creating its pipelines and buffers";
constexpr std::string_view unloading = "freeing its pipelines and buffers";

/// One case during a round.
struct Turn {
  Measurement& one;
  std::vector<LoadedPlan> loads;  ///< The last is in use. The others keep it out of their memory.
  std::vector<double> ns;         ///< For each load, the time that stands for it.
  ClockGuard::Guarded taken;      ///< The samples of all loads.
  RoundData round;
  std::size_t most_samples = SIZE_MAX;

  SampleRequest request() { return {&loads.back(), one.calibration->shape}; }

  /// Samples of one load differ less than loads do, so later loads take few.
  std::size_t sample_count() const {
    return loads.size() > 1 ? 3 : std::min(most_samples, one.calibration->samples_per_round);
  }

  void add(const ClockGuard::Guarded& more, double its_ns) {
    ns.push_back(its_ns);
    taken.samples.ns.insert(taken.samples.ns.end(), more.samples.ns.begin(), more.samples.ns.end());
    taken.samples.clock = more.samples.clock;
    taken.throttling = std::max(taken.throttling, more.throttling);
  }
};

/// Verifies the output of the last sample, and returns what is read from it.
RoundData inspect(Measurement& one, const LoadedPlan& loaded, Random& random, bool thorough) {
  TimedPlan& plan = one.timed_plan();
  Output output = one.read_back(loaded, random, thorough);
  one.verify(loaded, output);
  one.record.common.verified = plan.checks.verify || plan.checks.verified_in_rehearsal;
  if (one.record.round_count() == 0) check_floats(output, plan);
  one.record.take_remarks(plan.remarks);
  RoundData round{.work = plan.scaling.work_per_size * loaded.last.size};
  for (const auto& [name, observe] : plan.checks.observers) {
    round.observed[name] = observe(round, output);
  }
  return round;
}

void sample_alone(Turn& turn, bool has_partner) {
  DeviceSession& session = turn.one.session;
  const auto taken =
      session.guarded([&] { return session.sampler().round(turn.request(), turn.sample_count()); });
  const bool fastest = !has_partner && turn.one.timed_plan().sampling.takes_fastest;
  turn.add(taken, fastest ? std::ranges::min(taken.samples.ns) : stats::median(taken.samples.ns));
}

void finish_round(Turn& turn) {
  turn.round.seconds = 1e-9 * stats::estimate(turn.ns).value;
  if (turn.round.seconds <= 0) {
    throw core::Error(core::ErrorKind::failed, "the device's timer saw no time pass");
  }
  const TimedPlan& plan = turn.one.timed_plan();
  const SampleShape& shape = turn.one.calibration->shape;
  Sampler& sampler = turn.one.session.sampler();
  core::Result& common = turn.one.record.common;
  const double resolved_ns = sampler.resolution_ns(plan, shape, turn.taken.samples.ns);
  common.resolution = std::max(common.resolution, 1e-9 * resolved_ns / turn.round.seconds);
  if (plan.scaling.sizes) common.size = shape.size;
  if (turn.one.task.own) common.size = shape.repeats;
  for (const LoadedPlan& loaded : turn.loads) sampler.unload(loaded);
}

void record(Turn& turn) {
  CaseRecord& record = turn.one.record;
  record.add_round(turn.round);
  record.common.samples_ns.push_back(std::move(turn.taken.samples.ns));
  if (const auto& clock = turn.taken.samples.clock) {
    record.add_clock((clock->before_ns + clock->after_ns) / 2, turn.taken.throttling);
  }
}

/// How often the group may be loaded in a round. All the loads stay in memory until it ends.
std::size_t most_loads(const Group& group) {
  double bytes = 1;
  for (const Measurement* one : group) {
    if (one->calibration->shape.repeats == 1) return 1;
    const Workload& workload = one->timed_plan().workload;
    if (!workload.images.empty()) return 1;
    for (const Buffer& buffer : workload.buffers) {
      bytes += static_cast<double>(buffer.size);
    }
  }
  const DeviceInfo& info = group[0]->session.gpu().info();
  if (info.is_cpu()) return 1;

  const double room = static_cast<double>(info.device.memory_bytes) / 16;
  return static_cast<std::size_t>(std::clamp(room / bytes, 1.0, 8.0));
}

class TimedRound {
 public:
  TimedRound(const Group& group, Random& random) : group_(group), random_(random) {
    for (Measurement* one : group) turns_.push_back({*one});
    together_ = group.size() > 1 && std::ranges::all_of(group, [&](const Measurement* one) {
                  return &one->session == &group[0]->session;
                });
  }

  void run(core::Seconds allowance) {
    if (!load() || !calibrate_all()) return;
    limit_samples(allowance);
    const auto start = std::chrono::steady_clock::now();
    if (!sample() || !each("verifying", [&](Turn& turn) { verify(turn); })) return;
    // Cases that share their memory are moved alike by where it lies. Only where that has not
    // sufficed are more loads worth their time, for their samples and the places of their code.
    const bool is_early = group_[0]->record.round_count() < stats::StoppingRule::min_rounds;
    for (std::size_t loads = shares_memory_ && is_early ? 1 : most_loads(group_); loads > 1;
         --loads) {
      if (std::chrono::steady_clock::now() - start > allowance) break;
      if (!load() || !sample()) return;
    }
    if (each("sampling", finish_round)) each("sampling", record);
  }

 private:
  /// Stops at the first failure, and then gives up all devices, so that nothing stays loaded.
  bool each(std::string_view step, const std::function<void(Turn&)>& action) {
    for (Turn& turn : turns_) {
      if (turn.one.attempt(step, [&] { action(turn); })) continue;
      for (Measurement* one : group_) one->session.release();
      return false;
    }
    return true;
  }

  /// For each case, the buffers that it takes from the first.
  std::vector<Loan> plan_loans() const {
    std::vector<Loan> loans(group_.size());
    for (std::size_t i = 1; together_ && i < group_.size(); ++i) {
      loans[i].buffers = shared_buffers(*group_[0], *group_[i], Sharing::all);
    }
    if (!together_ || group_.size() != 2 || !group_[0]->task.own || !group_[1]->task.own)
      return loans;
    // Each turn copies them, and in more memory than this the places' effects even out anyway.
    const auto most_bytes =
        static_cast<std::uint64_t>(group_[0]->session.device()->memory_bytes / 256);
    loans[0].exchanged = loans[1].exchanged =
        exchangeable_buffers(group_[0]->timed_plan(), group_[1]->timed_plan(), most_bytes);
    for (const std::uint32_t index : loans[1].exchanged) loans[1].buffers[index] = index;
    return loans;
  }

  /// For each case, the buffers whose contents nobody needs in this round.
  std::vector<std::set<std::uint32_t>> needless_contents(const std::vector<Loan>& loans) const {
    std::vector<std::set<std::uint32_t>> unread(group_.size());
    const auto is_new = [](const Measurement* one) { return one->record.round_count() == 0; };
    if (std::ranges::any_of(group_, is_new)) return unread;
    for (std::size_t i = 0; i < group_.size(); ++i) {
      unread[i] = group_[i]->timed_plan().checks.unread;
      for (const auto& [own, lent] : loans[i].buffers) {
        if (!unread[i].contains(own) && !loans[i].exchanged.contains(own)) unread[0].erase(lent);
      }
    }
    return unread;
  }

  bool load() {
    std::size_t i = 0;
    return each(loading, [&](Turn& turn) {
      if (loans_.empty()) {
        loans_ = plan_loans();
        unread_ = needless_contents(loans_);
      }
      Loan& loan = loans_[i];
      if (!loan.buffers.empty()) {
        loan.lender = &turns_.front().loads.back();
        shares_memory_ = true;
      }
      turn.loads.push_back(
          turn.one.session.sampler().load(turn.one.timed_plan(), loan, unread_[i++]));
    });
  }

  bool calibrate_all() {
    const auto is_calibrated = [](const Measurement* one) { return one->calibration.has_value(); };
    if (std::ranges::all_of(group_, is_calibrated)) return true;
    const auto calibrate_one = [&](Turn& turn) {
      if (!turn.one.calibration) calibrate(turn.one, turn.loads.back(), random_);
    };
    if (!each("calibrating", calibrate_one)) return false;
    share_shape(group_);
    return true;
  }

  /// A short kernel's sample is already the mean of many runs, and rounds differ more than samples
  /// do. So it takes few, and fewer still in a round of many cases, where their time adds up.
  void limit_samples(core::Seconds allowance) {
    constexpr core::Seconds little{0.003};
    if (group_[0]->session.gpu().info().is_cpu()) return;
    for (Turn& turn : turns_) {
      const bool is_short = turn.one.calibration->shape.repeats > 1;
      if (is_short || (turn.one.task.own && allowance < little)) turn.most_samples = 9;
      if (is_short && allowance < little) turn.most_samples = together_ ? 5 : 7;
    }
  }

  bool sample() {
    if (!together_) {
      return each("sampling", [&](Turn& turn) { sample_alone(turn, turns_.size() > 1); });
    }
    std::vector<SampleRequest> requests;
    std::size_t sets = SIZE_MAX;
    for (Turn& turn : turns_) {
      requests.push_back(turn.request());
      sets = std::min(sets, turn.sample_count());
    }
    try {
      const auto taken = interleave(group_[0]->session, requests, sets, random_);
      for (std::size_t i = 0; i < turns_.size(); ++i) turns_[i].add(taken[i], taken[i].ns);
      return true;
    } catch (const std::exception& error) {
      // Each case has run alone by now, so a failure here is no more one's than another's.
      for (Measurement* one : group_) one->record.fail("sampling both sides", error);
      group_[0]->session.release();
      return false;
    }
  }

  void verify(Turn& turn) {
    const bool reads_output =
        turn.one.record.round_count() == 0 || !turn.one.timed_plan().checks.only_at_first;
    if (shares_memory_ && reads_output) {
      // The buffers hold what the last case wrote, so this one runs once more.
      SampleRequest once = turn.request();
      once.shape.repeats = 1;
      turn.one.session.sampler().sample({&once, 1});
    }
    turn.round = inspect(turn.one, turn.loads.back(), random_, false);
  }

  const Group& group_;
  Random& random_;
  std::vector<Turn> turns_;
  std::vector<Loan> loans_;
  std::vector<std::set<std::uint32_t>> unread_;
  bool together_ = false;
  bool shares_memory_ = false;
};

}  // namespace

void run_timed_round(const Group& group, core::Seconds allowance, Random& random) {
  TimedRound(group, random).run(allowance);
}

void run_check_round(Measurement& one, Random& random) {
  const TimedPlan& plan = one.timed_plan();
  Sampler& sampler = one.session.sampler();
  LoadedPlan loaded;
  const SampleRequest once{&loaded, {plan.scaling.sizes ? 2 * plan.scaling.sizes->min : 1}};
  if (one.attempt(loading, [&] { loaded = sampler.load(plan); }) &&
      one.attempt("sampling", [&] { sampler.sample({&once, 1}); }) &&
      one.attempt("verifying", [&] { inspect(one, loaded, random, true); }) &&
      one.attempt(unloading, [&] { sampler.unload(loaded); })) {
    one.record.add_check();
  }
}

}  // namespace vkdyno::engine
