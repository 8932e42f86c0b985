#include "engine/tune/screening.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "engine/measure/precompiling.hpp"
#include "engine/measure/prepare.hpp"
#include "engine/measure/sharing.hpp"
#include "engine/measure/sizing.hpp"
#include "engine/process/wire.hpp"
#include "engine/spirv/module.hpp"

namespace vkdyno::engine {
namespace {

/// Leaves only the specialization constants that are given another value than they have anyway.
void drop_defaults(Program& program) {
  if (program.specialization.empty()) return;
  std::map<std::uint32_t, Bytes> changed;
  const Module module(program.code);
  for (const Instruction& one : module.declarations()) {
    const bool is_bool = one.op == spv::OpSpecConstantTrue || one.op == spv::OpSpecConstantFalse;
    if (!is_bool && one.op != spv::OpSpecConstant) continue;
    const auto id = module.decoration(one[1], spv::DecorationSpecId);
    const auto given = id ? program.specialization.find(*id) : program.specialization.end();
    if (given == program.specialization.end()) continue;
    Bytes own = bytes_of(is_bool ? std::uint32_t{one.op == spv::OpSpecConstantTrue} : one[2]);
    if (one.size() > 3) own += bytes_of(one[3]);
    if (!own.starts_with(given->second)) changed.insert(*given);
  }
  program.specialization = std::move(changed);
}

/// Settings with equal keys do the very same on the device.
std::string key_of_code(const TimedPlan& plan) {
  std::vector<Program> programs = plan.workload.programs;
  std::ranges::for_each(programs, drop_defaults);
  std::string all = wire::encode(programs);
  wire::put(all, plan.workload.images);
  wire::put(all, plan.timed({}));
  wire::put(all, plan.set_up);
  wire::put(all, plan.workload.buffers);
  return core::sha256(all);
}

Group measurements_of(const std::vector<Candidate*>& candidates) {
  Group all;
  for (const Candidate* candidate : candidates) all.push_back(candidate->measurement.get());
  return all;
}

}  // namespace

Screening::Screening(SettingSpace space, const core::JobSpec& spec, DeviceSession& session,
                     RoundLoop& loop)
    : space_(std::move(space)),
      spec_(spec),
      session_(session),
      loop_(loop),
      referee_(spec, loop.random()),
      search_(
          space_.sizes(),
          [this](const stats::GridPoint& point) { return space_.allows(space_.choice_at(point)); },
          loop.random()()) {}

void Screening::search(const std::vector<core::Params>& first, Deadline deadline) {
  if (candidates_.empty()) try_present();
  const std::int64_t most = spec_.max_settings.value_or(INT64_MAX);
  const auto room = [&] {
    return static_cast<std::size_t>(std::max<std::int64_t>(most - tried_, 0));
  };
  std::vector<core::Params> choices = std::exchange(postponed_, {});
  choices.insert(choices.end(), first.begin(), first.end());
  const auto try_batch = [&] {
    // The referee must see this one first. It joins a batch, so that it is not compiled alone.
    if (tried_ == 0 && !choices.empty()) {
      const core::Params first_values = space_.first_values();
      std::erase(choices, first_values);
      if (space_.allows(first_values)) choices.insert(choices.begin(), first_values);
    }
    choices.resize(std::min(choices.size(), room()));
    try_all(std::exchange(choices, {}), deadline);
  };
  try_batch();

  const std::size_t cores = std::max<std::size_t>(core::core_count(), 2);
  const bool all_fit =
      size() <= std::min<std::int64_t>(most, static_cast<std::int64_t>(32 * cores));
  const std::size_t batch = all_fit ? 16 * cores : stats::GridSearch::batch_size(room(), cores);
  while (room() > 0 && (tried_ == 0 || std::chrono::steady_clock::now() < deadline)) {
    for (const stats::GridPoint& point : search_.propose(std::min(batch, room()))) {
      choices.push_back(space_.choice_at(point));
    }
    if (choices.empty()) return;
    try_batch();
  }
}

/// A kernel that cannot be planned as it is written just has no present setting.
void Screening::try_present() {
  const core::Params& choice = space_.present();
  present_ = choice;
  try_all({choice});
  const auto found = candidates_.find(choice);
  if (found == candidates_.end()) {
    present_.reset();
  } else if (!space_.is_whole(choice) &&
             found->second.measurement->record.common.shader_hash.empty()) {
    candidates_.erase(found);
    present_.reset();
  }
}

void Screening::try_all(const std::vector<core::Params>& choices, Deadline deadline) {
  const std::vector<Candidate*> fresh = prepare(choices);
  Precompiling pipelines(measurements_of(fresh));
  if (pipelines.has_started()) session_.try_warm_up();
  // Checks need no quiet, so they run while the driver compiles. Samples wait until it is done.
  std::vector<std::pair<Candidate*, bool>> checked;
  const auto rank_checked = [&] {
    for (const auto& [candidate, can_run] : std::exchange(checked, {})) rank(*candidate, can_run);
  };
  for (Candidate* candidate : fresh) {
    if (tried_ > 0 && best_seconds_ && std::chrono::steady_clock::now() > deadline) {
      candidates_.erase(postponed_.emplace_back(candidate->choice));
      continue;
    }
    loop_.announce(core::case_label(space_.shape().benchmark, candidate->choice));
    const bool is_quiet = pipelines.await(candidate->measurement.get());
    checked.emplace_back(candidate, check(*candidate));
    if (is_quiet) rank_checked();
  }
  pipelines.await_all();
  rank_checked();
  drop_the_slow();
}

std::vector<Candidate*> Screening::prepare(const std::vector<core::Params>& choices) {
  std::vector<Candidate*> fresh;
  for (const core::Params& choice : choices) {
    if (candidates_.contains(choice) || !space_.allows(choice)) continue;
    Candidate& candidate = candidates_[choice];
    candidate.choice = choice;
    candidate.task = space_.task_for(choice);
    candidate.measurement = std::make_unique<Measurement>(candidate.task, session_);
    fresh.push_back(&candidate);
  }
  make_plans(measurements_of(fresh), [&](const Measurement&) { loop_.announce("compiling"); });
  return fresh;
}

/// True for a setting that is to be timed.
bool Screening::check(Candidate& candidate) {
  if (candidate.has_failed()) return false;
  Measurement& one = *candidate.measurement;
  const auto [known, is_new] = by_code_.try_emplace(key_of_code(one.timed_plan()), &candidate);
  if (!is_new) {
    candidate.same_as = known->second;
    return false;
  }
  one.timed_plan().checks.loop_limit = loop_limit_;
  if (!one.rehearse()) return false;
  loop_limit_ = one.timed_plan().checks.loop_limit;
  return referee_.judge(candidate, standing_of(candidate.choice));
}

Referee::Standing Screening::standing_of(const core::Params& choice) const {
  using Standing = Referee::Standing;
  if (space_.borrows_present()) return Standing::other;
  if (choice == present_) return space_.is_whole(choice) ? Standing::chosen : Standing::as_written;
  return choice == space_.first_values() ? Standing::first_values : Standing::other;
}

void Screening::rank(Candidate& candidate, bool can_run) {
  if (can_run && !candidate.has_failed()) {
    candidate.measurement->attempt("sampling", [&] { candidate.seconds = time(candidate); });
  }
  if (!candidate.has_failed() && candidate.seconds && referee_.is_right(candidate)) {
    best_seconds_ = std::min(best_seconds_.value_or(INFINITY), *candidate.seconds);
  }
  report(candidate);
}

/// Noise only adds time, so the fastest sample is the fairest to go by.
double Screening::time(Candidate& candidate) {
  Measurement& one = *candidate.measurement;
  Sampler& sampler = session_.sampler();
  if (lender_ == nullptr || lent_on_device_ != session_.current_device()) {
    lent_ = sampler.load(one.timed_plan());
    lender_ = &candidate;
    lent_on_device_ = session_.current_device();
  }
  LoadedPlan loaded = sampler.load(
      one.timed_plan(), {&lent_, shared_buffers(*lender_->measurement, one, Sharing::all)});
  const auto fastest_of = [&](std::size_t count, const SampleShape& shape) {
    const std::vector order(count, SampleRequest{&loaded, shape});
    const auto taken =
        session_.guarded([&] { return sampler.sample(order); }, ClockGuard::Accuracy::rough);
    return std::max(std::ranges::min(taken.samples.ns), 1.0) * 1e-9;
  };
  double seconds = fastest_of(1, {});
  if (sampler.gpu().info().is_cpu()) {
    // It makes its code at the first dispatch, and other programs can hold up many samples in a
    // row.
    const auto enough = std::chrono::steady_clock::now() + std::chrono::milliseconds(60);
    for (int taken = 0; taken < 2 || (taken < 20 && std::chrono::steady_clock::now() < enough);
         ++taken) {
      seconds = std::min(seconds, fastest_of(1, {}));
    }
  }
  // One that is far behind needs no more. A short one's first run says little: its caches were
  // cold.
  if (seconds < 1.3 * best_seconds_.value_or(INFINITY) + 100e-6) {
    calibrate(one, loaded, loop_.random());
    const SampleShape& shape = one.calibration->shape;
    seconds =
        shape.repeats > 1 ? fastest_of(2, shape) : std::min(seconds, shape.expected_ns * 1e-9);
  }
  sampler.unload(loaded);
  return seconds;
}

void Screening::unload() {
  referee_.unload();
  if (lender_ != nullptr && lent_on_device_ == session_.current_device()) {
    session_.sampler().unload(lent_);
  }
  lender_ = nullptr;
}

void Screening::report(const Candidate& candidate) {
  const auto point = space_.point_of(candidate.choice);
  if (!point) return;
  ++tried_;
  ++loop_.progress().done;
  const Candidate& original = candidate.original();
  // Until there is a majority, a setting that ran is as good as right.
  const bool usable = referee_.is_right(original) || !referee_.doubt().empty();
  search_.report(*point, usable ? original.seconds : std::nullopt);
}

void Screening::drop_the_slow() {
  constexpr std::size_t most_kept = 32;
  std::vector<Candidate*> kept = leaders();
  kept.resize(std::min(kept.size(), most_kept));
  for (auto& [choice, candidate] : candidates_) {
    if (choice == present_ || &candidate == lender_ || referee_.needs(candidate)) continue;
    if (std::ranges::count(kept, &candidate) == 0) candidate.measurement.reset();
  }
}

std::vector<Candidate*> Screening::leaders() {
  std::vector<Candidate*> right;
  for (auto& [choice, candidate] : candidates_) {
    if (candidate.seconds && !candidate.has_failed() && referee_.is_right(candidate)) {
      right.push_back(&candidate);
    }
  }
  std::ranges::sort(right, {}, &Candidate::seconds);
  return right;
}

bool Screening::has_right_setting() const {
  return std::ranges::any_of(candidates_, [&](const auto& entry) {
    return space_.point_of(entry.first) && referee_.is_right(entry.second.original());
  });
}

Candidate* Screening::find_right(const core::Params& choice) {
  const auto found = candidates_.find(choice);
  if (found == candidates_.end()) return nullptr;
  Candidate& original = found->second.original();
  return original.seconds && referee_.is_right(original) ? &original : nullptr;
}

Measurement* Screening::measurement_of(Candidate& candidate) {
  if (!candidate.measurement) {
    candidate.measurement = std::make_unique<Measurement>(candidate.task, session_);
    candidate.measurement->prepare(session_.backend().compile);
  }
  return candidate.has_failed() ? nullptr : candidate.measurement.get();
}

}  // namespace vkdyno::engine
