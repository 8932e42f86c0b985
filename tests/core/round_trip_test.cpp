#include <set>

#include <doctest/doctest.h>

#include "core/alert.hpp"
#include "core/bisection.hpp"
#include "core/catalogue.hpp"
#include "core/change_point.hpp"
#include "core/commit.hpp"
#include "core/comparison.hpp"
#include "core/device.hpp"
#include "core/disk.hpp"
#include "core/event.hpp"
#include "core/farm.hpp"
#include "core/job.hpp"
#include "core/json.hpp"
#include "core/kernel.hpp"
#include "core/page.hpp"
#include "core/problem.hpp"
#include "core/progress.hpp"
#include "core/project.hpp"
#include "core/report.hpp"
#include "core/result.hpp"
#include "core/series.hpp"
#include "core/text.hpp"
#include "core/token.hpp"
#include "core/trend.hpp"
#include "core/work.hpp"
#include "core/worker.hpp"
#include "tests/core/inventor.hpp"
#include "tests/support/paths.hpp"

namespace vkdyno::core {
namespace {

template <class T>
void check_round_trip(const T& value, Reading reading) {
  const std::string written = to_json(value);
  CAPTURE(written);
  const T read = from_json<T>(written, reading);
  REQUIRE(to_json(read) == written);
  if constexpr (std::equality_comparable<T>) REQUIRE(read == value);
}

template <class T>
void check_round_trips(const std::string& name) {
  CAPTURE(name);
  std::mt19937_64 random(1);
  int valid = 0;
  for (int trial = 0; trial < 100; ++trial) {
    test::Inventor inventor(random, trial % 10 / 9.0);
    T value{};
    inventor.visit(value);
    check_round_trip(value, Reading::trusted);
    if (!inventor.is_valid()) continue;
    check_round_trip(value, Reading::strict);
    ++valid;
  }
  CHECK(valid > 0);
}

template <class... Types>
std::set<std::string> check_each(std::string_view names) {
  const auto pieces = split(names, ',');
  std::set<std::string> checked;
  std::size_t next = 0;
  (check_round_trips<Types>(*checked.emplace(trim(pieces.at(next++))).first), ...);
  return checked;
}

#define CHECK_ROUND_TRIPS(...) check_each<__VA_ARGS__>(#__VA_ARGS__)

/// From the headers, so that a new type cannot be forgotten below.
std::set<std::string> described_types() {
  constexpr std::string_view opening = "void describe(Codec& codec, ";
  std::set<std::string> types;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(test::source_dir() / "core")) {
    if (file.path().extension() != ".hpp") continue;
    const std::string header = read_file(file, 1 << 20);
    for (std::string_view line : split(header, '\n')) {
      if (!line.starts_with(opening)) continue;
      line.remove_prefix(opening.size());
      types.emplace(line.substr(0, line.find('&')));
    }
  }
  return types;
}

}  // namespace

TEST_CASE("property: any value of any described type survives a round trip") {
  using Item = Series;
  const auto checked = CHECK_ROUND_TRIPS(
      Alert, Assignment, BenchmarkInfo, Bisection, BisectionRequest, BufferSpec, ChangeGroup,
      ChangePoint, Commit, Comparison, ComparisonRow, Criteria, Delivery, Device, Driver, Enrolment,
      Event, Expectation, Heartbeat, InstalledDriver, Job, JobSpec, Kernel, KernelStep, Lease,
      LeaseRequest, Notice, Observation, Offer, Origin, Outcome, Page<Item>, ParamInfo, Point,
      Problem, Progress, Project, ProjectSettings, Quantity, Receipt, RecordedObservation, Report,
      Result, Review, Series, Shift, SideSpec, Standing, Stretch, Summary, Token, Trend, TrendQuery,
      Unmatched, VerdictCounts, Work, Worker, WorkerStatus);
  for (const std::string& type : described_types()) CHECK_MESSAGE(checked.contains(type), type);
}

}  // namespace vkdyno::core
