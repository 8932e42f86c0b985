// Takes samples on one fresh device. This is the only place that submits timed work.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/gpu/gpu.hpp"
#include "engine/measure/instruments.hpp"
#include "engine/measure/plan.hpp"

namespace vkdyno::engine {

/// A plan that is loaded and set up.
struct Subject {
  const Plan* plan = nullptr;
  Slot slot = 0;
  std::uint64_t done = 0;
  Trial last;  ///< Its outputs were poisoned before this trial, and hold what it wrote.
};

/// One sample to take. A list of them can interleave sizes and subjects in any order.
struct Variant {
  Subject* subject = nullptr;
  std::uint32_t size = 1;
  double expected_ns = 0;  ///< Keeps submissions short.
};

/// The reference kernel's time just before and just after some samples.
struct ClockReading {
  double before_ns = 0;
  double after_ns = 0;
};

struct Samples {
  std::vector<double> ns;
  std::optional<ClockReading> clock;  ///< CPU devices have none.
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

  /// The plan must outlive the subject.
  Subject load(const Plan& plan);
  void unload(const Subject& subject) { gpu_.unload(subject.slot); }

  /// One sample of each variant, in order, in as few submissions as is safe.
  Samples sample(std::span<const Variant> order);

  /// A warm-up, and then this many samples, or just three if those agree. Where they are few and
  /// mostly disturbed, it takes twice as many again: a stray round takes dozens to outweigh.
  Samples round(const Variant& variant, std::size_t count);

  /// The time of a dispatch that does nothing.
  double empty_ns();

  Burst burst(std::size_t dispatches);

 private:
  void add_sample(Batch& batch, const Variant& variant, bool poisoned);
  double time_from_submission(Span span, const Plan& plan);
  void add_probes(Batch& batch, const Dispatch& probe, std::size_t count);
  Slot probes();
  std::vector<double> submit(const Batch& batch);

  Gpu& gpu_;
  const Instruments& instruments_;
  std::optional<Slot> probes_;
  std::optional<Subject> flusher_;
  std::optional<double> empty_ns_;
};

}  // namespace vkdyno::engine
