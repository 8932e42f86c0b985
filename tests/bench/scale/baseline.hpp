// The fixed baseline: bare SQLite in this process, on one flat table with a covering index.
#pragma once

#include "tests/bench/scale/history.hpp"
#include "tests/bench/sqlite.hpp"

namespace vkdyno::bench {

/// It has the advantages that a daemon cannot have: no journal, one transaction, a cache of 256 MB,
/// and neither rounds nor names to store.
class Baseline {
 public:
  /// Inserts the shape's values, in the order in which the daemon gets them.
  explicit Baseline(const Shape& shape);

  /// Rows a second.
  double insert_rate() const { return insert_rate_; }

  /// One series, as the JSON of a trend's points.
  Timed trend();

  /// Reads the last 100 values of each `alu/*` series.
  Timed recent_values();

 private:
  Shape shape_;
  test::TempDir folder_;
  BareSqlite database_{folder_.path() / "flat.db"};
  double insert_rate_ = 0;
};

}  // namespace vkdyno::bench
