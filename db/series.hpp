#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/series.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

/// Throws `not_found`.
core::Series load_series(Connection& connection, std::int64_t id);

/// Empty fields match all.
struct SeriesFilter {
  std::string project;
  std::string device;
  std::string benchmark;
  std::string metric;
  std::string variant;
};

/// As query parameters.
void describe(core::Codec& codec, SeriesFilter& filter);

/// By id.
std::vector<core::Series> list_series(Connection& connection, const SeriesFilter& filter,
                                      std::int64_t after, int limit);

/// A filter made ready for testing many series, of any project.
class SeriesMatcher {
 public:
  SeriesMatcher(Connection& connection, const SeriesFilter& filter);

  bool operator()(const core::Series& series) const;

 private:
  SeriesFilter filter_;
  std::vector<std::int64_t> devices_;
  std::string name_;
  std::vector<std::pair<std::string, std::string>> params_;
};

}  // namespace vkdyno::db
