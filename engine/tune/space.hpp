// The settings of one shape of one kernel: the values that `tune` gives and `where` allows.
#pragma once

#include <memory>
#include <optional>

#include "core/work/description.hpp"
#include "core/work/selector.hpp"
#include "engine/sources/shader/tasks.hpp"
#include "stats/search/forest.hpp"

namespace vkdyno::engine {

/// Takes out the macros and constants that these tuned names set. A formula elsewhere that needs
/// one, such as that of `groups`, stays and cannot be worked out: such a kernel has no form as it
/// is written.
core::Description without_names(core::Description description, const core::Sweep& tuned);

class SettingSpace {
 public:
  /// The work and the tasks must outlive it. A tuned name that the shape gives a value is not
  /// tuned.
  SettingSpace(const core::Work& work, core::Case shape, const ShaderTasks& tasks, DeviceInfo info);

  const core::Case& shape() const { return shape_; }
  std::vector<std::size_t> sizes() const;
  core::Params choice_at(const stats::GridPoint& point) const;
  /// Empty for a choice with other names or values than `tune` has.
  std::optional<stats::GridPoint> point_of(const core::Params& choice) const;
  /// By `where`, which can only judge a whole choice.
  bool allows(const core::Params& choice) const;

  /// Whether it gives every tuned name a value. Only the present setting may not.
  bool is_whole(const core::Params& choice) const { return choice.size() == values_.size(); }

  /// What the description's `chosen` has for this shape, which may be only some names or none.
  const core::Params& present() const { return present_; }
  /// Whether that is the winner of other shapes, which nobody has checked on this one.
  bool borrows_present() const { return borrows_present_; }
  /// Each name's first value, unless it has one in the present setting: what `run` uses.
  core::Params first_values() const;
  /// A tuned name that the present setting lacks is not set, so that the shader's own default
  /// holds.
  Task task_for(const core::Params& choice) const;

 private:
  core::Params with_shape(core::Params choice) const;

  const core::Work& work_;
  core::Case shape_;
  const ShaderTasks& tasks_;
  DeviceInfo info_;
  core::Sweep values_;
  core::Params present_;
  bool borrows_present_ = false;
  std::shared_ptr<const core::Work> present_work_;
};

}  // namespace vkdyno::engine
