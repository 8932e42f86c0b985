// The maximum of half a long row of generated numbers is that of the whole row, or nearly so. Equal
// outputs therefore prove little where one side reads less. Both sides then run again, with
// outliers in the places that only one of them reads.
#pragma once

#include <optional>
#include <span>

#include "engine/measure/output_diff.hpp"
#include "engine/measure/output_ranges.hpp"

namespace vkdyno::engine {

/// A plan that has been rehearsed, and where it runs.
struct PlacedPlan {
  DeviceSession& session;
  const TimedPlan& plan;
};

/// Where a kernel reduces much generated input to little output, has each number of it counted.
void count_what_may_be_skipped(Checks& checks);

/// Runs a checked copy that counts its inputs. Empty where that would take too long, or strays.
std::optional<Findings> count_reads(PlacedPlan placed);

/// By their rehearsals, whether the two read different amounts of their generated inputs, or
/// just one leaves a part of its scratch unread.
bool read_unequally(const Measurement& one, const Measurement& other);

struct SkippedReads {
  std::string input;
  Mismatch mismatch;  ///< With the outliers.
};

/// Empty where the outputs stay equal.
std::optional<SkippedReads> find_skipped_reads(PlacedPlan expected, PlacedPlan actual,
                                               std::span<const RangePair> outputs,
                                               Tolerance tolerance);

}  // namespace vkdyno::engine
