// The one interface to a device. Vulkan implements it inside a runner, `Runner` carries it across
// the process boundary, and tests put a fake in its place.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/time.hpp"
#include "engine/gpu/device_info.hpp"
#include "engine/gpu/workload.hpp"

namespace vkdyno::engine {

/// Steps of one workload. A timed span is: barrier, timestamp, steps, timestamp.
struct Span {
  WorkloadId workload = 0;
  GpuCommands steps;
  bool timed = false;
  /// For a span that is alone in its batch: the submission holds nothing else, not even a barrier.
  /// If it is timed too, that gives Timing::submitted, and needs `calibratedMonotonicClock`.
  bool bare = false;
  bool polled = false;  ///< For a bare span: the host asks for the fence until it is signalled.
  /// Each barrier, but for one before a timestamp, covers only the commands on its two sides, as in
  /// a real program. A full one takes an H100 3 µs longer, which is as long as many a kernel.
  bool narrow_barriers = false;
};

/// One submission.
using Batch = std::vector<Span>;

/// As the device reports it, unchecked.
struct Timing {
  std::vector<std::uint64_t> ticks;  ///< Two for each timed span.
  core::Seconds host{};              ///< From submission to fence, by the host's clock.
  std::uint64_t submitted = 0;       ///< The device's tick at submission. See Span::bare.
};

struct Statistic {
  std::string name;
  double value = 0;
};

/// Asks for the pipelines of a workload to be built, timed and freed again.
struct BuildRequest {
  Workload workload;
  bool dispatch = false;     ///< Each is dispatched with no workgroups, so none of its code runs.
  bool statistics = false;   ///< In place of the times, since asking for them changes those.
  bool disassembly = false;  ///< Beside the statistics.
  Program warm_up;           ///< Built first in each process, while the driver loads its compiler.
};

/// Sums over the programs.
struct Build {
  core::Seconds creation{};
  core::Seconds first_dispatch{};  ///< What it takes longer than the second.
  core::Seconds cached{};          ///< A second creation, from the cache that the first filled.
  bool cache_hit = false;          ///< The driver says that a first creation compiled nothing.
  std::vector<Statistic> statistics;
  std::string disassembly;
};

/// Calls wait until the device is done. After an exception the object is of no further use.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual WorkloadId load(const Workload& workload) = 0;
  virtual void unload(WorkloadId id) = 0;
  virtual Timing submit(const Batch& batch) = 0;
  /// The ranges' contents, end to end.
  virtual Bytes read(WorkloadId id, const std::vector<Range>& ranges) = 0;
  virtual Build build(const BuildRequest& request) = 0;

  /// The driver's pipeline cache of what load() has compiled. Empty unless it has grown since this
  /// or reuse() was last called.
  virtual Bytes compiled() { return {}; }
  /// Spares load() what is in these pipeline caches, which this driver has made.
  virtual void reuse(const std::vector<Bytes>& /*caches*/) {}
  /// Empties the pipeline cache. What is loaded stays.
  virtual void clear_cache() {}

  /// Returns at once, while other threads build the workload's programs in their order. Nothing may
  /// be timed until precompiled() has answered for all of them.
  virtual void precompile(const Workload& /*workload*/) {}
  /// Waits for the next program. Returns a pipeline cache for it, and for each after it that is
  /// built too. That of a program that could not be built is empty.
  virtual std::vector<Bytes> precompiled() { return {Bytes()}; }
};

/// The devices of the drivers that one process has loaded.
class Platform {
 public:
  Platform() = default;
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  virtual ~Platform() = default;

  /// A driver's `build` is known only once its device is open.
  virtual std::vector<core::Device> devices() = 0;
  virtual std::unique_ptr<Gpu> open(std::size_t index) = 0;
};

}  // namespace vkdyno::engine
