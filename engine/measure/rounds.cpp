#include "engine/measure/rounds.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <thread>

#include "engine/measure/output_check.hpp"
#include "engine/measure/precompiling.hpp"
#include "engine/measure/prepare.hpp"
#include "engine/measure/timed_round.hpp"
#include "engine/measure/work_hash.hpp"
#include "engine/process/child.hpp"

namespace vkdyno::engine {
namespace {

/// A noisy device may never reach the precision, and must not make users wait for it. In a large
/// job the last few cases would otherwise spend the allowance of all the others.
core::Seconds default_budget(std::size_t cases) {
  return core::Seconds(std::min(5 + 0.15 * static_cast<double>(cases), 40.0));
}

/// What the groups of a round may spend together on further loads. A new process costs more.
constexpr core::Seconds sampling_allowance{0.1};

/// Before a pair of users' kernels shares its outputs, each side writes its own. False when a side
/// failed.
bool check_pair(const Group& group, const core::JobSpec& spec, Random& random) {
  if (!spec.is_paired() || group.size() < 2 || !group[0]->task.own || !group[1]->task.own ||
      group[0]->record.round_count() > 0) {
    return true;
  }
  if (spec.outputs != core::OutputRule::ignore) {
    return check_outputs(*group[0], *group[1], spec.output_tolerance, random);
  }
  return std::ranges::all_of(group, [&](Measurement* one) { return verify_alone(*one, random); });
}

bool run_compile_round(Measurement& one) {
  return one.attempt("compiling", [&] {
    one.record.add_round(std::get<CompilePlan>(one.plan).run_round(one.session.gpu()));
  });
}

/// The measurements of a job, by side.
class Sides {
 public:
  Sides(std::span<const SideTasks> sides, const core::JobSpec& spec, const core::Sizes& sizes)
      : spec_(spec) {
    for (const SideTasks& side : sides) {
      if (sessions_.empty() || side.backend != sides[0].backend) {
        sessions_.emplace_back(*side.backend);
      }
      Group& cases = by_side_.emplace_back();
      for (const Task& task : side.tasks) {
        const auto earlier = sizes.find(core::case_label(task.benchmark, task.params));
        cases.push_back(&measurements_.emplace_back(
            task, sessions_.back(),
            earlier == sizes.end() ? std::nullopt : std::optional(earlier->second)));
      }
    }
  }

  void measure(const ProgressSink& on_progress) {
    std::unique_ptr<RoundPolicy> policy;
    if (spec_.is_paired()) {
      policy = std::make_unique<VerdictPolicy>(by_side_[0], by_side_[1], spec_);
    } else {
      policy = std::make_unique<PrecisionPolicy>(by_side_[0], spec_);
    }
    RoundLoop loop(spec_, on_progress);
    loop.progress().total = static_cast<int>(policy->next_round().size());
    std::jthread hashing([&](const std::stop_token& stop) { hash_inputs_ahead(spec_, stop); });
    for (DeviceSession& session : sessions_) session.sampler();
    const auto announce = [&](const Measurement& one) { loop.announce(one.label()); };
    for (DeviceSession& session : sessions_) {
      Group cases;
      for (Measurement& one : measurements_) {
        if (&one.session == &session) cases.push_back(&one);
      }
      make_plans(cases, announce);
      Precompiling(cases).await_all();
    }
    hashing.join();
    loop.run(*policy, spec_.budget.value_or(default_budget(measurements_.size())));
  }

  core::Outcome outcome() const {
    core::Outcome outcome{.device = sessions_.back().device()};
    if (const auto& base = sessions_.front().device(); base && spec_.is_paired()) {
      outcome.base_driver = base->driver;
    }
    for (std::size_t side = 0; side < by_side_.size(); ++side) {
      for (const Measurement* one : by_side_[side]) {
        if (!one->record.finished()) continue;
        for (core::Result& result : one->record.results(!spec_.rounds)) {
          if (spec_.is_paired()) result.side = static_cast<core::Side>(side);
          outcome.results.push_back(std::move(result));
        }
      }
    }
    return outcome;
  }

 private:
  const core::JobSpec& spec_;
  std::deque<DeviceSession> sessions_;
  std::deque<Measurement> measurements_;
  std::vector<Group> by_side_;
};

}  // namespace

void RoundLoop::run(RoundPolicy& policy, core::Seconds budget) {
  const auto start = std::chrono::steady_clock::now();
  for (auto groups = policy.next_round(); !groups.empty(); groups = policy.next_round()) {
    ++progress_.round;
    progress_.done = std::max(progress_.total - static_cast<int>(groups.size()), 0);
    std::ranges::shuffle(groups, random_);
    for (const Group& group : groups) {
      announce(group.front()->label());
      run_group(group, sampling_allowance / static_cast<double>(groups.size()));
      policy.review(group, false);
      const auto is_finished = [](const Measurement* one) { return one->record.finished(); };
      if (std::ranges::all_of(group, is_finished)) ++progress_.done;
    }
    const bool budget_spent = std::chrono::steady_clock::now() - start >= budget;
    for (const Group& group : groups) {
      for (Measurement* one : group) one->session.release();
      if (budget_spent) policy.review(group, true);
    }
  }
  progress_.done = progress_.total;
  announce({});
}

void RoundLoop::run_group(const Group& group, core::Seconds allowance) {
  // Whoever is first gets other memory and a colder compiler. Left to chance, one side would be
  // first in all of five rounds too often, so the first place goes round.
  Group order = group;
  const std::size_t first = (first_turn_ + group[0]->record.round_count()) % group.size();
  std::ranges::rotate(order, order.begin() + static_cast<std::ptrdiff_t>(first));
  if (!std::ranges::all_of(order, &Measurement::rehearse)) return;

  if (!group[0]->is_timed()) {
    for (Measurement* one : order) {
      if (!run_compile_round(*one)) return;
    }
  } else if (spec_.mode == core::Mode::check) {
    run_check_round(*group[0], random_);
  } else if (check_pair(group, spec_, random_)) {
    run_timed_round(order, allowance, random_);
  }
}

void RoundLoop::announce(std::string current) {
  progress_.current = std::move(current);
  if (on_progress_) on_progress_(progress_);
}

core::Outcome outcome_of(core::FunctionRef<void()> work,
                         core::FunctionRef<core::Outcome()> so_far) {
  std::string error;
  try {
    work();
  } catch (const Stopped&) {
    return so_far();
  } catch (const std::exception& thrown) {
    error = thrown.what();
  }
  core::Outcome outcome = so_far();
  outcome.error = error;
  return outcome;
}

core::Outcome run_rounds(std::span<const SideTasks> sides, const core::JobSpec& spec,
                         const core::Sizes& sizes, const ProgressSink& on_progress) {
  Sides job(sides, spec, sizes);
  return outcome_of([&] { job.measure(on_progress); }, [&] { return job.outcome(); });
}

}  // namespace vkdyno::engine
