#include "engine/measure/sizing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "core/error.hpp"
#include "engine/measure/timer.hpp"

namespace vkdyno::engine {
namespace {

bool near_two(double ratio) {
  return ratio >= 1.6 && ratio <= 2.5;
}

/// The times of two sizes, pair by pair, net of an empty dispatch.
struct Pairs {
  std::vector<double> single;
  std::vector<double> twice;

  void take(Sampler& sampler, const Variant& variant, std::mt19937_64& random) {
    constexpr int pairs = 3;
    const Variant doubled{variant.subject, 2 * variant.size, 2 * variant.expected_ns};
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

}  // namespace

double target_ns(Sampler& sampler) {
  // Below the floor, a wide GPU spends a visible share of a dispatch filling and draining.
  return std::clamp(100 * sampler.empty_ns(), 0.4e6, 50e6);
}

Calibration calibrate(Sampler& sampler, Subject& subject, std::optional<std::int64_t> earlier) {
  const SizeRange range = subject.plan->sizes.value_or(SizeRange{});
  const double target = target_ns(sampler);
  Calibration result{{&subject, range.min}};
  Variant& variant = result.variant;
  // The first dispatch may include the driver's code generation.
  variant.expected_ns = sampler.sample({&variant, 1}).ns[0];
  while (true) {
    result.samples = sampler.sample(std::vector(2, variant));
    variant.expected_ns = std::ranges::min(result.samples.ns);
    if (variant.expected_ns >= target || variant.size >= range.max) break;
    const double shortfall = std::clamp(target / std::max(variant.expected_ns, 1.0), 2.0, 16.0);
    const std::uint32_t factor =
        std::min(std::bit_floor(static_cast<std::uint32_t>(shortfall)), range.max / variant.size);
    variant.size *= factor;
    variant.expected_ns *= factor;
  }
  if (subject.plan->sizes && variant.expected_ns < 3 * sampler.empty_ns()) {
    throw core::Error(core::ErrorKind::failed,
                      std::format("the work does not scale: even at size {} it takes little more "
                                  "time than an empty dispatch",
                                  variant.size));
  }
  if (earlier && *earlier >= range.min && *earlier <= range.max) {
    const double expected_ns = variant.expected_ns * static_cast<double>(*earlier) / variant.size;
    if (expected_ns >= target / 4 && expected_ns <= 8 * target) {
      variant = {&subject, static_cast<std::uint32_t>(*earlier), expected_ns};
    }
  }
  return result;
}

bool confirm_scaling(Sampler& sampler, const Variant& variant, std::mt19937_64& random) {
  constexpr std::size_t max_pairs = 48;
  Pairs pairs;
  while (pairs.single.size() < max_pairs) {
    pairs.take(sampler, variant, random);
    const auto ratios = pairs.sorted_ratios();
    const bool fastest_agree = near_two(pairs.ratio_of_fastest());
    // A few pairs are enough only when they all agree.
    const bool pairs_agree =
        ratios.size() < 9 ? std::ranges::all_of(ratios, near_two) : near_two(median(ratios));
    if (fastest_agree && pairs_agree) return true;
    // Work that was folded away flatters the device, so at the last look it gets no benefit of
    // doubt.
    const bool flatters = ratios.size() >= max_pairs && !pairs_agree &&
                          std::max(median(ratios), pairs.ratio_of_fastest()) < 2;
    if (!fastest_agree && (clearly_not_two(ratios) || flatters)) {
      throw core::Error(core::ErrorKind::failed,
                        std::format("the work does not scale: twice the size ({} for {}) takes "
                                    "{:.2f} times as long",
                                    2 * variant.size, variant.size, median(ratios)));
    }
  }
  return false;
}

}  // namespace vkdyno::engine
