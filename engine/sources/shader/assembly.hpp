// Joins a kernel's stages, buffers and images into a plan.
#pragma once

#include <memory>
#include <vector>

#include "engine/safety/checked_run.hpp"
#include "engine/sources/shader/expect.hpp"

namespace vkdyno::engine {

/// What is left of max_job_data.
using DataBudget = std::shared_ptr<std::uint64_t>;

class Assembly {
 public:
  /// Binds every descriptor, and chooses the sizes that the description leaves open.
  Assembly(Context& context, std::vector<Stage> stages, const DeviceInfo& info, DataBudget budget);
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  /// Sets the plan's workload and all that depends on it.
  void fill(Context& context, const DeviceInfo& info, TimedPlan& plan);

  /// Runs the plan's checked copy, and lets guessed buffers grow until the shaders stay inside
  /// them. Throws `failed` where they never will. Then reports the work that was seen.
  void rehearse(Context& context, Gpu& gpu, TimedPlan& plan);

 private:
  std::array<std::uint64_t, 3> default_invocations(const Stage& stage) const;
  void add_dispatch(Context& context, Dispatch dispatch);
  void guess_sizes(const Stage& stage, const Dispatch& dispatch);
  void note_unused(const core::Description& description);
  void require_room(const DeviceInfo& info) const;
  void add_buffer(std::uint32_t index, TimedPlan& plan) const;
  void add_images(TimedPlan& plan) const;
  void add_programs(TimedPlan& plan) const;
  void add_expectations(Context& context, TimedPlan& plan);
  void grow(const Overrun& overrun, const DeviceInfo& info);
  void note_updates_in_place(const Findings& found, TimedPlan& plan);
  void doubt_expectations(Gpu& gpu, WorkloadId checked, const Findings& found,
                          TimedPlan& plan) const;
  bool is_spot_check(const Findings& found) const;
  void skip_needless_resets(const Findings& found, TimedPlan& plan) const;
  void note_unread(const Findings& found, TimedPlan& plan) const;

  std::vector<Stage> stages_;
  KernelResources resources_;
  GpuCommands timed_;
  std::vector<std::string> warnings_;
  DataBudget budget_;
  std::uint64_t spent_ = 0;
  FirstContents contents_;
  std::vector<ExpectedOutput> expected_;
};

}  // namespace vkdyno::engine
