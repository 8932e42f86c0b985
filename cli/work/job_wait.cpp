#include "cli/work/job_wait.hpp"

#include <algorithm>
#include <format>

#include "cli/print/output.hpp"
#include "cli/print/progress.hpp"

namespace vkdyno::cli {

core::Job wait_for_job(Client& client, core::Job job) {
  ProgressDisplay display;
  const std::string path = std::format("/jobs/{}", job.id.value());
  while (!has_ended(job.state)) {
    if (job.state == core::JobState::running && job.progress) {
      display.show(*job.progress, job.request ? job.request->rounds : std::nullopt);
    } else {
      display.show(0, core::name_of(job.state));
    }
    // The reply comes as soon as the job ends; the limit only sets how fresh the progress is.
    job = client.get<core::Job>(path, {{"wait", "1"}});
    // Not at once, since a worker needs a moment to notice a driver that was just installed.
    if (!job.waiting.empty()) display.say("The job waits: " + job.waiting);
  }
  return job;
}

Exit show_job(Client& client, const JobView& view, const core::Job& job) {
  Exit worst = exit_for(job);
  for (const std::int64_t id : job.children) {
    const auto child = client.get<core::Job>(std::format("/jobs/{}", id));
    worst = worse(worst, exit_for(child));
    if (view.json) continue;
    if (child.device) print(safe_lines("On " + child.device->host));
    view.print(child);
    print("\n");
  }
  view.print(job);
  return worst;
}

}  // namespace vkdyno::cli
