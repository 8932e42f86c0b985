#include "db/queue/queue.hpp"

#include "db/history/runs.hpp"
#include "db/queue/alerts.hpp"
#include "tests/db/farm.hpp"
#include "tests/support/checks.hpp"

using namespace vkdyno;
using core::JobState;
using core::Placement;
using test::contains;
using test::Farm;

TEST_CASE_FIXTURE(Farm, "a real GPU is the default, even while it is down") {
  const auto plain = submit();
  CHECK(lease(cpu).job == 0);
  const auto named = submit({.device = "llvmpipe"});
  CHECK(run_next(cpu) == named);
  db::retire_worker(c, gpu.worker);
  db::retire_worker(c, other_gpu.worker);
  CHECK(lease(cpu).job == 0);
  CHECK(contains(waiting(plain), "has no worker"));
  CHECK(lease(enrol("rig-1", "H100")).job == plain);
}

TEST_CASE_FIXTURE(Farm, "a project stays on the device that first gave it results") {
  submit();
  const core::Lease failed_start = lease(gpu);
  const auto second = submit();
  CHECK(lease(other_gpu).job == 0);
  db::lose_lease(c, failed_start, "it died");
  finish(lease(other_gpu));
  CHECK(lease(gpu).job == 0);
  CHECK(waiting(second).empty());

  db::retire_worker(c, other_gpu.worker);
  CHECK(contains(waiting(second), R"("H100" on "rig-10" has no worker)"));
  const auto free = submit({.placement = Placement::any});
  CHECK(run_next(gpu) == free);
  db::forget_worker(c, other_gpu.worker);
  CHECK(lease(gpu).job == second);
}

TEST_CASE_FIXTURE(Farm, "a job for a device that is down goes to no other") {
  db::retire_worker(c, gpu.worker);
  const auto id = submit({.device = "rig-1"});
  CHECK(lease(other_gpu).job == 0);
  CHECK(contains(waiting(id), "has no worker"));
  CHECK(contains(waiting(submit({.device = "radeon"})), R"(no device matches "radeon")"));
}

TEST_CASE_FIXTURE(Farm, "a job waits for a worker with its labels and its driver") {
  const auto labelled = submit({.require = {{"cooling", "water"}}});
  const auto nightly = submit({.driver = "nightly"});
  CHECK(lease(gpu).job == 0);
  CHECK(contains(waiting(labelled), R"(the label "cooling=water")"));
  CHECK(contains(waiting(nightly), R"(the driver "nightly")"));
  const auto unfit =
      enrol("a", "H100", {.drivers = {{"nightly", {"other"}}}, .labels = {{"cooling", "air"}}});
  CHECK(lease(unfit).job == 0);
  CHECK(lease(enrol("d", "H100", {.drivers = {{"nightly"}}})).job == 0);
  CHECK(waiting(nightly) == "");
  CHECK(run_next(enrol("b", "H100", {.labels = {{"cooling", "water"}}})) == labelled);
  const auto only_nightly =
      enrol("c", "H100", {.drivers = {{"nightly", {"H100"}}}, .need_driver = {"H100"}});
  CHECK(run_next(only_nightly) == nightly);

  INFO("the project's other builds go to the same device, so that they can be compared");
  const auto plain = submit();
  CHECK(lease(gpu).job == 0);
  CHECK(lease(only_nightly).job == 0);
  CHECK(contains(waiting(plain), "must name a driver"));
}

TEST_CASE_FIXTURE(Farm, "projects take turns, and no priority starves another project") {
  const auto add = [&](const std::string& project, int count, int priority) {
    core::JobSpec spec{.placement = Placement::any, .priority = priority};
    spec.project = project;
    for (int i = 0; i < count; ++i) submit(spec);
  };
  const auto order = [&](int count) {
    std::string projects;
    for (int i = 0; i < count; ++i) projects += job(run_next(gpu)).origin.project;
    return projects;
  };
  add("a", 20, 0);
  add("b", 3, 0);
  CHECK(order(8) == "abababaa");
  add("c", 20, 1000);
  CHECK(order(8) == "cccaccca");
}

