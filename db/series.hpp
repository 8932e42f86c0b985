#pragma once

#include <cstdint>
#include <optional>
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
  std::string device;     ///< A pattern for core::match_devices().
  std::string benchmark;  ///< A name or a glob, with optional parameters: `alu/*{type=f32}`.
  std::string metric;
  std::string variant;
};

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
