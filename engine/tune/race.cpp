#include "engine/tune/race.hpp"

#include <algorithm>
#include <cmath>

#include "stats/compare/change.hpp"

namespace vkdyno::engine {
namespace {

std::span<const double> times_of(const Measurement& one) {
  return one.record.deciding_rounds().at("time");
}

bool has_failed(const Measurement* one) {
  return one->record.common.status != core::Status::ok;
}

void start_final(Heat& heat) {
  constexpr std::size_t most_finalists = 8;
  heat.winner = heat.contenders.front();
  heat.contenders.resize(std::min(heat.contenders.size(), most_finalists));
  for (Measurement* one : heat.yardsticks) {
    if (!has_failed(one) && std::ranges::count(heat.contenders, one) == 0) {
      heat.contenders.push_back(one);
    }
  }
  for (Measurement* one : heat.contenders) one->record.forget_rounds();
}

/// For a final whose rounds are all taken. On a noisy device the race can choose the wrong one.
void review_final(Heat& heat) {
  const auto lag = [&](const Measurement* one) { return lag_of(*one, *heat.winner, 0.95).mean; };
  const auto best = std::ranges::min_element(heat.contenders, {}, lag);
  if (!heat.was_upset && *best != heat.present && lag(*best) < -tie_margin) {
    heat.was_upset = true;
    heat.winner = *best;
    for (Measurement* one : heat.contenders) one->record.forget_rounds();
  } else if (std::ranges::count(heat.contenders, heat.present) > 0) {
    const Lag behind = lag_of(*heat.present, *heat.winner, 0.95);
    if (behind.low <= 0 && behind.mean < tie_margin) heat.winner = heat.present;
  }
}

}  // namespace

Lag lag_of(const Measurement& one, const Measurement& behind, double confidence) {
  stats::Change change = stats::paired_change(times_of(behind), times_of(one), false);
  change.resolution = one.record.common.resolution;
  const auto [low, high] = change.interval(confidence).value_or(core::Interval{-1, INFINITY});
  return {change.relative().value_or(0), low, high};
}

std::vector<Group> RacePolicy::next_round() {
  std::vector<Group> groups;
  for (Heat& heat : heats_) {
    std::erase_if(heat.contenders, has_failed);
    if (heat.winner != nullptr && has_failed(heat.winner)) heat.winner = nullptr;
    if (heat.contenders.empty()) continue;
    if (heat.winner == nullptr) eliminate(heat);
    const auto is_over = [&] {
      return heat.winner != nullptr && heat.winner->record.round_count() >= final_rounds_;
    };
    if (is_over() && !heat.is_decided) review_final(heat);
    heat.is_decided = is_over();
    if (!heat.is_decided) groups.push_back(heat.contenders);
  }
  return groups;
}

/// This only chooses whom to measure afresh, so it can go by 80% intervals.
void RacePolicy::eliminate(Heat& heat) const {
  constexpr double confidence = 0.8;
  constexpr double indifference = 0.005;
  constexpr std::size_t most_rounds = 12;
  Group& contenders = heat.contenders;
  const std::size_t rounds = contenders.front()->record.round_count();
  if (rounds == 0) {
    if (contenders.size() == 1) start_final(heat);
    return;
  }
  const Measurement& yardstick = *contenders.front();
  std::ranges::sort(contenders, {}, [&](const Measurement* one) {
    return lag_of(*one, yardstick, confidence).mean;
  });
  const Measurement& leader = *contenders.front();
  const auto least_lag = [&](const Measurement* one) {
    return one == &leader ? 0 : lag_of(*one, leader, confidence).low;
  };
  for (const Measurement* one : contenders) {
    heat.lags[one] = lag_of(*one, leader, confidence).mean;
  }
  std::erase_if(contenders, [&](const Measurement* one) { return least_lag(one) > tie_margin; });
  const bool decided = std::ranges::all_of(
      contenders, [&](const Measurement* one) { return least_lag(one) > -indifference; });
  if (decided || rounds >= most_rounds || (budget_spent_ && rounds >= 3)) start_final(heat);
}

}  // namespace vkdyno::engine
