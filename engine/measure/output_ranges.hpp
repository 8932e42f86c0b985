// Which of one case's outputs stand for which of another's, and what it means when one has none.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/measure/measurement.hpp"
#include "engine/safety/checked_copy.hpp"

namespace vkdyno::engine {

/// How the two are named in the check's detail: "the base", "the head".
struct SideNames {
  std::string_view expected;
  std::string_view actual;
};

/// The expected range and the actual one, of one size.
using RangePair = std::pair<WrittenRange, WrittenRange>;

struct Correspondence {
  std::vector<RangePair> pairs;
  /// Shows that the outputs differ, before any number is looked at. Empty if nothing does.
  std::string discrepancy;
  /// Outputs that cannot be compared, because the sides' interfaces differ.
  std::vector<std::string> incomparable;
  /// Buffers that need no counterpart, since they pass values between steps.
  std::vector<std::string> passed_over;
  std::vector<std::string> added;  ///< Those that only `actual` writes.
};

/// By the counts of its rehearsal.
bool is_read(const Measurement& one, const WrittenRange& written);

/// Whether the range has numbers, and is not marked as scratch.
bool is_comparable(const Measurement& one, const WrittenRange& written);

/// One step may write such a buffer only for the next to read.
bool may_be_scratch(const Measurement& one, const WrittenRange& written);

/// Both cases have been rehearsed. Ranges match by name, and the rest in order if both have as many
/// left.
Correspondence correspond(const Measurement& expected, const Measurement& actual,
                          const SideNames& names);

/// An output that held the right numbers before, as zeros often are, hides work that was skipped.
/// Says which of the pairs the sides write to different extents, without reading it. Empty if none.
std::string unequal_writes(const Measurement& expected, const Measurement& actual,
                           const Correspondence& ranges, const SideNames& names);
/// The same for other code that ran on the buffers of `expected`.
std::string unequal_writes(const Measurement& expected, const Findings& actual,
                           const Correspondence& ranges, const SideNames& names);

/// Whether the case cannot write, or wrote nothing when it was rehearsed.
bool writes_nothing(const Measurement& one);

/// For such a case: "nothing", or "nothing but scratch".
std::string_view describe_nothing(const Measurement& one);

}  // namespace vkdyno::engine
