// The options from which commands make a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "core/job.hpp"

namespace vkdyno::cli {

/// What to measure, and how.
struct MeasureOptions {
  std::vector<std::string> work;
  std::string device;
  bool check = false;
  std::optional<Fraction> precision;
  std::optional<core::Seconds> budget;
  std::optional<int> rounds;

  void declare(Options& options);

  /// Throws for what the API would refuse for its form.
  core::JobSpec spec() const;
};

/// Where the results belong in history.
struct OriginOptions {
  core::Origin given;
  std::optional<std::string> commit;
  std::optional<std::string> branch;
  std::optional<std::int64_t> position;
  bool no_git = false;

  void declare(Options& options);

  /// Asks git for what the options leave open.
  core::Origin origin() const;
};

}  // namespace vkdyno::cli
