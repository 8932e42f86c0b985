#include "cli/job_wait.hpp"

#include <format>

#include "cli/progress.hpp"

namespace vkdyno::cli {

core::Job wait_for_job(Client& client, core::Job job) {
  ProgressDisplay display;
  const std::string path = std::format("/jobs/{}", job.id.value());
  while (!has_ended(job.state)) {
    if (!job.waiting.empty()) display.say("The job waits: " + job.waiting);
    if (job.state == core::JobState::running && job.progress) {
      display.show(*job.progress, job.request ? job.request->rounds : std::nullopt);
    } else {
      display.show(0, core::name_of(job.state));
    }
    // The reply comes as soon as the job ends; the limit only sets how fresh the progress is.
    job = client.get<core::Job>(path, {{"wait", "1"}});
  }
  return job;
}

}  // namespace vkdyno::cli
