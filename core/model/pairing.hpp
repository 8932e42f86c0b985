// Which case of a base is compared with which case of a head. The engine, the totals and the
// comparison all go by this, so that what took turns is also what is judged.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/model/result.hpp"
#include "core/work/selector.hpp"

namespace vkdyno::core {

enum class Matching {
  /// Equal cases match. So do the two cases of a benchmark that each side has just once.
  by_name,
  /// If that leaves cases over, lists of one length match by position instead, unless that would
  /// part two cases of one benchmark. This is for sides that the user put together.
  by_name_or_position,
};

/// Whether one has all the values of the other.
bool extends(const Params& one, const Params& other);

/// For each case of the base, the index of its partner in the head.
std::vector<std::optional<std::size_t>> match_cases(
    std::span<const Case> base, std::span<const Case> head,
    Matching matching = Matching::by_name_or_position);

/// One metric on both sides. Either is null when only the other side has it.
struct ResultPair {
  const Result* base = nullptr;
  const Result* head = nullptr;
};

/// In the base's order, followed by the cases that only the head has. A head that has no value
/// may have other metrics than it would have had, so it pairs with every metric of its base.
std::vector<ResultPair> pair_results(std::span<const Result* const> base,
                                     std::span<const Result* const> head, Matching matching);

/// The same for the results of a paired job.
std::vector<ResultPair> pair_sides(std::span<const Result> results);

}  // namespace vkdyno::core
