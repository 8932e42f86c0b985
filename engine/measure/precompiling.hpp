// A driver takes 0.1 s or more to build a pipeline, so those of many cases are built ahead, on all
// cores.
#pragma once

#include <map>
#include <span>

#include "engine/measure/measurement.hpp"

namespace vkdyno::engine {

struct Planned {
  const TimedPlan* plan = nullptr;
  bool own = false;  ///< See Task::own.
};

struct NeededPipelines {
  /// Each program once, with one small buffer in place of all that it binds.
  Workload workload;
  std::vector<std::size_t> counts;  ///< By plan: how many of them it and those before it need.
};

/// With the checked copies of users' own. Programs that bind anything but buffers are passed over.
NeededPipelines needed_pipelines(std::span<const Planned> all);

class Precompiling {
 public:
  /// Starts on the pipelines of one session's cases, where they are many and the device is a GPU.
  explicit Precompiling(const Group& cases);

  bool has_started() const { return session_ != nullptr; }

  /// Waits for this case's pipelines. True once all are built. Until then, nothing may be timed.
  bool await(const Measurement* one);
  void await_all() { await_first(SIZE_MAX); }

 private:
  bool await_first(std::size_t count);

  DeviceSession* session_ = nullptr;  ///< Null where nothing is built.
  std::map<const Measurement*, std::size_t> counts_;
};

}  // namespace vkdyno::engine
