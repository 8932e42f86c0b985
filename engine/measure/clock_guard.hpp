// An idle GPU lowers its clock, and is perfectly steady there, so no statistic can notice. The
// guard compares a reference kernel beside the samples with that kernel's own time after sustained
// load. It learns that time for each driver, so that a slower compiler is not taken for a clock.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "engine/measure/sampler.hpp"

namespace vkdyno::engine {

class ClockGuard {
 public:
  struct Guarded {
    Samples samples;
    /// How much slower the reference was than after sustained load, if that is more than noise.
    std::optional<double> throttling;
  };

  /// A clock that has just climbed runs a percent or two high. Rough samples can bear that.
  enum class Accuracy { full, rough };

  /// Loads a GPU until its clock is up, and learns the reference's time there. It comes first.
  /// A clock that is steady at `known_ns` from the start needs little load, and nothing is learnt.
  std::optional<double> warm_up(Sampler& sampler, double known_ns = 0);

  /// Takes samples, and takes them again, twice at most, if more load then makes the reference
  /// faster. Throws `failed` when the clock will not stay up, or the timer counts too slowly. A CPU
  /// device has no clock to guard, so only its timer is checked.
  Guarded run(Sampler& sampler, core::FunctionRef<Samples()> take,
              Accuracy accuracy = Accuracy::full);

 private:
  bool apply_load(Sampler& sampler, Accuracy accuracy, double known_ns = 0);
  bool accept_if_back(double reference_ns);
  void notice_faster(double reference_ns);
  void check_cpu_timer(Sampler& sampler);

  /// The reference's time at the best clock that the device has kept up.
  std::optional<double> sustained_ns_;
  double attainable_ns_ = 0;  ///< Its time after the last load. Heat can raise it during a job.
  double tolerance_ = 1;      ///< Up to this ratio, two of its times differ only by noise.
  int faster_in_a_row_ = 0;   ///< Rounds in which it was far faster than `sustained_ns_`.
  std::optional<double> cpu_timer_share_;
};

}  // namespace vkdyno::engine
