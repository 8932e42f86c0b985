#include "engine/tasks.hpp"

#include <set>

#include "core/selector.hpp"
#include "engine/amber/tasks.hpp"
#include "engine/benchmarks/benchmark.hpp"
#include "engine/engine.hpp"
#include "engine/kernel/tasks.hpp"

namespace vkdyno::engine {
namespace {

std::vector<Task> entry_tasks(const core::Work& entry, core::Mode mode,
                              const KernelTasks& kernels) {
  if (entry.is_builtin()) return builtin_tasks({&entry, 1});
  if (!entry.amber.empty()) return amber::tasks_of(entry, mode);
  return kernels.of(entry);
}

}  // namespace

std::vector<Task> tasks_of(std::span<const core::Work> work, core::Mode mode) {
  core::select_cases(catalogue(), work);
  const KernelTasks kernels(mode);
  std::vector<Task> tasks;
  std::set<std::string> seen;
  for (const core::Work& entry : work) {
    for (Task& task : entry_tasks(entry, mode, kernels)) {
      if (!seen.insert(core::case_label(task.benchmark, task.params)).second) continue;
      task.own = !entry.is_builtin();
      tasks.push_back(std::move(task));
    }
  }
  return tasks;
}

}  // namespace vkdyno::engine
