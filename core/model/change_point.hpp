#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/interval.hpp"
#include "core/base/time.hpp"
#include "core/json/codec.hpp"
#include "core/model/comparison.hpp"
#include "core/model/series.hpp"

namespace vkdyno::core {

enum class ReviewState { open, acknowledged, dismissed };
VKDYNO_ENUM_NAMES(ReviewState, "open", "acknowledged", "dismissed")

/// How far a change has come on its way to the webhook, or why it will not get there.
/// alert_reason() explains each.
enum class AlertState {
  not_needed,
  too_old,
  recovered,
  method_changed,
  needs_evidence,
  confirming,
  not_confirmed,
  due,
  reviewed,
  no_webhook,
  queued,
  refused,
  sent,
  retracted,
};
VKDYNO_ENUM_NAMES(AlertState, "not_needed", "too_old", "recovered", "method_changed",
                  "needs_evidence", "confirming", "not_confirmed", "due", "reviewed", "no_webhook",
                  "queued", "refused", "sent", "retracted")

/// What can move a result, other than the commit.
enum class Factor {
  driver,
  kernel_version,
  vkdyno_version,
  gpu_clock,
  gpu_temperature,
  other_processes,
};
VKDYNO_ENUM_NAMES(Factor, "driver", "kernel_version", "vkdyno_version", "gpu_clock",
                  "gpu_temperature", "other_processes")

/// A factor that differs between the two sides of a change.
struct FactorChange {
  Factor factor = Factor::driver;
  std::string before;
  std::string after;
};

/// Where a series moved, and by how much.
struct Movement {
  std::optional<std::string> commit;
  std::optional<std::string> previous_commit;
  std::string subject;
  Time time;
  std::optional<double> change;
  std::optional<Interval> interval;
  Verdict verdict = Verdict::same;
};

/// A step in one series, or the commit since which its benchmark has not been `ok`.
struct ChangePoint : Movement {
  std::int64_t id = 0;
  Series series;
  std::int64_t job = 0;
  std::int64_t previous_job = 0;
  std::optional<std::string> surely_before;
  std::optional<std::string> surely_after;
  bool unmeasured_between = false;
  double before = 0;
  std::optional<double> after;
  std::string reason;
  ReviewState state = ReviewState::open;
  std::string note;
  std::vector<FactorChange> also_changed;
  std::optional<bool> same_shader;
  AlertState alert = AlertState::not_needed;
  std::string alert_reason;
  std::optional<std::int64_t> paired_job;
  std::optional<std::int64_t> bisection;

  /// The commits to bisect between.
  std::pair<std::optional<std::string>, std::optional<std::string>> bracket() const {
    return {surely_before ? surely_before : previous_commit, surely_after ? surely_after : commit};
  }
};

/// The series that moved at one commit. Its own fields are those of the worst change.
struct ChangeGroup : Movement {
  std::string project;
  VerdictCounts counts;
  std::vector<ChangePoint> changes;
};

/// A person's judgement of a change.
struct Review {
  ReviewState state = ReviewState::open;
  std::optional<std::string> note;
  bool whole_commit = false;
  std::optional<int> max_changes;
};

void describe(Codec& codec, FactorChange& change);
void describe(Codec& codec, ChangePoint& point);
void describe(Codec& codec, ChangeGroup& group);
void describe(Codec& codec, Review& review);

/// "+5.21%", or for a change with no percentage what happened instead.
std::string change_text(const ChangePoint& point);

/// "driver: radv 25.1 -> radv 25.2; the shader is the same", or nothing.
std::string context_text(const ChangePoint& point);

/// Why its alert has not arrived. It is empty for a change that needs none or has had one.
std::string alert_reason(const ChangePoint& point);

/// "mesa at 336bcba (its subject), after b154a41"
std::string location_text(const ChangePoint& point);

}  // namespace vkdyno::core
