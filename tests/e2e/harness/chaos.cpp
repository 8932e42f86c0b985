#include "tests/e2e/harness/chaos.hpp"

#include <atomic>
#include <format>
#include <future>
#include <mutex>
#include <random>
#include <set>

#include "cli/client.hpp"
#include "client/pause.hpp"
#include "client/retry.hpp"
#include "db/history/jobs.hpp"
#include "db/sqlite/folder.hpp"
#include "server/log.hpp"
#include "server/worker/remote_queue.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/e2e/harness/jobs.hpp"

namespace vkdyno::test {
namespace {

using namespace std::chrono_literals;

constexpr auto lease_time = 2s;

/// What the daemon has promised to whom.
struct Ledger {
  std::mutex mutex;
  std::vector<std::int64_t> jobs;
  std::map<std::int64_t, std::set<double>> results;  ///< Each attempt has a value of its own.
  std::atomic<int> attempts;
  std::atomic<int> ended;
  std::atomic<int> deaths;
  std::atomic<int> late_reports;
};

/// Tries until it works or is stopped.
bool insist(const std::stop_token& stop, core::FunctionRef<void()> action) {
  return !stop.stop_requested() && client::retry(stop, action, [](const core::Error&) {});
}

class Machine {
 public:
  Machine(const Daemon& daemon, int number, Ledger& ledger)
      : remote_(daemon.url()),
        name_(std::format("rig-{}", number)),
        outbox_(daemon.path() / name_),
        ledger_(ledger),
        random_(number) {}

  void operator()(const std::stop_token& stop) {
    while (live(stop)) ++ledger_.deaths;
  }

 private:
  /// One worker process. True when it dies, which it does without a word.
  bool live(const std::stop_token& stop) {
    server::RemoteQueue queue(remote_, outbox_, server::FileCache(outbox_ / "files"));
    const core::Worker worker{.name = name_,
                              .devices = {{{}, "GPU", name_, "0", core::DeviceType::discrete}},
                              .id = client::fresh_key()};
    core::Device device;
    if (!insist(stop, [&] { device = queue.enrol(worker).devices.at(0); })) return false;
    const std::jthread signs_of_life([&](const std::stop_token& dead) {
      while (client::pause(dead, lease_time / 4.0)) insist(dead, [&] { queue.enrol(worker); });
    });
    std::optional<core::Assignment> job;
    while (insist(stop, [&] { job = queue.lease({worker.id, *device.id}, stop); })) {
      if (job && !survives(queue, job->lease, device, stop)) return true;
    }
    return false;
  }

  bool survives(server::Queue& queue, const core::Lease& lease, const core::Device& device,
                const std::stop_token& stop) {
    const auto fate = random_() % 100;
    if (fate < 2) return false;
    const bool is_late = fate == 2;
    client::pause(stop, is_late ? 2 * lease_time : 1ms * static_cast<int>(random_() % 20));
    ledger_.late_reports += is_late ? 1 : 0;

    core::Result result{{"simulated", {}, "time", "ns"}};
    result.value = ++ledger_.attempts;
    const auto report = [&] {
      if (!queue.finish(lease, {.device = device, .results = {result}})) return;
      const std::scoped_lock guard(ledger_.mutex);
      ledger_.results[lease.job].insert(*result.value);
    };
    try {
      report();
    } catch (const core::Error&) {
      // Its successor finds the report in the outbox.
      if (fate < 30) return false;
      insist(stop, report);
    }
    return true;
  }

