// What takes its rounds together: one case, or the base and the head of a pair.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "engine/measure/measurement.hpp"
#include "engine/measure/station.hpp"
#include "stats/paired.hpp"

namespace vkdyno::engine {

/// A case, and where it runs.
struct Entrant {
  Measurement* measurement = nullptr;
  Station* station = nullptr;
};

class Lineup {
 public:
  /// With two, the base comes first. `rule` is a paired job's, and must outlive it.
  Lineup(std::vector<Entrant> entrants, const stats::PairedRule* rule)
      : entrants_(std::move(entrants)), rule_(rule) {}

  void run_round(std::mt19937_64& random);
  void out_of_budget();

  bool finished() const;
  std::string label() const { return entrants_[0].measurement->label(); }

 private:
  /// False when a side failed, and left its device unfit for more.
  bool run_together(std::mt19937_64& random);
  bool is_settled() const;

  std::vector<Entrant> entrants_;
  const stats::PairedRule* rule_;
  std::size_t rounds_together_ = 0;
  bool head_first_ = false;
};

}  // namespace vkdyno::engine
