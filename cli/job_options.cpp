#include "cli/job_options.hpp"

#include "cli/git.hpp"
#include "core/json.hpp"

namespace vkdyno::cli {

void MeasureOptions::declare(Options& options) {
  options
      .argument("WORK", work,
                "A suite (quick), a glob ('alu/*'), or a name with parameters "
                "('alu/fma{type=f32}'); see `vkdyno benchmarks`")
      .required();
  options.option("--device", "PATTERN", device,
                 "Part of a device's name, its key, or a glob (default: a real GPU if any)");
  options.flag("--check", check, "Run each benchmark once, for correctness only")
      .excludes("--precision")
      .excludes("--budget")
      .excludes("--rounds");
  options.option("--precision", "PERCENT", precision,
                 "Measure until the 95% interval is this tight (default 1%; 0.25% with a commit)");
  options.option("--budget", "TIME", budget, "Stop refining after this long: 30s, 5m");
  options.option("--rounds", "N", rounds, "Run exactly this many rounds")
      .excludes("--precision")
      .excludes("--budget");
}

core::JobSpec MeasureOptions::spec() const {
  core::JobSpec spec;
  for (const std::string& selector : work) spec.benchmarks.push_back({selector});
  spec.device = device;
  spec.mode = check ? core::Mode::check : core::Mode::measure;
  if (precision) spec.precision = precision->value;
  spec.budget = budget;
  spec.rounds = rounds;
  return core::from_json<core::JobSpec>(core::to_json(spec));
}

void OriginOptions::declare(Options& options) {
  options.option("--project", "NAME", given.project, "The project (default: default)")
      .environment("VKDYNO_PROJECT");
  options.option("--commit", "REV", commit, "The commit that is measured (default: git's HEAD)");
  options.option("--branch", "NAME", branch, "Its branch (default: from git)");
  options.option("--position", "N", position, "Its place in history, such as a build number");
  options.flag("--no-git", no_git, "Take nothing from the git checkout");
  options.option("--variant", "NAME", given.variant, "Keeps driver families in separate series");
  options.option("--label", "NAME=VALUE", given.labels, "A note to keep with the job; repeatable");
}

core::Origin OriginOptions::origin() const {
  // An empty --commit is a script's unset variable, and must not be taken for HEAD.
  if (commit && commit->empty()) throw usage_error("--commit: must not be empty");
  if (branch && branch->empty()) throw usage_error("--branch: must not be empty");
  core::Origin origin = given;
  if (const auto checkout = no_git ? std::nullopt : Checkout::containing(".")) {
    origin.commit = checkout->commit(commit.value_or("HEAD"));
  }
  if (!origin.commit && commit) origin.commit = core::Commit{.id = *commit};
  if (!origin.commit) {
    if (branch || position) throw usage_error("--branch and --position need a --commit here");
    return origin;
  }
  if (branch) origin.commit->branch = *branch;
  origin.commit->position = position;
  return origin;
}

}  // namespace vkdyno::cli
