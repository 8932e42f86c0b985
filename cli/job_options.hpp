// The options from which commands make a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "cli/work.hpp"
#include "core/job.hpp"

namespace vkdyno::cli {

/// What to measure, and how.
struct MeasureOptions {
  std::vector<std::string> work;
  ShaderOptions shader;
  std::string device;
  bool check = false;
  bool compile_only = false;
  NamedValues better;
  std::optional<Fraction> precision;
  std::optional<core::Seconds> budget;
  std::optional<int> rounds;

  void declare(Options& options);

  /// Reads files from `root`. Throws for what the API would refuse for its form.
  core::JobSpec spec(const std::filesystem::path& root = ".") const;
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
