#include "db/queue.hpp"

#include <random>
#include <set>

#include <doctest/doctest.h>

#include "db/database.hpp"
#include "db/devices.hpp"
#include "db/jobs.hpp"
#include "db/lanes.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"

using namespace vkdyno;
using core::JobState;
using test::contains;

namespace {

/// Two GPUs and a lavapipe, all online, on a connection in one long transaction.
struct Farm {
  static constexpr std::int64_t gpu = 1;
  static constexpr std::int64_t other_gpu = 2;
  static constexpr std::int64_t cpu = 3;

  Farm() {
    c.script("BEGIN");
    db::save_device(c, {{}, "H100", "rig-1", "0", core::DeviceType::discrete});
    db::save_device(c, {{}, "H100", "rig-10", "0", core::DeviceType::discrete});
    db::save_device(c, {{}, "llvmpipe", "rig-1", "lavapipe", core::DeviceType::cpu});
  }

  std::int64_t submit(core::JobSpec spec = {}) {
    spec.benchmarks = {{"quick"}};
    return *db::submit_job(c, spec).id;
  }

  /// A lease of job 0 when there is none.
  core::Lease lease(std::int64_t device) {
    return db::lease_job(c, device, online).value_or(core::Assignment{}).lease;
  }

  core::Job job(std::int64_t id) { return db::load_job(c, id, db::Detail::results); }
  std::string waiting(std::int64_t id) { return db::Dispatcher(c, online).why_waiting(id); }

  test::TempDir folder;
  db::Database database{folder.path()};
  db::Connection c{folder.path() / "vkdyno.db", db::Connection::Access::write};
  std::vector<std::int64_t> online{gpu, other_gpu, cpu};
};

}  // namespace

TEST_CASE_FIXTURE(Farm, "a real GPU is the default, and lavapipe takes only what names it") {
  const auto plain = submit();
  CHECK(lease(cpu).job == 0);
  const auto named = submit({.device = "llvmpipe"});
  CHECK(lease(cpu).job == named);
  CHECK(lease(gpu).job == plain);
}

TEST_CASE_FIXTURE(Farm, "a project stays on the device that first ran it") {
  submit();
  lease(other_gpu);
  const auto second = submit();
  CHECK(lease(gpu).job == 0);
  CHECK(waiting(second).empty());

  online = {gpu};
  CHECK(contains(waiting(second), R"("H100" on "rig-10" has no worker)"));
  const auto free = submit({.placement = core::Placement::any});
  CHECK(lease(gpu).job == free);
}

TEST_CASE_FIXTURE(Farm, "a job for a device that is down goes to no other") {
  online = {other_gpu};
  const auto id = submit({.device = "rig-1"});
  CHECK(lease(other_gpu).job == 0);
  CHECK(contains(waiting(id), "has no worker"));
  CHECK(contains(waiting(submit({.device = "radeon"})), R"(no device matches "radeon")"));
}

TEST_CASE_FIXTURE(Farm, "crashes are counted and bounded, and orderly stops are not") {
  const auto id = submit();
  for (int stop = 0; stop < 2 * db::max_crashes; ++stop) db::release_job(c, lease(gpu));
  for (int crash = 0; crash < db::max_crashes; ++crash) {
    REQUIRE(lease(gpu).job == id);
    db::recover_jobs(c);
  }
  CHECK(job(id).state == JobState::failed);
  CHECK(contains(job(id).error, "died 3 times"));
  CHECK(lease(gpu).job == 0);
}

TEST_CASE_FIXTURE(Farm, "a full queue refuses more") {
  c.run("UPDATE queue_length SET jobs = ?", db::max_queue_length - 1);
  const auto last = submit();
  CHECK(test::error_of([&] { submit(); }).kind() == core::ErrorKind::busy);
  db::cancel_job(c, last);
  CHECK(submit() > last);
}

TEST_CASE_FIXTURE(Farm, "property: jobs run by priority and age, and each ends exactly once") {
  std::mt19937 random(7);
  std::set<std::pair<int, std::int64_t>> queued;
  std::map<std::int64_t, int> priorities;
  std::vector<core::Lease> leases;  // Stale ones stay, and go on reporting.
  std::map<std::int64_t, int> endings;

  for (int step = 0; step < 1500; ++step) {
    const auto action = random() % 8;
    const core::Lease any = leases.empty() ? core::Lease{} : leases[random() % leases.size()];
    if (action < 2) {
      core::JobSpec spec{.priority = static_cast<int>(random() % 3)};
      spec.project = std::to_string(random() % 4);
      priorities[submit(spec)] = spec.priority;
    } else if (action < 4) {
      const core::Lease next = lease(gpu);
      REQUIRE(next.job == (queued.empty() ? 0 : queued.begin()->second));
      if (next.job != 0) leases.push_back(next);
    } else if (action == 4) {
      db::finish_job(c, any, {});
    } else if (action == 5) {
      db::release_job(c, any);
    } else if (action == 6 && any.job != 0 && !endings.contains(any.job)) {
      db::cancel_job(c, any.job);
    } else if (random() % 10 == 0) {
      db::recover_jobs(c);
    }
    for (const core::Event& event : c.take_events()) {
      if (!event.state) continue;
      const std::pair key(-priorities.at(*event.id), *event.id);
      queued.erase(key);
      if (event.state == JobState::queued) queued.insert(key);
      if (core::has_ended(*event.state)) REQUIRE(++endings[*event.id] == 1);
    }
  }
  CHECK(endings.size() > 100);
  CHECK(c.one<std::size_t>("SELECT jobs FROM queue_length") == priorities.size() - endings.size());
}
