// A farm in which everything keeps dying. The daemon is real, and so is the workers' side of the
// protocol with its outbox; only their measuring is made up.
#pragma once

namespace vkdyno::test {

struct ChaosPlan {
  int workers = 0;
  int clients = 0;
  int jobs = 0;  ///< A multiple of `clients`.
  int kills = 0;
};

struct ChaosTally {
  int acknowledged = 0;  ///< Submissions.
  int kills = 0;
  int worker_deaths = 0;
  int late_reports = 0;
  int run_again = 0;  ///< Jobs with more than one attempt.
  int given_up = 0;   ///< Jobs that failed, after losing too many leases.

  int not_ended_once = 0;   ///< Acknowledged jobs that are missing, or ended never or twice.
  int confirming_jobs = 0;  ///< The daemon queues these itself, when a value makes a large step.
  int extra_jobs = 0;
  int results_lost = 0;
  int results_doubled = 0;
  bool intact = false;  ///< By SQLite's own checks.
};

ChaosTally run_chaos(const ChaosPlan& plan);

}  // namespace vkdyno::test
