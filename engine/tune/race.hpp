// The second stage of tuning. The leaders of each shape take their samples in turns, on the same
// buffers, and those that are clearly slower drop out. The best of several looks better than it is,
// so once a winner is chosen, the finalists' rounds are forgotten and taken afresh.
// The present setting stays unless those show the winner to be ahead of it.
#pragma once

#include <map>

#include "engine/measure/policy.hpp"

namespace vkdyno::engine {

/// The race of one shape.
struct Heat {
  Group contenders;  ///< Once there is a winner, the finalists.
  Group yardsticks;  ///< They are in the final, however slow: the present setting, for one.
  Measurement* present = nullptr;  ///< One of the yardsticks.
  Measurement* winner = nullptr;
  bool was_upset = false;  ///< A finalist beat the winner, so the final was taken again.
  bool is_decided = false;
  std::map<const Measurement*, double> lags;  ///< Behind the leader, when each last raced.
};

/// One's time over the other's, less 1, from rounds that they took together.
struct Lag {
  double mean = 0;
  double low = 0;
  double high = 0;
};
Lag lag_of(const Measurement& one, const Measurement& behind, double confidence);

/// A setting ties with the winner unless it is shown to be this much slower.
inline constexpr double tie_margin = 0.01;

class RacePolicy final : public RoundPolicy {
 public:
  /// The heats must outlive it.
  RacePolicy(std::span<Heat> heats, std::size_t final_rounds)
      : heats_(heats), final_rounds_(final_rounds) {}

  std::vector<Group> next_round() override;
  void review(const Group& /*group*/, bool budget_spent) override { budget_spent_ |= budget_spent; }

 private:
  void eliminate(Heat& heat) const;

  std::span<Heat> heats_;
  std::size_t final_rounds_;
  bool budget_spent_ = false;
};

}  // namespace vkdyno::engine
