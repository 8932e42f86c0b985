// Decides which settings of a shape give the right output. With `expect` for most of it, those that
// meet it do. Otherwise the settings are sorted by their outputs, and the right one is the present
// setting's, or with none, the one that most settings give. Nobody vouches for a majority or for a
// shader's defaults, so their output does not count if it is only a part of another setting's, or
// comes from only a part of what another reads. Nor do defaults count that are outvoted or alone,
// or a majority against the setting that `run` uses, unless that one has a fault in sight.
#pragma once

#include <deque>

#include "core/model/job.hpp"
#include "engine/measure/output_check.hpp"
#include "engine/tune/candidate.hpp"
#include "engine/tune/coverage.hpp"

namespace vkdyno::engine {

class Referee {
 public:
  /// The first two are the present setting. Without one, `run` uses each name's first value.
  enum class Standing { chosen, as_written, first_values, other };

  /// Both must outlive it.
  Referee(const core::JobSpec& spec, Random& random) : spec_(spec), random_(random) {}

  /// Runs the candidate, which has been rehearsed, and notes which output it gave. Only the
  /// first may have a standing. False when the run failed it.
  bool judge(Candidate& candidate, Standing standing);

  /// By what is known so far: a majority may still change.
  bool is_right(const Candidate& candidate) const;
  /// For one that ran, and is not right.
  std::string why_wrong(const Candidate& candidate) const;
  /// Why no output can be called right. Empty where one can.
  std::string doubt() const;
  core::Oracle oracle() const { return oracle_; }

  /// Others are compared with it, so its measurement must stay.
  bool needs(const Candidate& candidate) const;

  /// Frees the runs that it keeps on the device. It makes them again when it needs them.
  void unload();

 private:
  struct KnownOutput {
    Candidate* first = nullptr;
    std::size_t count = 1;
    std::optional<ReferenceRun> run;
    std::size_t device = 0;  ///< See DeviceSession::current_device(). The run ends with its device.
    Coverage coverage;       ///< Empty until it is needed.
    std::string gap;         ///< What it leaves unwritten and another setting writes.
    std::string unread;      ///< What it leaves unread and another setting reads.
    std::optional<std::vector<Touched>>
        touched;                      ///< Counted when it is needed. Empty if it cannot be.
    bool reads_less = false;          ///< Than the leading one.
    std::optional<bool> is_unsteady;  ///< Found out when it leads, and another differs from it.

    /// It is more common than the defaults' output, or nothing confirms that one.
    bool challenges(const KnownOutput& defaults) const {
      return this != &defaults && (count > defaults.count || defaults.count == 1);
    }
  };

  static bool is_loaded(const KnownOutput& output);
  bool load(KnownOutput& output);
  static void unload(KnownOutput& output);
  bool is_vouched_for(Candidate& candidate) const;
  bool sort_in(Candidate& candidate);
  bool add_output(Candidate& candidate);
  static const std::vector<Touched>& touched_by(KnownOutput& output);
  void look_for_unread_input();
  void look_for_gaps(KnownOutput& one, KnownOutput& other);
  std::vector<std::size_t> by_count() const;
  std::optional<std::size_t> leading_output() const;
  const KnownOutput* rival_of_defaults() const;
  bool outvotes_first_values() const;
  std::optional<std::size_t> right_output() const;

  const core::JobSpec& spec_;
  Random& random_;
  core::Oracle oracle_ = core::Oracle::none;
  Standing standing_ = Standing::other;  ///< Of the setting that gave the first output.
  std::deque<KnownOutput> outputs_;
};

}  // namespace vkdyno::engine
