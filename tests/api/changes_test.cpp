#include <algorithm>

#include "db/changes/series_window.hpp"
#include "tests/api/changes_fixture.hpp"

namespace vkdyno::test::changes {

TEST_CASE_FIXTURE(Changes, "a step is listed as soon as its results are stored") {
  post(0, 20, step_at(20));
  CHECK(points().empty());
  post(20, 30, step_at(20));
  const std::uint64_t seen = events.latest();
  const auto found = points();
  REQUIRE(found.size() == 1);
  CHECK(found[0].commit == "c20");
  CHECK(found[0].previous_commit == "c19");
  CHECK(found[0].surely_before == "c19");
  CHECK(found[0].verdict == Verdict::regressed);
  CHECK(found[0].interval.value().low < 0.2);
  CHECK(found[0].interval.value().high > 0.2);
  CHECK(found[0].change.value() == doctest::Approx(0.2).epsilon(0.005));
  CHECK(events.latest() == seen + 1);
  CHECK(problem("GET", "/series/2/changes").status == 404);
}

TEST_CASE_FIXTURE(Changes, "a review follows its change through late commits and deleted jobs") {
  post(0, 15, step_at(18));
  post(22, 40, step_at(18));
  const std::int64_t id = points().at(0).id;
  review(id, R"({"state": "acknowledged", "note": "see the bug"})");

  post(15, 18, step_at(18));
  const std::int64_t job = post({report_at(18, 120)});
  CHECK(commits() == Names{"c18"});
  REQUIRE(call("DELETE", std::format("/jobs/{}", job)).status < 300);
  const ChangePoint point = points().at(0);
  CHECK(point.commit == "c22");
  CHECK(point.previous_commit == "c17");
  CHECK(point.id == id);
  CHECK(point.state == ReviewState::acknowledged);
  CHECK(point.note == "see the bug");
  CHECK(alerts().empty());
}

TEST_CASE_FIXTURE(Changes, "a new ordering turns a regression into an improvement, and back") {
  post(0, 20, step_at(10), [](core::Report& report) {
    report.commit->time = core::Time(std::chrono::days(100 - *report.commit->position));
  });
  review(points().at(0).id, R"({"state": "dismissed"})");
  call("PATCH", "/projects/default", R"({"ordering": "time"})");
  CHECK(commits() == Names{"c9"});
  CHECK(points().at(0).verdict == Verdict::improved);
  call("PATCH", "/projects/default", R"({"ordering": "position"})");
  CHECK(commits() == Names{"c10"});
  CHECK(points().at(0).state == ReviewState::dismissed);
}

TEST_CASE_FIXTURE(Changes, "a long series gives the same steps in whatever order it arrives") {
  constexpr int batch = 30;
  std::vector<int> starts(30);
  std::ranges::generate(starts, [next = -batch]() mutable { return next += batch; });
  SUBCASE("oldest first") {}
  SUBCASE("newest first") {
    std::ranges::reverse(starts);
  }
  SUBCASE("shuffled") {
    std::ranges::shuffle(starts, std::mt19937_64(1));
  }
  for (const int start : starts) {
    post(start, start + batch, [](int position) { return 100 + 10 * (position / 131 % 2); });
    detector.catch_up();
  }
  CHECK(commits() == Names{"c131", "c262", "c393", "c524", "c655", "c786"});

  // What an append reads does not grow with the series.
  const auto window = database.read([](db::Connection& connection) {
    return db::load_window(connection, {1, {{{}, {899, 899}}}});
  });
  CHECK(window.value().points.size() == 2 * stats::step_context + 1);
}

TEST_CASE_FIXTURE(Changes, "nothing steps across a change of definition, or on a branch") {
  post(0, 20, step_at(0, 100));
  post(
      20, 60, [](int position) { return position < 40 ? 300 : 200; },
      [](core::Report& report) { report.results[0].definition = 1; });
  post(60, 70, step_at(0, 900), [](core::Report& report) { report.commit->branch = "topic"; });
  CHECK(commits() == Names{"c40"});
}

TEST_CASE_FIXTURE(Changes, "every change of an exact count is listed") {
  const std::vector<double> counts{1000, 1000, 1001, 1100, 1001, 0, 4};
  post(0, 7, step_at(0), [&](core::Report& report) {
    report.results[0].value = counts.at(*report.commit->position);
    report.results[0].exact = true;
  });
  std::vector<Verdict> verdicts;
  for (const ChangePoint& point : points()) verdicts.push_back(point.verdict);
  using enum Verdict;
  CHECK(verdicts == std::vector{same, regressed, improved, improved, regressed});
  CHECK_FALSE(points().back().change);
}

TEST_CASE_FIXTURE(Changes,
                  "a series with no commits steps between jobs, until it has many commits") {
  post(0, 20, step_at(10), [](core::Report& report) { report.commit.reset(); });
  CHECK(points().at(0).job == 11);
  CHECK_FALSE(groups().items.at(0).commit);
  post(1, 10, step_at(99));
  CHECK(points().size() == 1);
  const std::int64_t job = post({report_at(10, 100)});
  CHECK(points().empty());
  call("DELETE", std::format("/jobs/{}", job));
  CHECK(points().size() == 1);
}

TEST_CASE_FIXTURE(Changes, "series are grouped by commit, and can be filtered and paged") {
  post(0, 40, step_at(10), {}, {"a", "b"});
  post(0, 40, step_at(10, 150), {}, {"c"});
  post(0, 40, step_at(25, 80), {}, {"d"});

  const auto all = groups("project=default&per_commit=2").items;
  REQUIRE(all.size() == 2);
  CHECK(all[0].verdict == Verdict::improved);
  CHECK(all[1].commit == "c10");
  CHECK(all[1].counts[Verdict::regressed] == 3);
  CHECK(all[1].changes.size() == 2);
  CHECK(all[1].change.value() == doctest::Approx(0.5).epsilon(0.01));

  const auto first = groups("limit=1");
  const auto second = groups("limit=1&cursor=" + first.next.value());
  CHECK(second.items.at(0).commit == "c10");
  CHECK_FALSE(second.next);
  CHECK(groups("benchmark=b").items.at(0).changes.size() == 1);
  CHECK(groups("commit=c25").items.size() == 1);
  CHECK(groups("project=other").items.empty());

  const std::string open = "verdict=regressed&state=open";
  review(all[1].changes[0].id, R"({"state": "dismissed"})");
  CHECK(groups(open).items.at(0).changes.size() == 2);
  review(all[1].changes[1].id, R"({"state": "acknowledged", "whole_commit": true})");
  CHECK(groups(open).items.empty());
  CHECK(groups("state=open").items.size() == 1);
  CHECK(problem("PATCH", "/changes/99", R"({"state": "open"})").status == 404);
}

TEST_CASE_FIXTURE(Changes, "a review follows its change when commits are measured again") {
  post(0, 40, step_at(30));
  const std::int64_t id = points().at(0).id;
  review(id, R"({"state": "dismissed", "note": "host update"})");
  const auto on_new_driver = [](core::Report& report) { report.device.driver = {"vendor", "2"}; };
  std::string moved_to;
  SUBCASE("one earlier") {
    post(29, 30, step_at(0), on_new_driver);
    moved_to = "c29";
  }
  SUBCASE("many earlier") {
    post(10, 30, step_at(0), on_new_driver);
    moved_to = "c10";
  }
  SUBCASE("later") {
    post(30, 34, step_at(99), on_new_driver);
    moved_to = "c34";
  }
  CHECK(commits() == Names{moved_to});
  CHECK(points().at(0).id == id);
  CHECK(points().at(0).note == "host update");
}

TEST_CASE_FIXTURE(Changes, "a review of a whole commit overwrites no other review") {
  post(0, 30, step_at(20), {}, {"a", "b", "c"});
  const auto found = groups().items.at(0).changes;
  const auto state_of = [&](std::size_t i) {
    return json<ChangePoint>("GET", std::format("/changes/{}", found.at(i).id)).state;
  };
  review(found[0].id, R"({"state": "acknowledged", "note": "real"})");
  review(found[1].id, R"({"state": "dismissed", "note": "noise", "whole_commit": true})");
  CHECK(state_of(0) == ReviewState::acknowledged);
  CHECK(state_of(2) == ReviewState::dismissed);
  review(found[1].id, R"({"state": "open", "whole_commit": true})");
  CHECK(state_of(0) == ReviewState::acknowledged);
  CHECK(state_of(2) == ReviewState::open);
}

TEST_CASE_FIXTURE(Changes, "a review of a whole commit covers no more than the reviewer saw") {
  post(0, 30, step_at(20), {}, {"a", "b"});
  const auto id = groups().items.at(0).changes.at(0).id;
  const std::string path = std::format("/changes/{}", id);
  CHECK(problem("PATCH", path, R"({"state": "dismissed", "whole_commit": true, "max_changes": 1})")
            .status == 409);
  CHECK(json<ChangePoint>("GET", path).state == ReviewState::open);
  review(id, R"({"state": "dismissed", "whole_commit": true, "max_changes": 2})");
  CHECK(json<ChangePoint>("GET", path).state == ReviewState::dismissed);
}

TEST_CASE_FIXTURE(Changes, "a change and its alert say what else changed there") {
  post(0, 30, step_at(20), [](core::Report& report) {
    const bool late = report.commit->position >= 20;
    report.device.driver = {"radv", "25.1", late ? "bbbb" : "aaaa"};
    report.vkdyno_version = "0.1.0";
    report.conditions = {late ? "6.12" : "6.8", late ? 1400 : 1980, late ? 52 : 50, late ? 1 : 0};
    report.results[0].shader_hash = "same";
  });
  const std::string expected =
      "driver: radv 25.1 (build aaaa) -> radv 25.1 (build bbbb); kernel version: 6.8 -> 6.12; "
      "GPU clock: 1980 MHz -> 1400 MHz; other processes: 0 -> 1; the shader is the same";
  CHECK(core::context_text(points().at(0)) == expected);
  CHECK(alerts().at(0).message.ends_with("\nOn rig: " + expected));
}

TEST_CASE_FIXTURE(Changes, "a case makes one change, not one for its time and each of its rates") {
  core::DeviceType type = core::DeviceType::discrete;
  std::size_t expected = 1;
  SUBCASE("where vkdyno measured it") {}
  SUBCASE("and an imported rate makes one where it moves alone") {
    type = core::DeviceType::external;
    expected = 2;
  }
  post(0, 40, step_at(20), [&](core::Report& report) {
    report.device.type = type;
    core::Result rate{{"blur", {}, "bandwidth", "B/s", core::Better::higher}};
    rate.value = (report.commit->position < 30 ? 1e9 : 5e8) / *report.results[0].value;
    report.results.push_back(rate);
  });
  const auto found = groups().items;
  REQUIRE(found.size() == expected);
  CHECK(found.back().changes.size() == 1);
  CHECK(found.back().changes[0].series.metric == "time");
  CHECK(alerts().size() == expected);
}

TEST_CASE_FIXTURE(Changes, "a review follows its commit through a rebase of the main branch") {
  // The commits from 30 on have the prefix that is given, and later clocks after a rebase.
  const auto on_line = [](std::string prefix, int delay) {
    return [=](core::Report& report) {
      const auto place = report.commit->position.value();
      const auto name = [&](std::int64_t at) {
        return std::format("{}{}", at < 30 ? "c" : prefix, at);
      };
      report.commit = {.id = name(place),
                       .branch = "main",
                       .time = core::Time(std::chrono::days(20'000 + place + delay)),
                       .parent = name(place - 1),
                       .subject = std::format("Change {}", place)};
    };
  };
  post(0, 40, step_at(35), on_line("c", 0));
  const auto take_alert = [&] { call("DELETE", std::format("/alerts/{}", alerts().at(0).id)); };
  take_alert();
  const std::int64_t id = points().at(0).id;
  review(id, R"({"state": "acknowledged"})");
  post(30, 32, step_at(35), on_line("r", 50));
  CHECK(points().empty());
  CHECK(alerts().at(0).kind == core::AlertKind::retracted);
  take_alert();

  int first_slow = 35;
  SUBCASE("the same commit is slow") {}
  SUBCASE("another commit is slow") {
    first_slow = 34;
  }
  post(32, 40, step_at(first_slow), on_line("r", 50));
  const ChangePoint now = points().at(0);
  CHECK(now.commit == std::format("r{}", first_slow));
  CHECK((now.id == id) == (first_slow == 35));
  CHECK(now.state == (first_slow == 35 ? ReviewState::acknowledged : ReviewState::open));
  CHECK(alerts().size() == (first_slow == 35 ? 0 : 1));
}

}  // namespace vkdyno::test::changes
