#include "engine/amber/tasks.hpp"

#include <algorithm>
#include <exception>
#include <functional>
#include <memory>
#include <ranges>

#include "engine/amber/lone_run.hpp"
#include "engine/amber/parser/parse.hpp"
#include "engine/amber/rehearsal.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine::amber {
namespace {

/// Work that a script's benchmarks share. It is done once, and its failure is theirs alike.
template <class T>
class Once {
 public:
  T& get(core::FunctionRef<T()> make) {
    if (failure_) std::rethrow_exception(failure_);
    try {
      if (!value_) value_ = make();
    } catch (const core::Error&) {
      failure_ = std::current_exception();
      throw;
    }
    return *value_;
  }

 private:
  std::optional<T> value_;
  std::exception_ptr failure_;
};

struct Session {
  Once<Programs> programs;
  Once<std::set<const Command*>> checked;
  Once<Snapshots> snapshots;
};

struct Shared {
  Script script;
  const core::Files& files;
  /// By device and driver, since a paired job plans one task for both of its sides.
  std::map<std::string, Session> sessions;
};

/// The RUN lines whose output reaches a later EXPECT, directly or through other commands. What
/// another pipeline writes without reading it counts as lost, though that may spare a part.
std::set<const Command*> checked_runs(const Script& script, const Programs& programs) {
  std::set<const Command*> checked;
  std::set<std::uint32_t> watched;
  // By storage, the pipelines whose output there is checked. That holds for their earlier runs too.
  std::set<std::pair<std::uint32_t, std::uint32_t>> repeated;
  const auto commands = script.commands();
  for (const Command* command : std::views::reverse(commands)) {
    if (const auto* expect = std::get_if<Expect>(&command->action)) {
      const auto* alike = std::get_if<ExpectAlike>(expect);
      if (alike != nullptr && alike->storage == alike->other) continue;
      for (const Range& range : ranges_of(script, *expect)) watched.insert(range.buffer);
    } else if (const auto* copy = std::get_if<CopyAll>(&command->action)) {
      if (watched.erase(copy->to) > 0) watched.insert(copy->from);
    } else {
      const Run& run = std::get<Run>(command->action);
      const Compiled& compiled = programs.at(run.pipeline);
      if (std::ranges::count(run.groups, 0U) > 0) continue;
      for (const std::uint32_t storage : compiled.written) {
        if (watched.erase(storage) > 0) repeated.emplace(storage, run.pipeline);
        if (repeated.contains({storage, run.pipeline})) checked.insert(command);
      }
      if (!checked.contains(command)) continue;
      watched.insert(compiled.read.begin(), compiled.read.end());
      if (const auto& push = script.pipelines[run.pipeline].push) watched.insert(*push);
    }
  }
  return checked;
}

/// With no command, the plan is the rehearsal alone.
Plan plan_of(const std::shared_ptr<Shared>& shared, const Command* command, const DeviceInfo& info,
             const Compile& compile) {
  const Script& script = shared->script;
  Session& session = shared->sessions[wire::encode(info)];
  const Programs& programs =
      session.programs.get([&] { return compile_programs(script, shared->files, info, compile); });
  Plan plan{.timed = [](const Trial&) { return Steps(); }};
  if (command != nullptr) stage_run(plan, script, programs, std::get<Run>(command->action), {});
  plan.checked =
      session.checked.get([&] { return checked_runs(script, programs); }).contains(command);
  plan.rehearse = [shared, command, &session, &programs](Gpu& gpu, Plan& rehearsed) {
    const Snapshots& snapshots =
        session.snapshots.get([&] { return rehearse(shared->script, programs, gpu); });
    if (command == nullptr || snapshots.at(command).empty()) return;
    stage_run(rehearsed, shared->script, programs, std::get<Run>(command->action),
              snapshots.at(command));
  };
  return plan;
}

}  // namespace

Script script_of(const core::Work& work) {
  return parse(work.name, work.amber, [&](const std::string& path) {
    const auto found = work.files.find(path);
    return found == work.files.end() ? nullptr : &found->second;
  });
}

std::vector<Task> tasks_of(const core::Work& work, core::Mode mode) {
  const auto shared = std::make_shared<Shared>(Shared{script_of(work), work.files});
  std::vector<Task> tasks;
  const auto add = [&](const Command* command, core::Params params) {
    tasks.push_back({.benchmark = work.name,
                     .params = std::move(params),
                     .metrics = {duration("time")},
                     .plan = std::bind_front(plan_of, shared, command)});
  };
  // Not by line, so that a series survives edits to the script.
  std::map<std::uint32_t, std::int64_t> runs_of;
  for (const Command* command : shared->script.commands()) {
    const auto* run = std::get_if<Run>(&command->action);
    if (run == nullptr || !run->timed) continue;
    core::Params params{{"pipeline", shared->script.pipelines[run->pipeline].name}};
    if (const std::int64_t nth = ++runs_of[run->pipeline]; nth > 1) params["run"] = nth;
    add(command, std::move(params));
  }
  if (!tasks.empty()) return tasks;
  add(nullptr, {});
  if (mode != core::Mode::check) {
    tasks[0].plan = [](const DeviceInfo&, const Compile&) -> Plan {
      throw core::Error(core::ErrorKind::failed, "with no RUN line, a script can only be checked");
    };
  }
  return tasks;
}

}  // namespace vkdyno::engine::amber
