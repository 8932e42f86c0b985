#include "stats/bisect/focus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace vkdyno::stats {
namespace {

/// In proportion to what a value tells about a commit that is past the step with this probability.
double information(double past) {
  return past * (1 - past);
}

std::span<const std::size_t> skipped_within(const Evidence& evidence, std::size_t gap) {
  return {std::ranges::upper_bound(evidence.skipped, evidence.stations[gap].last),
          std::ranges::lower_bound(evidence.skipped, evidence.stations[gap + 1].first)};
}

struct Choice {
  std::size_t commit = 0;
  double worth = -1;

  void consider(std::size_t other, double its_worth) {
    if (its_worth > worth) *this = {other, its_worth};
  }
};

/// Broken commits come in runs, so a commit is the less likely to build the nearer it is to one.
void consider_new(Choice& choice, const Evidence& evidence, std::size_t gap, double before,
                  double share) {
  const auto start = static_cast<double>(evidence.stations[gap].last);
  const auto end = static_cast<double>(evidence.stations[gap + 1].first);
  const double ideal = start + (end - start) * std::clamp((0.5 - before) / share, 0.0, 1.0);
  const auto skipped = skipped_within(evidence, gap);
  for (std::size_t run = 0; run <= skipped.size(); ++run) {
    const bool after_skip = run > 0;
    const bool before_skip = run < skipped.size();
    const double low = after_skip ? static_cast<double>(skipped[run - 1]) : start;
    const double high = before_skip ? static_cast<double>(skipped[run]) : end;
    if (high - low < 2) continue;
    const auto clear_by = [&](double distance) {
      return distance / (distance + (end - start) / 8);
    };
    for (const double wanted : {ideal, (low + high) / 2}) {
      const double commit = std::clamp(std::round(wanted), low + 1, high - 1);
      const double builds =
          (after_skip ? clear_by(commit - low) : 1) * (before_skip ? clear_by(high - commit) : 1);
      choice.consider(static_cast<std::size_t>(commit),
                      builds * information(before + share * (commit - start) / (end - start)));
    }
  }
}

}  // namespace

Focus focus_on_largest(const Posterior& posterior) {
  const double direction = posterior.ends_difference < 0 ? -1 : 1;
  std::vector<double> counted{0};  // The expected number of steps before each station.
  std::vector<double> sizes;
  for (const Gap& gap : posterior.gaps) {
    counted.push_back(counted.back() + (direction > 0 ? gap.up : gap.down));
    sizes.push_back(direction * gap.rise / std::max(gap.up + gap.down, 1e-300));
  }

  // Of all runs of gaps that hold one expected step, the one in which the level moves most.
  Focus best{.size = -1, .steps = counted.back()};
  const auto consider = [&](double from) {
    from = std::max(0.0, std::min(from, counted.back() - 1));
    Focus focus{.steps = best.steps};
    for (std::size_t gap = 0; gap < sizes.size(); ++gap) {
      const double overlap = std::min(counted[gap + 1], from + 1) - std::max(counted[gap], from);
      focus.shares.push_back(std::max(overlap, 0.0));
      focus.size += focus.shares.back() * std::max(sizes[gap], 0.0);
    }
    if (focus.size > best.size) best = std::move(focus);
  };
  for (const double edge : counted) {
    consider(edge);
    consider(edge - 1);
  }
  return best;
}

std::size_t most_telling(const Evidence& evidence, const Focus& focus, double build_cost) {
  const double total = std::accumulate(focus.shares.begin(), focus.shares.end(), 0.0);
  Choice built;
  Choice fresh;
  double before = 0;
  for (std::size_t gap = 0; gap < focus.shares.size(); ++gap) {
    const double share = focus.shares[gap] / total;
    built.consider(evidence.stations[gap].first, information(before));
    if (share > 0) consider_new(fresh, evidence, gap, before, share);
    before += share;
  }
  if (fresh.worth < 0) return built.commit;
  // How likely a commit is to build decides among new ones, but is no reason to stay.
  const auto gap = std::ranges::lower_bound(evidence.stations, fresh.commit, {}, &Station::first) -
                   evidence.stations.begin() - 1;
  const double passed = std::accumulate(focus.shares.begin(), focus.shares.begin() + gap, 0.0);
  const double worth =
      information(std::clamp(0.5, passed / total, (passed + focus.shares[gap]) / total));
  // A build serves several values, so it weighs less than its cost.
  return worth > built.worth * std::sqrt(1 + build_cost) ? fresh.commit : built.commit;
}

bool is_closed(const Evidence& evidence, std::size_t gap) {
  return evidence.stations[gap].last + skipped_within(evidence, gap).size() + 1 ==
         evidence.stations[gap + 1].first;
}

}  // namespace vkdyno::stats
