// What is timed on every history: each route and each command, on small and large inputs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/bench/scale/history.hpp"

namespace vkdyno::bench {

struct Operation {
  std::string name;
  /// Returns the part that counts. What it sets up and puts back is not timed.
  std::function<Timed(const History&)> run;
  bool uses_history = true;  ///< If not, one history is enough.
};

using Operations = std::vector<Operation>;

/// A GET of this target, in which `{0}` and `{1}` stand for two late commits of the main branch.
Operation reading(const std::string& target);

Operations route_operations();
Operations command_operations();

/// A job of this many cases.
std::string job_of(int cases, std::string_view device = "llvmpipe");

/// A CSV file with this many results, of a project of its own.
std::string csv_of(int results);

/// Two commits of the main branch, near its end.
std::pair<std::string, std::string> late_commits(const Shape& shape);

}  // namespace vkdyno::bench
