#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "stats/change.hpp"

namespace vkdyno::stats {

struct Question {
  Change change;
  core::Better better = core::Better::lower;
};

/// One verdict for each row of a table. By Holm's method, the chance that any unchanged row is
/// called `regressed` or `improved` is at most `criteria.alpha`.
std::vector<core::Verdict> judge(std::span<const Question> rows, const core::Criteria& criteria);

/// What would settle a change that is inconclusive in a table of this many rows.
std::string advice(const Change& change, const core::Criteria& criteria, std::size_t rows);

}  // namespace vkdyno::stats