  client::Remote remote_;
  std::string name_;
  std::filesystem::path outbox_;
  Ledger& ledger_;
  std::mt19937 random_;
};

/// Submits a few jobs at a time and waits for them, so that submissions go on to the end.
void be_client(cli::Client client, int number, int jobs, Ledger& ledger) {
  const std::string request =
      cheap_job(std::format(R"("project": "p{}", "placement": "any")", number % 5));
  while (jobs > 0) {
    std::vector<std::int64_t> ids;
    for (; jobs > 0 && ids.size() < 10; --jobs) {
      ids.push_back(client.post<core::Job>("/jobs", request).id.value());
    }
    for (const std::int64_t id : ids) {
      wait_until("a job ends", [&] {
        return has_ended(client.get<core::Job>(std::format("/jobs/{}", id), {{"wait", "5"}}).state);
      });
      ++ledger.ended;
    }
    const std::scoped_lock guard(ledger.mutex);
    ledger.jobs.insert(ledger.jobs.end(), ids.begin(), ids.end());
  }
}

void audit(db::Connection& database, Ledger& ledger, ChaosTally& tally) {
  const std::set<std::int64_t> ids(ledger.jobs.begin(), ledger.jobs.end());
  tally.acknowledged = static_cast<int>(ids.size());
  tally.confirming_jobs = database.one<int>("SELECT count(*) FROM confirmations").value();
  tally.extra_jobs = database.one<int>("SELECT count(*) FROM jobs").value() - tally.acknowledged -
                     tally.confirming_jobs;
  for (const std::int64_t id : ids) {
    if (database.one<int>("SELECT count(*) FROM endings WHERE job = ?", id) != 1) {
      ++tally.not_ended_once;
      continue;
    }
    const core::Job job = db::load_job(database, id, db::Detail::results);
    const std::set<double>& promised = ledger.results[id];
    const bool succeeded = job.state == core::JobState::succeeded;
    tally.run_again += job.attempts > 1 ? 1 : 0;
    tally.given_up += succeeded ? 0 : 1;
    tally.results_doubled += job.results.size() > 1 || promised.size() > 1 ? 1 : 0;
    const bool is_lost = job.results.empty()
                             ? succeeded || !promised.empty()
                             : !promised.empty() && !promised.contains(*job.results[0].value);
    tally.results_lost += is_lost ? 1 : 0;
  }
  tally.intact = database.one<std::string>("PRAGMA integrity_check") == "ok" &&
                 !database.query("PRAGMA foreign_key_check").step();
}

}  // namespace

ChaosTally run_chaos(const ChaosPlan& plan) {
  server::configure_log(server::LogFormat::text, server::LogLevel::warning);
  Daemon daemon({"--no-worker", "--lease-time", std::to_string(lease_time.count())});
  const std::filesystem::path file = db::database_file(daemon.data());
  db::Connection(file, db::Connection::Access::write).script(R"(
    CREATE TABLE endings (job INTEGER);
    CREATE INDEX endings_by_job ON endings (job);
    CREATE TRIGGER count_endings AFTER UPDATE OF state ON jobs
    WHEN new.state NOT IN ('queued', 'running') BEGIN INSERT INTO endings VALUES (new.id); END)");

  Ledger ledger;
  ChaosTally tally;
  std::vector<std::jthread> machines;
  for (int i = 0; i < plan.workers; ++i) machines.emplace_back(Machine(daemon, i, ledger));
  std::vector<std::future<void>> clients;
  for (int i = 0; i < plan.clients; ++i) {
    cli::Client client({.server = daemon.url()});
    client.request("GET", "/devices");
    clients.push_back(std::async(std::launch::async, be_client, std::move(client), i,
                                 plan.jobs / plan.clients, std::ref(ledger)));
  }
  for (; tally.kills < plan.kills; ++tally.kills) {
    const int due = (tally.kills + 1) * plan.jobs / (plan.kills + 1);
    wait_until("more jobs have run", [&] { return ledger.attempts >= due || ledger.ended >= due; });
    daemon.kill();
    daemon.start(Daemon::Port::same);
  }
  for (std::future<void>& client : clients) client.get();
  for (std::jthread& machine : machines) machine.request_stop();
  daemon.kill();
  machines.clear();

  tally.worker_deaths = ledger.deaths;
  tally.late_reports = ledger.late_reports;
  db::Connection database(file, db::Connection::Access::write);
  audit(database, ledger, tally);
  return tally;
}

}  // namespace vkdyno::test
