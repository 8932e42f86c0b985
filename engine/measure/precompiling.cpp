#include "engine/measure/precompiling.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "engine/process/wire.hpp"
#include "engine/safety/checked_copy.hpp"

namespace vkdyno::engine {
namespace {

constexpr Range stand_in{.size = 256};

bool binds_only_buffers(const Program& program) {
  return std::ranges::all_of(program.bindings, [](const Binding& binding) {
    return binding.type == Descriptor::storage_buffer || binding.type == Descriptor::uniform_buffer;
  });
}

/// In the order in which the plan loads them.
std::vector<Program> programs_of(const Planned& planned) try {
  const Workload& workload = planned.plan->workload;
  std::vector<Program> programs;
  if (planned.own) programs = checked_programs(workload, planned.plan->checks.counting);
  programs.insert(programs.end(), workload.programs.begin(), workload.programs.end());
  return programs;
} catch (const core::Error&) {
  // The case will fail in its own turn, by its own name.
  return {};
}

}  // namespace

NeededPipelines needed_pipelines(std::span<const Planned> all) {
  NeededPipelines needed{{.buffers = {{stand_in.size}}}};
  std::set<std::string> seen;
  // Many cases often share a program, so only some cases' copies are in memory at a time.
  constexpr std::size_t at_a_time = 256;
  for (std::size_t first = 0; first < all.size(); first += at_a_time) {
    const auto of_plan = [&](std::size_t i) { return programs_of(all[first + i]); };
    for (auto& programs : core::in_parallel(std::min(at_a_time, all.size() - first), of_plan)) {
      for (Program& program : programs) {
        if (!binds_only_buffers(program)) continue;
        for (Binding& binding : program.bindings) std::ranges::fill(binding.elements, stand_in);
        if (seen.insert(core::sha256(wire::encode(program))).second) {
          needed.workload.programs.push_back(std::move(program));
        }
      }
      needed.counts.push_back(needed.workload.programs.size());
    }
  }
  return needed;
}

Precompiling::Precompiling(const Group& cases) {
  if (cases.empty()) return;
  DeviceSession& session = cases.front()->session;
  // lavapipe compiles at the first dispatch.
  if (!session.backend().precompile || session.gpu().info().is_cpu()) return;
  Group timed = cases;
  std::erase_if(timed,
                [](const Measurement* one) { return one->record.finished() || !one->is_timed(); });
  std::vector<Planned> plans;
  for (const Measurement* one : timed) plans.push_back({&one->timed_plan(), one->task.own});
  const NeededPipelines needed = needed_pipelines(plans);
  // The first pipelines pay for the start of a process.
  const std::size_t worthwhile = session.has_precompiled() ? 1 : 6;
  if (needed.workload.programs.size() < worthwhile) return;
  for (std::size_t i = 0; i < timed.size(); ++i) counts_[timed[i]] = needed.counts[i];
  session.precompile(needed.workload);
  session_ = &session;
}

bool Precompiling::await(const Measurement* one) {
  const auto found = counts_.find(one);
  return await_first(found == counts_.end() ? 0 : found->second);
}

bool Precompiling::await_first(std::size_t count) {
  try {
    return session_ == nullptr || session_->backend().await_precompiled(count);
  } catch (const core::Error&) {
    session_->release();
    return true;
  }
}

}  // namespace vkdyno::engine
