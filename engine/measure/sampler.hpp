// Takes samples on one fresh device. This is the only place that submits timed work.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/gpu/gpu.hpp"
#include "engine/measure/instruments.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// A plan that is loaded and set up.
struct LoadedPlan {
  const TimedPlan* plan = nullptr;
  WorkloadId id = 0;
  /// See Trial::done. Plans that share all their buffers share this too.
  std::shared_ptr<std::uint64_t> done;
  Trial last;  ///< Its outputs were poisoned before this trial, and hold what it wrote.
  /// What the reset and the cache flush before each run take. The sampler finds it out.
  std::optional<double> preparation_ns;
  GpuCommands move_in;  ///< Brings back the contents of its exchanged buffers. See Loan.
};

/// Buffers that a plan takes from one that is loaded, in place of its own.
struct Loan {
  const LoadedPlan* lender = nullptr;
  std::map<std::uint32_t, std::uint32_t> buffers;  ///< The lender's index, by the borrower's.
  /// Buffers, lent or borrowed, in which the other plan has other contents. Each plan keeps a copy
  /// of its own, and puts it back when its turn comes.
  std::set<std::uint32_t> exchanged;
};

struct SampleShape {
  std::uint32_t size = 1;
  /// A short kernel runs this often in a sample, whose time is the mean. The runs follow each other
  /// in one timed span. Where each needs a reset or a cold cache first, each has a span of its own.
  std::uint32_t repeats = 1;
  double expected_ns = 0;  ///< Of one run. It keeps submissions short.
};

/// One sample to take. A list of them can interleave sizes and plans in any order.
struct SampleRequest {
  LoadedPlan* loaded = nullptr;
  SampleShape shape;
};

/// The reference kernel's time just before and just after some samples.
struct ReferenceTimes {
  double before_ns = 0;
  double after_ns = 0;
};

struct Samples {
  std::vector<double> ns;
  std::optional<ReferenceTimes> clock;  ///< CPU devices have none.
};

/// A burst of work that is meant to raise the clock.
struct Burst {
  core::Seconds host{};
  double device_ns = 0;
  double reference_ns = 0;  ///< At its end.
};

class Sampler {
 public:
  Sampler(Gpu& gpu, const Instruments& instruments) : gpu_(gpu), instruments_(instruments) {}

  Gpu& gpu() const { return gpu_; }

  /// The plan must outlive the result. Zeros take the place of the files of the buffers in
  /// `unread`.
  LoadedPlan load(const TimedPlan& plan, const Loan& loan = {},
                  const std::set<std::uint32_t>& unread = {});
  void unload(const LoadedPlan& loaded) { gpu_.unload(loaded.id); }

  /// The samples in order, in as few submissions as is safe.
  Samples sample(std::span<const SampleRequest> order) { return sample(order, false); }

  /// A warm-up, and then this many samples, or just three if those agree. Where they are few and
  /// mostly disturbed, it takes twice as many again: a stray round takes dozens to outweigh.
  /// A short kernel's samples each have a submission of their own instead, since an H100 runs all
  /// dispatches of one command buffer faster or slower by a percent.
  Samples round(const SampleRequest& request, std::size_t count);

  /// The time of a dispatch that does nothing.
  double empty_ns();
  /// The steps in which the device's timer counts. They may be larger than its stated period.
  double timer_step_ns();
  /// How finely these samples of the plan were timed.
  double resolution_ns(const TimedPlan& plan, const SampleShape& shape, std::span<const double> ns);

  /// See Instruments::load().
  Burst burst(std::uint32_t chains);

 private:
  class Submissions;

  Samples sample(std::span<const SampleRequest> order, bool apart);
  void probe_timer();
  Batch preparation(const LoadedPlan& loaded, bool poisoned);
  double preparation_ns(LoadedPlan& loaded, bool poisoned);
  void add_run(Submissions& queue, const SampleRequest& request, bool poisoned, double timed_ns);
  std::size_t add_sample(Submissions& queue, const SampleRequest& request, bool poisoned);
  double time_from_submission(Span span, const TimedPlan& plan);
  void add_probes(Batch& batch, const Dispatch& probe, std::size_t count);
  WorkloadId probes();
  std::vector<double> submit(const Batch& batch);

  Gpu& gpu_;
  const Instruments& instruments_;
  std::optional<WorkloadId> probes_;
  std::optional<LoadedPlan> flusher_;
  std::optional<WorkloadId> last_run_;  ///< Whose contents exchanged buffers have.
  std::optional<double> empty_ns_;
  double timer_step_ns_ = 0;
};

}  // namespace vkdyno::engine
