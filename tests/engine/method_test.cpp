// The measuring method, on a fake device whose true times are known.
#include <algorithm>
#include <random>

#include "tests/engine/fake_gpu.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

/// For a default fake_task().
void check_true_value(const core::Result& result) {
  INFO(result.reason);
  REQUIRE(result.status == core::Status::ok);
  for (const double round : result.rounds) CHECK(round * 1e6 == doctest::Approx(1).epsilon(0.005));
}

core::Result measure(FakeCard& card, const core::JobSpec& spec = {},
                     const core::Sizes& sizes = {}) {
  const core::Outcome outcome = card.run({fake_task("work")}, spec, sizes);
  REQUIRE(outcome.results.size() == 1);
  return outcome.results[0];
}

TEST_CASE("a quiet device takes five rounds, each on a fresh device") {
  FakeCard card;
  const core::Result result = measure(card);
  check_true_value(result);
  CHECK(result.rounds.size() == 5);
  CHECK(card.opened == 5);
  CHECK(result.samples_ns.size() == 5);
  CHECK(result.size == 512);
  CHECK(result.clock_reference_ns == 36'000);
  CHECK(result.warnings.empty());
  CHECK_FALSE(result.verified);
}

TEST_CASE("noise takes more rounds, up to the precision, the budget or a fixed count") {
  FakeCard card;
  double offset = 1;
  card.on_open = [&](int count) { offset = count % 2 == 0 ? 1.02 : 0.98; };
  card.on_dispatch = [&](const std::string& program, double& ns) {
    if (program == "work") ns *= offset;
  };
  core::JobSpec spec;
  spec.budget = core::Seconds(1000);
  const auto reach = [](const core::Result& result) {
    return result.interval->high / *result.value - 1;
  };
  const core::Result precise = measure(card, spec);
  CHECK(precise.rounds.size() > 15);
  CHECK(reach(precise) <= 0.01);

  spec.budget = core::Seconds(1e-9);
  const core::Result hurried = measure(card, spec);
  CHECK(hurried.rounds.size() == 5);
  CHECK(reach(hurried) > 0.02);

  spec.rounds = 7;
  CHECK(measure(card, spec).rounds.size() == 7);
}

TEST_CASE("a round ends after three samples only where they agree") {
  FakeCard card;
  int count = 0;
  card.on_dispatch = [&](const std::string& program, double& ns) {
    if (program == "work" && card.opened == 2) ns *= 1 + 0.003 * (++count % 2);
  };
  const core::Result result = measure(card);
  CHECK(result.samples_ns.at(0).size() == 3);
  CHECK(result.samples_ns.at(1).size() == 7);
}

TEST_CASE("an interruption of most of a round's few samples does not move the round") {
  FakeCard card;
  int in_round = 0;
  card.on_open = [&](int) { in_round = 0; };
  card.on_dispatch = [&](const std::string& program, double& ns) {
    if (program != "work") return;
    ++in_round;
    // The warm-up and the first sample escape it.
    if (card.opened == 4 && in_round > 2 && in_round <= 4) ns *= 1.3;
  };
  const core::Result result = card.run({fake_task("work", 1.3e6)}).results.at(0);
  REQUIRE(result.rounds.size() == 5);
  CHECK(result.samples_ns[2].size() == 3);
  CHECK(result.samples_ns[3].size() == 9);
  CHECK(result.rounds[3] == result.rounds[2]);
}

TEST_CASE("a series keeps its size while that is safe") {
  FakeCard card;
  CHECK(measure(card, {}, {{"work", 256}}).size == 256);
  CHECK(measure(card, {}, {{"work", 2048}}).size == 2048);
  CHECK(measure(card, {}, {{"work", 2}}).size == 512);
  CHECK(measure(card, {}, {{"work", 600}}).size == 512);
  CHECK(measure(card, {}, {{"work", 1 << 20}}).size == 512);
}

TEST_CASE("a slow kernel is calibrated upward, and never nears a watchdog") {
  FakeCard card;
  double longest = 0;
  card.on_dispatch = [&](const std::string&, double& ns) { longest = std::max(longest, ns); };
  CHECK(card.run({fake_task("slow", 40e6)}, {}, {{"slow", 4096}}).results.at(0).size == 1);
  CHECK(longest < 81e6);
}

TEST_CASE("every cold sample follows a flush, and no warm one does") {
  FakeCard card;
  card.run({fake_task("warm"), edited(fake_task("cold"), [](auto& plan) {
              plan.sampling.cache = engine::Cache::cold;
            })});
  const auto& log = card.dispatched;
  CHECK(std::ranges::count(log, "cold") > 25);
  for (std::size_t i = 1; i < log.size(); ++i) {
    CHECK((log[i] == "cold") == (log[i - 1] == "flush.comp"));
  }
}

TEST_CASE("work that does not scale fails") {
  FakeCard card;
  card.on_dispatch = [](const std::string& program, double& ns) {
    if (program == "hoisted") ns = 500'000;
    if (program == "square") ns = ns * ns / 10'000;
  };
  const auto outcome = card.run({fake_task("hoisted"), fake_task("dead", 0), fake_task("square")});
  REQUIRE(outcome.results.size() == 3);
  for (const core::Result& result : outcome.results) check_failed(result, "does not scale");
}

TEST_CASE("noise does not make sound work fail the scaling check") {
  std::mt19937_64 random(1);
  core::JobSpec spec;
  spec.rounds = 1;
  FakeCard card;
  card.on_dispatch = [&](const std::string& program, double& ns) {
    if (program == "work") ns *= 1 + std::exponential_distribution(1.0)(random);
  };
  for (const auto& result : card.run(std::vector(200, fake_task("work")), spec).results) {
    CHECK(result.status == core::Status::ok);
  }
}

TEST_CASE("interruptions during calibration do not leave the size too small") {
  for (const int interrupted : {3, 30}) {
    FakeCard card;
    int count = 0;
    card.on_dispatch = [&](const std::string& program, double& ns) {
      if (program == "work" && ++count <= interrupted) ns += 4e6;
    };
    check_true_value(measure(card));
  }
}

TEST_CASE("a 36-bit timer may wrap in any sample") {
  FakeCard card{.timestamp_bits = 36};
  int wraps = 0;
  card.on_open = [&](int count) {
    wraps += count > 1 && card.now_ns > 0x1p36 ? 1 : 0;
    card.now_ns = 0x1p36 - 0.4e6 * count;
  };
  const core::Result result = measure(card);
  check_true_value(result);
  CHECK(wraps == 4);
  for (const auto& round : result.samples_ns) CHECK(std::ranges::max(round) == 514'000);
}

TEST_CASE("a wrong period is rejected, either way") {
  for (const double period : {42.0, 1.2, 1 / 42.0}) {
    FakeCard card{.stated_period_ns = period};
    check_failed(measure(card), "period is wrong");
  }
}

TEST_CASE("a timer reset is rejected, however wide the timer") {
  for (const std::uint32_t bits : {64U, 36U}) {
    FakeCard card{.timestamp_bits = bits, .now_ns = 50e9};
    card.on_dispatch = [&](const std::string& program, double&) {
      if (program == "work" && card.opened == 3) card.now_ns = 0;
    };
    check_failed(measure(card), "the device's timer");
  }
}

TEST_CASE("a timer that sees no time gives no number") {
  FakeCard card;
  card.on_dispatch = [](const std::string& program, double& ns) {
    if (program == "work") ns = 0;
  };
  const auto fixed = edited(fake_task("work"), [](auto& plan) { plan.scaling.sizes.reset(); });
  check_failed(card.run({fixed}).results.at(0), "no time pass");
}

TEST_CASE("a dropped clock is raised, and the round redone") {
  for (const int at : {1, 3}) {
    FakeCard card;
    card.on_open = [&](int count) { card.load_owed_ns = count == at ? idle : 0; };
    const core::Result result = measure(card);
    check_true_value(result);
    CHECK(result.size == 512);
    CHECK(result.warnings.empty());
  }
}

TEST_CASE("a later job does not wait for a clock that is where an earlier one saw it settle") {
  const TempDir folder;
  FakeCard card{.cache = folder.path()};
  const auto device_seconds = [&] {
    const double start_ns = card.now_ns;
    check_true_value(measure(card));
    return 1e-9 * (card.now_ns - start_ns);
  };
  const double first = device_seconds();
  CHECK(device_seconds() < first - 0.35);
  card.load_owed_ns = idle;
  CHECK(device_seconds() > first + 0.3);
}

TEST_CASE("a clock that was held low for one job does not pass for settled in the next") {
  const TempDir folder;
  FakeCard card{.cache = folder.path()};
  measure(card);
  card.heat = 5.6;
  measure(card);
  card.heat = 1;
  card.load_owed_ns = idle;
  check_true_value(measure(card));
}

TEST_CASE("a clock that will not stay up is a named failure") {
  FakeCard card;
  card.on_dispatch = [&](const std::string& program, double&) {
    if (program == "work") card.load_owed_ns = idle;
  };
  check_failed(measure(card), "clock keeps dropping");
}

TEST_CASE("throttling is reported, and not redone") {
  FakeCard card;
  card.on_open = [&](int count) { card.heat = count >= 4 ? 1.2 : 1; };
  core::JobSpec spec;
  spec.rounds = 5;
  const core::Result result = measure(card, spec);
  REQUIRE(result.warnings.size() == 1);
  CHECK(contains(result.warnings[0], "throttled in 2 of 5 rounds"));

  FakeCard cool;
  measure(cool, spec);
  CHECK(card.dispatched == cool.dispatched);
}

TEST_CASE("a lost device fails one benchmark, and the others go on with a new one") {
  FakeCard card;
  int lost_in = 0;
  card.on_dispatch = [&](const std::string& program, double&) {
    if (program == "bad" && card.opened == 2) lost_in = card.opened;
    if (card.opened == lost_in) throw core::Error(core::ErrorKind::failed, "the device was lost");
  };
  const auto outcome = card.run({fake_task("a"), fake_task("bad"), fake_task("b")});
  REQUIRE(outcome.results.size() == 3);
  check_true_value(outcome.results[0]);
  check_failed(outcome.results[1], "while sampling: the device was lost");
  check_true_value(outcome.results[2]);
  CHECK(outcome.error.empty());
}

TEST_CASE("a device that is gone ends the job with the cause") {
  FakeCard card;
  card.on_open = [](int count) {
    if (count == 3) throw core::Error(core::ErrorKind::unavailable, "gone");
  };
  const auto outcome = card.run({fake_task("work")});
  CHECK(outcome.error == "gone");
  CHECK(outcome.results.empty());
}

TEST_CASE("a missing feature is unsupported, with no value") {
  const core::Result result = FakeCard().run({builtin("workgroup/reduce")}).results.at(0);
  CHECK(result.status == core::Status::unsupported);
  CHECK(result.reason == "the device lacks subgroupArithmetic");
  CHECK(result.metric == "throughput");
  CHECK_FALSE(result.value);
}

}  // namespace
}  // namespace vkdyno::test
