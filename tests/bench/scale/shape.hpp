// Made-up histories. Every value is a function of its place, so the baseline gets the same ones.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace vkdyno::bench {

/// Each device runs every benchmark at every commit, in one job. Every 50 commits, a fifth of the
/// benchmarks step by 10%, up and down by turns.
struct Shape {
  std::string name;
  int devices = 1;
  int benchmarks = 1;
  int commits = 1;
  bool late = false;  ///< Commits arrive in no order.
  int branches = 0;   ///< Every other commit is on one of these.

  int series() const { return devices * benchmarks; }
  std::int64_t results() const { return std::int64_t{series()} * commits; }

  /// The position of the commit that arrives after `turn` others.
  int position_at(int turn) const;

  /// A JSON object for POST /results.
  void append_report(std::string& out, int device, int position) const;
};

/// 200 benchmarks and 1,000 commits, on as many devices as make this many results.
Shape farm_of(std::int64_t results);

/// The first of each device's benchmarks are `alu/*`.
inline constexpr int alu_benchmarks = 70;

std::string benchmark_name(int benchmark);
std::string commit_name(int position);
std::int64_t seconds_at(int position);
std::array<double, 8> rounds_at(int device, int benchmark, int position);

}  // namespace vkdyno::bench
