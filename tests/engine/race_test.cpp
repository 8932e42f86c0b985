#include "engine/tune/race.hpp"

#include <array>
#include <deque>

#include <doctest/doctest.h>

#include "tests/engine/fake_gpu.hpp"

namespace vkdyno::test {
namespace {

using Times = std::array<double, 3>;

/// Three settings, of which the last is the present one. No device is opened.
class Race {
 public:
  /// The place of the winner. Each stage has its own times, and the last ones hold from then on.
  std::ptrdiff_t winner_after(const std::vector<Times>& stages) {
    all_.clear();
    for (std::size_t i = 0; i < Times().size(); ++i) {
      all_.push_back(&settings_.emplace_back(task_, session_));
      all_.back()->record.common.resolution = resolution;
    }
    std::array heats{engine::Heat{all_, {all_.back()}, all_.back()}};
    engine::RacePolicy policy(heats, 5);
    for (auto groups = policy.next_round(); !groups.empty(); groups = policy.next_round()) {
      if (heats[0].winner != nullptr && heats[0].winner->record.round_count() == 0) ++finals;
      for (engine::Measurement* one : groups.at(0)) {
        const Times& times = stages[std::min(finals, stages.size() - 1)];
        one->record.add_round({1, times.at(static_cast<std::size_t>(place_of(one)))});
      }
    }
    CHECK(heats[0].winner->record.round_count() == 5);
    return place_of(heats[0].winner);
  }

  std::size_t finals = 0;
  double resolution = 0;

 private:
  std::ptrdiff_t place_of(const engine::Measurement* one) const {
    return std::ranges::find(all_, one) - all_.begin();
  }

  engine::Task task_ = fake_task("kernel");
  engine::Backend backend_;
  engine::DeviceSession session_{backend_};
  std::deque<engine::Measurement> settings_;
  engine::Group all_;
};

}  // namespace

TEST_CASE_FIXTURE(Race, "the leader is measured afresh, and wins") {
  CHECK(winner_after({{1, 1.005, 1.2}}) == 0);
  CHECK(finals == 1);
}

TEST_CASE_FIXTURE(Race, "the present setting stays if the final shows it to be faster") {
  CHECK(winner_after({{1, 1.005, 1.2}, {1, 1.005, 0.998}}) == 2);
  CHECK(finals == 1);
}

TEST_CASE_FIXTURE(Race, "the present setting stays unless the final shows it to be behind") {
  CHECK(winner_after({{1, 1.2, 1.2}, {1, 1.2, 1.005}}) == 0);
  finals = 0;
  resolution = 0.02;
  CHECK(winner_after({{1, 1.2, 1.2}, {1, 1.2, 1.005}}) == 2);
}

TEST_CASE_FIXTURE(Race, "a finalist that is well ahead wins, on rounds that did not choose it") {
  CHECK(winner_after({{1, 1.005, 1.2}, {1, 0.9, 1.2}, {0.8, 0.9, 1.2}}) == 1);
  CHECK(finals == 2);
}

}  // namespace vkdyno::test