TEST_CASE_FIXTURE(Farm, "`each` runs on every matching device, and the parent ends last") {
  db::retire_worker(c, other_gpu.worker);
  const auto parent = submit({.placement = Placement::each});
  const auto children = job(parent).children;
  REQUIRE(children.size() == 2);
  CHECK(job(children[1]).parent == parent);
  CHECK(job(children[1]).request->device == std::to_string(other_gpu.device));
  CHECK(lease(cpu).job == 0);
  CHECK(run_next(gpu) == children[0]);
  CHECK(lease(gpu).job == 0);
  CHECK(job(parent).state == JobState::running);
  CHECK(contains(waiting(parent), "rig-10"));

  const core::Lease last = lease(enrol("rig-10", "H100"));
  SUBCASE("well") {
    finish(last);
    CHECK(job(parent).state == JobState::succeeded);
    db::delete_job(c, parent);
    CHECK(c.one<int>("SELECT count(*) FROM jobs") == 0);
  }
  SUBCASE("with a child's failure") {
    db::finish_job(c, last, {.error = "on fire"});
    CHECK(job(parent).state == JobState::failed);
    CHECK(contains(job(parent).error, "on fire"));
  }
  SUBCASE("by cancelling") {
    db::cancel_job(c, parent);
    CHECK(job(parent).state == JobState::cancelled);
    CHECK(job(children[0]).state == JobState::succeeded);
    CHECK(!db::holds_lease(c, last));
  }
  const auto none =
      test::error_of([&] { submit({.device = "radeon", .placement = Placement::each}); });
  CHECK(contains(none.what(), "no device matches"));
}

TEST_CASE_FIXTURE(Farm, "only a job that still waits expires, with the reason and one alert") {
  db::set_alerting(c, true);
  const core::Seconds hour(3600);
  const auto running = submit({.expires = hour});
  lease(gpu);
  const auto stuck = submit({.device = "radeon", .expires = hour});
  submit({.device = "radeon", .expires = hour});
  const auto patient = submit({.device = "radeon"});
  CHECK(!db::has_expired_jobs(c, core::now()));
  db::expire_jobs(c, core::now() + std::chrono::hours(2));
  CHECK(job(stuck).state == JobState::failed);
  CHECK(contains(job(stuck).error, "expired in the queue: no device matches"));
  CHECK(job(running).state == JobState::running);
  CHECK(job(patient).state == JobState::queued);
  const auto alerts = db::waiting_alerts(c, 10);
  REQUIRE(alerts.size() == 1);
  CHECK(contains(alerts[0].message, "1 more"));
}

TEST_CASE_FIXTURE(Farm, "lost leases are counted and bounded, and orderly stops are not") {
  const auto id = submit();
  for (int stop = 0; stop < 2 * db::max_lost_leases; ++stop) db::release_job(c, lease(gpu));
  for (int loss = 0; loss < db::max_lost_leases; ++loss) {
    REQUIRE(db::lose_lease(c, lease(gpu), "it died"));
  }
  CHECK(job(id).state == JobState::failed);
  CHECK(contains(job(id).error, "3 times"));
  CHECK(lease(gpu).job == 0);
}

TEST_CASE_FIXTURE(Farm, "a late report counts only if nobody has taken the job since") {
  const auto id = submit();
  const core::Lease old = lease(gpu);
  CHECK_MESSAGE(lease(gpu).key == old.key, "a lease whose reply was lost is given again");
  db::lose_lease(c, old, "it was slow");
  SUBCASE("nobody has") {
    CHECK(finish(old));
    CHECK(finish(old));
  }
  SUBCASE("somebody has") {
    const core::Lease fresh = lease(other_gpu);
    CHECK(!finish(old));
    CHECK(finish(fresh));
    CHECK(!finish(old));
  }
  CHECK(job(id).results.size() == 1);
}

TEST_CASE_FIXTURE(Farm, "a full queue refuses more") {
  c.run("UPDATE queue_length SET jobs = ?", db::max_queue_length - 1);
  const auto last = submit();
  CHECK(test::error_of([&] { submit(); }).kind() == core::ErrorKind::busy);
  db::cancel_job(c, last);
  CHECK(submit() > last);
}
