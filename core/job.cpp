#include "core/job.hpp"

#include <algorithm>

namespace vkdyno::core {

JobState Outcome::final_state() const {
  const bool any_failed =
      std::ranges::find(results, Status::failed, &Result::status) != results.end();
  return any_failed || !error.empty() ? JobState::failed : JobState::succeeded;
}

void describe(Codec& codec, Origin& origin) {
  codec.type("Origin");
  codec.optional("project", origin.project, "The project; it is created on first use.", name_rule);
  codec.optional("commit", origin.commit, "The commit that is measured, or just its id.");
  codec.sparse("variant", origin.variant, "Keeps driver families apart, as separate series.");
  codec.sparse("labels", origin.labels, "Free notes, kept with the job.",
               {.max_length = 1024, .max_items = 64});
}

void describe(Codec& codec, JobSpec& spec) {
  codec.type("JobRequest");
  describe(codec, static_cast<Origin&>(spec));
  codec.required("benchmarks", spec.benchmarks, "What to measure.",
                 {.min_items = 1, .max_items = max_cases});
  codec.sparse("device", spec.device,
               "A device's id, key, name or host, a glob, or part of a name. By default a real GPU "
               "where there is one.");
  codec.optional("placement", spec.placement,
                 "`sticky` keeps a project's jobs with one device pattern on the device that first "
                 "ran them.");
  codec.optional("mode", spec.mode, "`check` runs each benchmark once, for correctness only.");
  codec.optional("precision", spec.precision,
                 "Rounds go on until the 95% interval is within this fraction of the value. The "
                 "default is 0.01, or 0.0025 with a commit.",
                 {.min = 1e-6, .max = 1});
  codec.optional("budget_s", spec.budget,
                 "Seconds after which no round starts, once five are done. The default grows with "
                 "the number of benchmarks.",
                 {.min = 0.001, .max = 86'400});
  codec.optional("rounds", spec.rounds, "A fixed number of rounds, in place of `precision`.",
                 {.min = 1, .max = max_rounds});
  codec.optional("priority", spec.priority, "Higher runs first.", {.min = -1000, .max = 1000});
}

void describe(Codec& codec, Outcome& outcome) {
  codec.type("Outcome");
  codec.optional("device", outcome.device, "The device and driver that ran it.");
  codec.sparse("vkdyno_version", outcome.vkdyno_version, "The release that measured it.");
  codec.sparse("error", outcome.error, "Why the job as a whole could not run.", message_rule);
  codec.optional("results", outcome.results, "One for each metric of each benchmark.");
}

void describe(Codec& codec, Job& job) {
  codec.type("Job");
  codec.optional("id", job.id, "Given by the daemon.");
  codec.required("state", job.state, "A `failed` job keeps the results that it has.");
  codec.sparse("waiting", job.waiting, "Why no device can take this queued job.", message_rule);
  describe(codec, job.origin);
  codec.required("created_at", job.created_at, "When it was submitted.");
  codec.optional("started_at", job.started_at, "When its last attempt began.");
  codec.optional("finished_at", job.finished_at, "When it ended.");
  codec.optional("attempts", job.attempts, "How often a worker has taken it.");
  codec.optional("progress", job.progress, "How far it has come.");
  codec.optional("request", job.request, "The job as submitted; post it to run it again.");
  describe(codec, static_cast<Outcome&>(job));
}

}  // namespace vkdyno::core
