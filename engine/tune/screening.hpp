// The first stage of tuning one shape: each setting is compiled, tried as a checked copy, judged by
// its output, and given a few samples.
#pragma once

#include <chrono>
#include <map>

#include "engine/measure/rounds.hpp"
#include "engine/tune/referee.hpp"
#include "engine/tune/space.hpp"
#include "stats/search/grid_search.hpp"

namespace vkdyno::engine {

class Screening {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// All but the space must outlive it.
  Screening(SettingSpace space, const core::JobSpec& spec, DeviceSession& session, RoundLoop& loop);

  /// Tries the present setting, then `first`, and then what the search proposes, until all are
  /// tried, the job's `max_settings` are, or the deadline has passed. Another call goes on from
  /// there.
  void search(const std::vector<core::Params>& first, Deadline deadline);
  /// Tries those that the space allows and that have not been tried.
  void try_all(const std::vector<core::Params>& choices, Deadline deadline = Deadline::max());

  /// Frees what it keeps on the device.
  void unload();

  /// The right settings that were run, the fastest first.
  std::vector<Candidate*> leaders();
  /// Among those that it was asked to try. Without one, the present setting has beaten nothing.
  bool has_right_setting() const;
  /// The one that was run for this choice, if it is right.
  Candidate* find_right(const core::Params& choice);
  /// Makes the candidate's measurement again if it was dropped. Null when that fails.
  Measurement* measurement_of(Candidate& candidate);

  const SettingSpace& space() const { return space_; }
  const Referee& referee() const { return referee_; }
  const std::map<core::Params, Candidate>& candidates() const { return candidates_; }
  const std::optional<core::Params>& present() const { return present_; }
  std::int64_t size() const { return static_cast<std::int64_t>(std::min(search_.size(), 1e18)); }
  std::int64_t tried() const { return tried_; }
  /// How many it tries, given the time.
  std::int64_t quota() const { return std::min(size(), spec_.max_settings.value_or(INT64_MAX)); }

 private:
  void try_present();
  std::vector<Candidate*> prepare(const std::vector<core::Params>& choices);
  bool check(Candidate& candidate);
  Referee::Standing standing_of(const core::Params& choice) const;
  void rank(Candidate& candidate, bool can_run);
  double time(Candidate& candidate);
  void report(const Candidate& candidate);
  void drop_the_slow();

  SettingSpace space_;
  const core::JobSpec& spec_;
  DeviceSession& session_;
  RoundLoop& loop_;
  Referee referee_;
  stats::GridSearch search_;
  std::map<core::Params, Candidate> candidates_;
  std::map<std::string, Candidate*> by_code_;
  std::optional<core::Params> present_;
  std::vector<core::Params> postponed_;  ///< The search proposed them, and the time ran out.
  /// The setting that lends its buffers to the others while they are timed, and its load.
  Candidate* lender_ = nullptr;
  LoadedPlan lent_;
  std::size_t lent_on_device_ = 0;  ///< See DeviceSession::current_device().
  std::optional<double> best_seconds_;
  std::uint32_t loop_limit_ = 0;  ///< See Checks.
  std::int64_t tried_ = 0;
};

}  // namespace vkdyno::engine
