#include <format>

#include "api/reports/columns.hpp"
#include "cli/client.hpp"
#include "cli/print/job_view.hpp"
#include "cli/print/output.hpp"
#include "cli/work/job_wait.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"

namespace vkdyno::cli {
namespace {

void print_list(const core::Page<core::Job>& jobs) {
  if (jobs.items.empty()) {
    note("There are no such jobs.");
    return;
  }
  constexpr auto left = core::Table::Align::left;
  std::vector<api::Column> columns{{"job", core::Table::Align::right},
                                   {"state"},
                                   {"project", left, true},
                                   {"commit"},
                                   {"branch", left, true},
                                   {"device", left, true},
                                   {"host", left, true},
                                   {"submitted"},
                                   {"note"}};
  api::Footnotes notes;
  for (const core::Job& job : jobs.items) {
    const std::string_view why = core::split(job.error.empty() ? job.waiting : job.error, '\n')[0];
    const core::Commit commit = job.origin.commit.value_or(core::Commit{});
    const std::vector<std::string> cells{
        std::to_string(job.id.value()),
        std::string(core::name_of(job.state)),
        job.origin.project,
        core::short_commit(commit.id) + (commit.dirty ? " (dirty)" : ""),
        commit.branch,
        job.device ? job.device->name : "",
        job.device ? job.device->host : "",
        time_text(job.created_at),
        why.empty() ? "" : notes.mark(std::string(why))};
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
  }
  const auto shared = api::take_shared(columns, core::terminal_width);
  print(api::wrapped_list("All jobs:", shared) + api::columns_text(columns) + notes.text());
  if (jobs.next) note("There are more; --limit shows them.");
}

}  // namespace

Exit jobs_command(Options& options) {
  std::optional<std::int64_t> id;
  std::string project;
  std::optional<core::JobState> state;
  int limit = 20;
  bool wait = false;
  bool cancel = false;
  bool remove = false;
  JobView view;
  ServerOptions server;
  options.argument("ID", id, "Show this job with its results");
  options.flag("--wait", wait, "Wait until it ends, and exit as `submit --wait` does");
  options.flag("--cancel", cancel, "Cancel it").excludes("--wait");
  options.flag("--delete", remove, "Delete it, and take its results out of history")
      .excludes("--wait")
      .excludes("--cancel");
  options.option("--project", "NAME", project, "List only this project's jobs").excludes("ID");
  options.option("--state", "STATE", state, "queued, running, succeeded, failed or cancelled")
      .excludes("ID");
  options.option("--limit", "N", limit, "List this many, newest first (default 20)").excludes("ID");
  view.declare(options);
  server.declare(options);
  options.examples(
      {"vkdyno jobs --state running", "vkdyno jobs 42 --wait", "vkdyno jobs 42 --cancel"});
  options.parse();

  Client client(server);
  if (!id) {
    if (wait || cancel || remove || !view.metrics.empty()) {
      throw usage_error("--wait, --cancel, --delete and --metric need a job's id");
    }
    if (limit < 1) throw usage_error("--limit: must be at least 1");
    const auto jobs = client.list<core::Job>(
        "/jobs", {{"project", project}, {"state", std::string(state ? name_of(*state) : "")}},
        limit);
    view.json ? print_json(jobs) : print_list(jobs);
    return Exit::fine;
  }
  const std::string path = std::format("/jobs/{}", *id);
  if (remove) {
    const std::string reply = client.request("DELETE", path);
    view.json ? print(reply) : note(std::format("Deleted job {}.", *id));
    return Exit::fine;
  }
  auto job = cancel ? client.post<core::Job>(path + "/cancel") : client.get<core::Job>(path);
  if (wait) job = wait_for_job(client, std::move(job));
  const Exit exit = show_job(client, view, job);
  return wait ? exit : Exit::fine;
}

}  // namespace vkdyno::cli
