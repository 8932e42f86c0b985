#include "engine/measure/clock_guard.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <vector>

#include "core/base/error.hpp"
#include "stats/estimate/estimate.hpp"

namespace vkdyno::engine {
namespace {

using namespace std::chrono_literals;

/// Even at full clock the reference's time moves by half of this, so a smaller ratio means nothing.
constexpr double least_tolerance = 1.03;
/// Samples are refused when the clock stays this many times the tolerance too low.
constexpr double refused_beyond_tolerance = 1.07;
constexpr int max_redos = 2;

/// A clock climbs through steady steps, so it counts as settled only after this long at one.
constexpr core::Seconds settling = 400ms;
/// At a level where it has settled before, this is long enough to learn the noise.
constexpr core::Seconds confirming = 25ms;
constexpr core::Seconds longest_load = 3s;

/// Under full load, a working timer counts at least this share of the time that the host sees pass.
constexpr double least_timer_share = 0.25;

/// Keeps a device busy, in bursts that grow to about 5 ms.
class Load {
 public:
  explicit Load(Sampler& sampler) : sampler_(sampler) {}

  /// Returns the reference's time at the end of the burst.
  double burst() {
    const Burst burst = sampler_.burst(chains_);
    elapsed += burst.host;
    timer_share = std::max(timer_share, burst.device_ns / (burst.host.count() * 1e9));
    if (burst.host < 5ms && chains_ < 1024) chains_ *= 2;
    return burst.reference_ns;
  }

  core::Seconds elapsed{};
  double timer_share = 0;  ///< The largest share of a burst's time that the device's timer counted.

 private:
  Sampler& sampler_;
  std::uint32_t chains_ = 1;
};

void require_timer_share(double share) {
  if (share >= least_timer_share) return;
  throw core::Error(
      core::ErrorKind::failed,
      std::format("the device's timer counted at most {:.1f}% of the time that passed "
                  "under full load: its period is wrong, or it does not wait for work",
                  100 * share));
}

/// The ratio that noise alone can give two of these times: about six standard deviations. It goes
/// by the median step from one to the next, which neither interruptions nor a change of clock move.
double noise_ratio(std::span<const double> times) {
  std::vector<double> steps{0};
  for (std::size_t i = 1; i < times.size(); ++i)
    steps.push_back(std::abs(times[i] / times[i - 1] - 1));
  return 1 + 6 * stats::median(std::move(steps));
}

}  // namespace

std::optional<double> ClockGuard::warm_up(Sampler& sampler, double known_ns) {
  const bool waited = apply_load(sampler, Accuracy::full, known_ns);
  sustained_ns_ = attainable_ns_;
  return waited ? sustained_ns_ : std::nullopt;
}

ClockGuard::Guarded ClockGuard::run(Sampler& sampler, core::FunctionRef<Samples()> take,
                                    Accuracy accuracy) {
  if (sampler.gpu().info().is_cpu()) {
    check_cpu_timer(sampler);
    return {take()};
  }
  for (int redos = 0;; ++redos) {
    Guarded guarded{take()};
    const auto [before_ns, after_ns] = *guarded.samples.clock;
    // A clock that is low only afterwards was pulled down by the samples themselves.
    if (before_ns > attainable_ns_ * tolerance_) {
      apply_load(sampler, accuracy);
      const double drop = before_ns / attainable_ns_;
      if (drop > tolerance_ && redos < max_redos) continue;
      if (drop > tolerance_ * refused_beyond_tolerance) {
        throw core::Error(core::ErrorKind::failed,
                          std::format("the device's clock keeps dropping: the reference kernel "
                                      "took {:.2f} times as long as under load",
                                      drop));
      }
    }
    const double slowest_ns = std::max(before_ns, after_ns);
    notice_faster(slowest_ns);
    if (slowest_ns > *sustained_ns_ * tolerance_)
      guarded.throttling = slowest_ns / *sustained_ns_ - 1;
    return guarded;
  }
}

/// The load may have met a hot device or another process. A standard that stayed so slow would let
/// a low clock pass for the rest of the job.
void ClockGuard::notice_faster(double reference_ns) {
  const bool far_faster = reference_ns * tolerance_ * refused_beyond_tolerance < *sustained_ns_;
  faster_in_a_row_ = far_faster ? faster_in_a_row_ + 1 : 0;
  // One round may have caught a brief boost.
  if (faster_in_a_row_ > 1) sustained_ns_ = reference_ns;
  if (reference_ns * tolerance_ < attainable_ns_) {
    attainable_ns_ = std::max(reference_ns, *sustained_ns_);
  }
}

bool ClockGuard::accept_if_back(double reference_ns) {
  if (!sustained_ns_ || reference_ns > *sustained_ns_ * tolerance_) return false;
  attainable_ns_ = std::max(reference_ns, *sustained_ns_);
  return true;
}

/// Keeps the device busy until the reference stops improving, and learns its time and its noise
/// there. A clock that had to climb gets the full time to settle, because it overshoots. False
/// where the clock was already at a level that it is known to keep.
bool ClockGuard::apply_load(Sampler& sampler, Accuracy accuracy, double known_ns) {
  Load load(sampler);
  std::vector<double> at_level{load.burst()};
  if (accept_if_back(at_level.front())) return false;
  const auto is_as_known = [&] {
    const double level_ns = stats::median(at_level);
    return std::max(level_ns, known_ns) <= least_tolerance * std::min(level_ns, known_ns);
  };
  core::Seconds improved_at = load.elapsed;
  while (load.elapsed - improved_at < (is_as_known() ? confirming : settling) &&
         load.elapsed < longest_load) {
    const double reference_ns = load.burst();
    if (accuracy == Accuracy::rough && accept_if_back(reference_ns)) return false;
    if (reference_ns * least_tolerance < at_level.front()) {
      improved_at = load.elapsed;
      at_level.clear();
      known_ns = 0;
    }
    at_level.push_back(reference_ns);
  }
  // Only here is the device known to be busy all the time, so only here does a slow timer show.
  require_timer_share(load.timer_share);
  attainable_ns_ = stats::median(at_level);
  tolerance_ = std::max(least_tolerance, noise_ratio(at_level));
  return !is_as_known();
}

/// A busy host may delay any one burst, so it takes a whole second of them to fail.
void ClockGuard::check_cpu_timer(Sampler& sampler) {
  if (!cpu_timer_share_) {
    Load load(sampler);
    while (load.timer_share < least_timer_share && load.elapsed < 1s) load.burst();
    cpu_timer_share_ = load.timer_share;
  }
  require_timer_share(*cpu_timer_share_);
}

}  // namespace vkdyno::engine
