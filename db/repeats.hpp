// The one rule for which results of a series at a commit count together.
#pragma once

#include <cstdint>
#include <vector>

#include "db/connection.hpp"
#include "stats/repeats.hpp"

namespace vkdyno::db {

/// Takes a series' results at one commit, newest first, and keeps the newest and those with its
/// definition, shader and driver build.
class RepeatGroup {
 public:
  /// The row must begin: value, low, high, rounds, definition, shader_id, driver_id.
  void offer(const Statement& row, bool adaptive = false);

  const std::vector<stats::Reading>& readings() const { return readings_; }
  int definition() const { return build_.definition; }
  std::int64_t driver() const { return build_.driver; }
  void clear() { readings_.clear(); }

 private:
  struct Build {
    int definition = 0;
    std::int64_t shader = 0;
    std::int64_t driver = 0;

    bool operator==(const Build&) const = default;
  };

  Build build_;
  std::vector<stats::Reading> readings_;
};

}  // namespace vkdyno::db
