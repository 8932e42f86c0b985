// Asks the ledger what is next, measures it, and reports, until the bisection ends.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "cli/bisect/ledger.hpp"
#include "cli/bisect/meter.hpp"

namespace vkdyno::cli {

/// What a stopped bot needs, besides the ledger, to go on.
struct BotMemory {
  std::int64_t id = 0;
  core::Quantity quantity;
  double reference = 0;  ///< The good commit's level. Values are ratios to it, times this.
  std::map<std::string, std::string> measured;  ///< A commit for each fingerprint.
};

void describe(core::Codec& codec, BotMemory& memory);

class Bot {
 public:
  Bot(const MeterParts& parts, Meter& meter, Ledger& ledger, const Workspace& workspace)
      : parts_(parts), meter_(meter), ledger_(ledger), workspace_(workspace) {}

  /// Resumes an unfinished search of the same kind, or else drives `waiting`, or else makes the
  /// request. Returns the ended bisection with its observations.
  core::Bisection run(const core::BisectionRequest& request, std::optional<std::int64_t> waiting);

 private:
  std::optional<core::Bisection> resume();
  core::Bisection begin(core::BisectionRequest request, std::optional<std::int64_t> waiting);
  core::Observation observe(const std::string& commit);
  core::Observation skip(const std::string& commit, const std::string& cause);
  std::vector<double> values_at(const std::string& commit);
  void save() const;

  const MeterParts& parts_;
  Meter& meter_;
  Ledger& ledger_;
  const Workspace& workspace_;
  std::filesystem::path memory_file_;
  BotMemory memory_;
  std::set<std::string> reported_;
  std::map<std::string, std::string> broken_;  ///< The cause for each fingerprint.
};

}  // namespace vkdyno::cli
