#include "engine/measure/lineup.hpp"

#include <algorithm>
#include <array>

#include "stats/estimate.hpp"

namespace vkdyno::engine {
namespace {

/// One side during a round.
struct Turn : Entrant {
  std::optional<Subject> subject;
  ClockGuard::Guarded taken;

  Variant variant() { return measurement->variant(*subject); }
};

using Turns = std::array<Turn, 2>;

/// Pairs of samples in one submission, each pair in random order. A sample that should find its
/// own data in the caches is led in by one that does not count, and so is each side's first.
void interleave(Turns& turns, std::mt19937_64& random) {
  const std::size_t pairs = std::min(turns[0].measurement->samples_per_round(),
                                     turns[1].measurement->samples_per_round());
  std::vector<Variant> order;
  std::array<std::vector<std::size_t>, 2> counted;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const std::size_t first = random() % 2;
    for (const std::size_t side : {first, 1 - first}) {
      const Variant variant = turns.at(side).variant();
      const bool warm = variant.subject->plan->cache == Cache::warm;
      if (pair == 0 || (warm && order.back().subject != variant.subject)) order.push_back(variant);
      counted.at(side).push_back(order.size());
      order.push_back(variant);
    }
  }
  Station& station = *turns[0].station;
  Sampler& sampler = station.sampler();
  const auto all = station.guard().run(sampler, [&] { return sampler.sample(order); });
  for (const std::size_t side : {0U, 1U}) {
    Turn& turn = turns.at(side);
    turn.taken = {{{}, all.samples.clock}, all.throttling};
    for (const std::size_t at : counted.at(side))
      turn.taken.samples.ns.push_back(all.samples.ns[at]);
  }
}

/// Each side has run alone by now, so a failure here is no more the one's than the other's.
bool sample_in_turns(Turns& turns, std::mt19937_64& random) {
  try {
    interleave(turns, random);
    return true;
  } catch (const std::exception& error) {
    for (const Turn& turn : turns) turn.measurement->fail("sampling both sides", error);
    return false;
  }
}

bool run_alone(const Entrant& entrant, std::mt19937_64& random) {
  return entrant.measurement->run_round(entrant.station->sampler(), entrant.station->guard(),
                                        random);
}

bool sample_alone(Turn& turn) {
  const auto taken =
      turn.measurement->sample(turn.station->sampler(), turn.station->guard(), *turn.subject);
  if (taken) turn.taken = *taken;
  return taken.has_value();
}

}  // namespace

void Lineup::run_round(std::mt19937_64& random) {
  const auto running = [](const Entrant& entrant) { return !entrant.measurement->finished(); };
  if (std::ranges::count_if(entrants_, running) == 2) {
    if (!run_together(random)) {
      for (const Entrant& entrant : entrants_) entrant.station->release();
    } else if (is_settled()) {
      out_of_budget();
    }
    return;
  }
  const Entrant& alone = *std::ranges::find_if(entrants_, running);
  if (!run_alone(alone, random)) alone.station->release();
  // With no partner there is no verdict to wait for.
  if (rule_ != nullptr) out_of_budget();
}

bool Lineup::run_together(std::mt19937_64& random) {
  // Whoever is first gets other memory. Left to chance alone, one side would be first in all of
  // five rounds too often, so each order is followed by its opposite.
  head_first_ = rounds_together_++ % 2 == 0 ? random() % 2 == 0 : !head_first_;
  Turns turns{Turn{entrants_[head_first_ ? 1 : 0]}, Turn{entrants_[head_first_ ? 0 : 1]}};
  if (!turns[0].measurement->takes_samples()) {
    return std::ranges::all_of(turns, [&](const Turn& turn) { return run_alone(turn, random); });
  }
  for (Turn& turn : turns) {
    turn.subject =
        turn.measurement->begin_round(turn.station->sampler(), turn.station->guard(), random);
    if (!turn.subject) return false;
  }
  if (rounds_together_ == 1) Measurement::share_size(*turns[0].measurement, *turns[1].measurement);

  const bool one_driver = turns[0].station == turns[1].station;
  if (one_driver ? !sample_in_turns(turns, random) : !std::ranges::all_of(turns, sample_alone)) {
    return false;
  }
  const auto& first = turns[0].taken.samples.ns;
  const auto& second = turns[1].taken.samples.ns;
  const auto [first_ns, second_ns] = one_driver
                                         ? stats::paired_medians(first, second)
                                         : std::pair(stats::median(first), stats::median(second));
  const auto end = [&](const Turn& turn, double ns) {
    return turn.measurement->end_round(turn.station->sampler(), *turn.subject, turn.taken, ns,
                                       random);
  };
  return end(turns[0], first_ns) && end(turns[1], second_ns);
}

bool Lineup::is_settled() const {
  const auto head = entrants_[1].measurement->timed_rounds();
  return std::ranges::all_of(entrants_[0].measurement->timed_rounds(), [&](const auto& base) {
    return !head.contains(base.first) || rule_->satisfied(base.second, head.at(base.first));
  });
}

void Lineup::out_of_budget() {
  for (const Entrant& entrant : entrants_) entrant.measurement->out_of_budget();
}

bool Lineup::finished() const {
  return std::ranges::all_of(entrants_, &Measurement::finished, &Entrant::measurement);
}

}  // namespace vkdyno::engine
