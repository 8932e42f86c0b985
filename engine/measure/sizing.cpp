#include "engine/measure/sizing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <utility>

#include "core/error.hpp"
#include "stats/estimate.hpp"

namespace vkdyno::engine {
namespace {

bool near_two(double ratio) {
  return ratio >= 1.6 && ratio <= 2.5;
}

Variant resized(const Variant& variant, std::uint32_t size) {
  return {variant.subject, size, variant.expected_ns * size / variant.size};
}

/// The times of two sizes, pair by pair, net of an empty dispatch.
struct Pairs {
  std::vector<double> single;
  std::vector<double> twice;

  void take(Sampler& sampler, const Variant& variant, std::mt19937_64& random) {
    constexpr int pairs = 3;
    const Variant doubled = resized(variant, 2 * variant.size);
    std::vector<Variant> order;
    for (int i = 0; i < pairs; ++i) {
      order.insert(order.end(), {variant, doubled});
      std::shuffle(order.end() - 2, order.end(), random);
    }
    const double empty_ns = sampler.empty_ns();
    const Samples samples = sampler.sample(order);
    for (std::size_t i = 0; i < order.size(); ++i) {
      (order[i].size == variant.size ? single : twice)
          .push_back(std::max(samples.ns[i] - empty_ns, 1.0));
    }
  }

  std::vector<double> sorted_ratios() const {
    std::vector<double> ratios(single.size());
    std::ranges::transform(twice, single, ratios.begin(), std::divides{});
    std::ranges::sort(ratios);
    return ratios;
  }

  /// Noise only ever adds time, so this ratio survives a busy host best.
  double ratio_of_fastest() const { return std::ranges::min(twice) / std::ranges::min(single); }
};

/// Whether an interval of about 99.9% for the median, from the order of the ratios alone, lies
/// wholly to one side of what counts as 2.
bool clearly_not_two(const std::vector<double>& sorted) {
  const auto n = static_cast<double>(sorted.size());
  const double outside = std::floor((n - 3.3 * std::sqrt(n)) / 2);
  if (outside < 0) return false;
  const double low = sorted[static_cast<std::size_t>(outside)];
  const double high = sorted[sorted.size() - 1 - static_cast<std::size_t>(outside)];
  return !near_two(low) && !near_two(high) && (low > 2) == (high > 2);
}

struct Scaling {
  enum Verdict { confirmed, open, refuted };

  Verdict verdict = open;
  double ratio = 0;
  double fastest_ns = 0;  ///< Of the smaller size.
};

Scaling check_scaling(Sampler& sampler, const Variant& variant, std::mt19937_64& random) {
  constexpr std::size_t max_pairs = 48;
  Pairs pairs;
  while (true) {
    pairs.take(sampler, variant, random);
    const auto ratios = pairs.sorted_ratios();
    const auto found = [&](Scaling::Verdict verdict) {
      return Scaling{verdict, stats::median(ratios), std::ranges::min(pairs.single)};
    };
    const bool fastest_agree = near_two(pairs.ratio_of_fastest());
    // A few pairs are enough only when they all agree closely.
    const bool pairs_agree = ratios.size() < 9 ? ratios.front() > 1.9 && ratios.back() < 2.1
                                               : near_two(stats::median(ratios));
    if (fastest_agree && pairs_agree) return found(Scaling::confirmed);
    // A busy host's scheduler interrupts the longer sample more, and may never let it run through.
    const bool excused = sampler.gpu().info().is_cpu() && stats::median(ratios) > 2;
    if (!fastest_agree && clearly_not_two(ratios) && !excused) return found(Scaling::refuted);
    if (ratios.size() < max_pairs) continue;
    // Work that was folded away flatters the device, so it gets no benefit of the doubt.
    const bool flatters = !fastest_agree && !pairs_agree &&
                          std::max(stats::median(ratios), pairs.ratio_of_fastest()) < 2;
    return found(flatters ? Scaling::refuted : Scaling::open);
  }
}

core::Error does_not_scale(const std::string& evidence) {
  return {core::ErrorKind::failed, "the work does not scale: " + evidence};
}

/// Grows the variant until it reaches the target or `max`. Returns the last samples.
Samples calibrate(Sampler& sampler, Variant& variant, std::uint32_t max) {
  const double target = variant.subject->plan->stretch * target_ns(sampler);
  // The first dispatch may include the driver's code generation.
  variant.expected_ns = sampler.sample({&variant, 1}).ns[0];
  while (true) {
    Samples samples = sampler.sample(std::vector(2, variant));
    variant.expected_ns = std::ranges::min(samples.ns);
    if (variant.expected_ns >= target || variant.size >= max) return samples;
    const double shortfall = std::clamp(target / std::max(variant.expected_ns, 1.0), 2.0, 16.0);
    const auto factor = std::bit_floor(static_cast<std::uint32_t>(shortfall));
    variant = resized(variant, std::min(variant.size * factor, max));
  }
}

}  // namespace

double target_ns(Sampler& sampler) {
  // Below the floor, a wide GPU spends a visible share of a dispatch filling and draining.
  return std::clamp(100 * sampler.empty_ns(), 0.4e6, 50e6);
}

Sizing choose_size(Sampler& sampler, ClockGuard& guard, Subject& subject,
                   std::optional<std::int64_t> earlier, std::mt19937_64& random) {
  constexpr double room_to_grow_ns = 12e6;
  for (SizeRange range = subject.plan->sizes.value_or(SizeRange{});;) {
    Variant variant;
    guard.run(sampler, [&] {
      variant = {&subject, range.min};
      return calibrate(sampler, variant, range.max);
    });
    if (!subject.plan->sizes) return {variant};
    if (variant.size == range.max && variant.expected_ns < 3 * sampler.empty_ns()) {
      throw does_not_scale(std::format(
          "even at size {} it takes little more time than an empty dispatch", variant.size));
    }
    const double target = subject.plan->stretch * target_ns(sampler);
    if (earlier && std::cmp_greater_equal(*earlier, range.min) &&
        std::cmp_less_equal(*earlier, range.max) &&
        std::has_single_bit(static_cast<std::uint32_t>(*earlier))) {
      const Variant kept = resized(variant, static_cast<std::uint32_t>(*earlier));
      if (kept.expected_ns >= target / 4 && kept.expected_ns <= 8 * target) variant = kept;
    }

    const Scaling scaling = check_scaling(sampler, variant, random);
    const bool refuted = scaling.verdict == Scaling::refuted;
    // Calibration stops early on samples that were interrupted, and then overhead is all there is.
    const bool too_small = refuted || scaling.fastest_ns < target / 8;
    if (too_small && variant.size < range.max && scaling.fastest_ns < room_to_grow_ns) {
      range.min = std::min(std::bit_floor(4 * variant.size), range.max);
    } else if (refuted) {
      throw does_not_scale(std::format("twice the size ({} for {}) takes {:.2f} times as long",
                                       2 * variant.size, variant.size, scaling.ratio));
    } else {
      return {variant, scaling.verdict == Scaling::open};
    }
  }
}

}  // namespace vkdyno::engine
