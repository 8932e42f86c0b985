#pragma once

#include <cstdint>

#include "core/trend.hpp"
#include "db/connection.hpp"

namespace vkdyno::db {

/// Throws `not_found` for an unknown series, branch or commit.
core::Trend load_trend(Connection& connection, std::int64_t series, const core::TrendQuery& query);

/// Whether the series has a value at some commit of the main branch. One that has none is ordered
/// by job time.
bool follows_commits(Connection& connection, std::int64_t series);

}  // namespace vkdyno::db
