#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/commit.hpp"
#include "core/device.hpp"
#include "core/progress.hpp"
#include "core/result.hpp"
#include "core/time.hpp"
#include "core/work.hpp"

namespace vkdyno::core {

enum class Mode { measure, check };
VKDYNO_ENUM_NAMES(Mode, "measure", "check")

enum class Placement { sticky, any };
VKDYNO_ENUM_NAMES(Placement, "sticky", "any")

/// Where results belong in history. Jobs and reports both have it.
struct Origin {
  std::string project = "default";
  std::optional<Commit> commit;
  std::string variant;
  std::map<std::string, std::string> labels;

  bool operator==(const Origin&) const = default;
};

/// What a client asks for.
struct JobSpec : Origin {
  std::vector<Work> benchmarks;
  std::string device;
  Placement placement = Placement::sticky;
  Mode mode = Mode::measure;
  std::optional<double> precision;
  std::optional<Seconds> budget;
  std::optional<int> rounds;
  int priority = 0;

  bool operator==(const JobSpec&) const = default;

  /// `precision`, or its default: tighter with a commit, so that `same` can be shown.
  double target_precision() const { return precision.value_or(commit ? 0.0025 : 0.01); }
};

/// What came of running a job.
struct Outcome {
  std::optional<Device> device;
  std::string vkdyno_version;
  std::string error;
  std::vector<Result> results;

  bool operator==(const Outcome&) const = default;

  /// `failed` when the job could not run or any benchmark failed, else `succeeded`.
  JobState final_state() const;
};

struct Job : Outcome {
  std::optional<std::int64_t> id;
  JobState state = JobState::queued;
  std::string waiting;
  Origin origin;
  std::optional<JobSpec> request;
  Time created_at;
  std::optional<Time> started_at;
  std::optional<Time> finished_at;
  int attempts = 0;
  std::optional<Progress> progress;

  bool operator==(const Job&) const = default;
};

void describe(Codec& codec, Origin& origin);
void describe(Codec& codec, JobSpec& spec);
void describe(Codec& codec, Outcome& outcome);
void describe(Codec& codec, Job& job);

}  // namespace vkdyno::core
