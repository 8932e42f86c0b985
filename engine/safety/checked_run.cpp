#include "engine/safety/checked_run.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <set>
#include <tuple>

#include "core/base/error.hpp"
#include "engine/safety/dispatch_ramp.hpp"

namespace vkdyno::engine {

CheckedRun::CheckedRun(Gpu& gpu, const Workload& workload, RunCommands commands, Counting counting)
    : gpu_(gpu),
      commands_(std::move(commands)),
      copy_(workload, commands_.timed, counting),
      id_(gpu.load(copy_.workload())) {
  gpu_.submit({{id_, copy_.clearing()},
               {id_, copy_.loops().setting()},
               {id_, commands_.set_up},
               {id_, commands_.reset}});
}

void CheckedRun::restart(const GpuCommands& commands) {
  gpu_.submit({{id_, commands_.reset}, {id_, copy_.loops().setting()}, {id_, commands}});
}

/// Makes it a direct dispatch, of the counts that its buffer holds now.
void CheckedRun::resolve(Dispatch& indirect) {
  const Bytes counts = gpu_.read(id_, {*std::exchange(indirect.indirect, {})});
  std::memcpy(indirect.groups.data(), counts.data(),
              std::min(counts.size(), sizeof indirect.groups));
  for (std::size_t axis = 0; axis < indirect.groups.size(); ++axis) {
    const std::uint32_t limit = gpu_.info().max_groups[axis];
    if (indirect.groups[axis] <= limit) continue;
    refusal_ = std::format(
        "the indirect dispatch of {} has {} workgroups in {}, and the device "
        "allows {}",
        copy_.workload().programs.at(indirect.program).name, indirect.groups[axis], "xyz"[axis],
        limit);
    indirect.groups = {};
  }
}

/// Works up to each distinct dispatch, on the input that the earlier ones leave. Returns the timed
/// commands with none indirect.
GpuCommands CheckedRun::try_each_dispatch() {
  const bool has_indirect = std::ranges::any_of(commands_.timed, [](const GpuCommand& command) {
    const auto* dispatch = std::get_if<Dispatch>(&command);
    return dispatch != nullptr && dispatch->indirect;
  });
  refusal_.clear();
  restart({});
  GpuCommands direct;
  GpuCommands pending;
  std::set<std::tuple<std::uint32_t, std::array<std::uint32_t, 3>, Bytes>> tried;
  const auto catch_up = [&] {
    if (!pending.empty()) gpu_.submit({{id_, std::exchange(pending, {})}});
  };
  for (GpuCommand command : commands_.timed) {
    auto* dispatch = std::get_if<Dispatch>(&command);
    if (dispatch != nullptr && dispatch->indirect) {
      catch_up();
      resolve(*dispatch);
    }
    if (dispatch != nullptr &&
        tried.emplace(dispatch->program, dispatch->groups, dispatch->push).second) {
      catch_up();
      require_brief(gpu_, id_, *dispatch);
      // Its parts have run, and may have added to the counts of a later dispatch.
      if (has_indirect) restart(direct);
    }
    direct.push_back(command);
    pending.push_back(command);
  }
  return direct;
}

Findings CheckedRun::run() {
  GpuCommands clearing = commands_.reset;
  std::ranges::copy(copy_.clearing(), std::back_inserter(clearing));
  while (!copy_.loops().suffice(gpu_, id_, clearing, try_each_dispatch())) {
  }
  Findings found = copy_.findings([&](const Range& range) { return gpu_.read(id_, {range}); });
  if (!found.overrun && !refusal_.empty()) throw core::Error(core::ErrorKind::failed, refusal_);
  return found;
}

}  // namespace vkdyno::engine
