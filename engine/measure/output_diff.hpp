// Compares two runs' outputs element by element. It is done on the device, which takes a
// millisecond for what would take the bus and the host a third of a second.
//
// Integers must be equal. Two floats may differ by a tolerance times the larger of them, or times
// the typical size of the output if that is larger still: a sum that nearly cancels has the
// rounding error of its terms. The typical size is a quantile, which no sentinel such as 1e30 can
// raise. A small update in place gets a smaller tolerance, or any update would pass. One that is as
// small as rounding errors can be confirmed only by numbers that are nearly the same.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/measure/output.hpp"

namespace vkdyno::engine {

/// What a loaded plan writes.
struct LoadedOutput {
  Gpu* gpu = nullptr;
  WorkloadId workload = 0;
  WrittenRange written;
};

/// Two ranges of one size and layout.
struct OutputPair {
  LoadedOutput expected;
  LoadedOutput actual;
  bool is_in_place = false;  ///< The kernel reads the first contents.
  /// The largest change that `expected` makes to those. It is needed if `actual` has already run.
  std::optional<double> change;
};

/// A range in which numbers differ by more than they may.
struct Mismatch {
  std::string buffer;
  std::uint64_t differing = 0;  ///< Of `numbers`.
  std::uint64_t numbers = 0;
  std::uint64_t first = 0;  ///< Counts numbers, and not elements.
  std::string expected;
  std::string actual;
  double largest = 0;     ///< The largest difference between two of its finite numbers.
  bool is_finite = true;  ///< Both of the first numbers are.
};

/// "y differs in 3 of 64 numbers (4.69%), first at y[7]: 1 in the base, 2 in the head"
std::string describe_mismatch(const Mismatch& mismatch, std::string_view expected,
                              std::string_view actual);

/// An update in place whose numbers are within the tolerance, but so far apart for its size that
/// one side may have dropped a part of it.
struct FaintUpdate {
  std::string buffer;
  double change = 0;      ///< The largest that the expected side makes.
  double difference = 0;  ///< The largest between the sides.
  double tolerance = 0;   ///< One that would pass it.
};

/// "y changes by at most 1e-06 in the base, too little to tell a difference of 1e-06 from rounding"
std::string describe_faint_update(const FaintUpdate& faint, std::string_view expected);

struct Differences {
  std::vector<Mismatch> mismatches;
  std::optional<FaintUpdate> faint_update;
  double largest = 0;    ///< Between two finite numbers.
  double tolerance = 0;  ///< The widest that was applied.
};

/// How far two floats may differ.
struct Tolerance {
  std::optional<double> given;  ///< Replaces those of the floats' types.
  /// One driver computed both outputs, and no float had fewer than 32 bits on the way.
  bool full_precision = false;
};

class OutputDiff {
 public:
  /// All of `actual` are on one device, where the work is done.
  OutputDiff(std::vector<OutputPair> pairs, const Compile& compile, Tolerance tolerance);

  enum class Among {
    all,
    changed,  ///< `actual` still has its first contents, so what differs now is what was written.
  };
  /// Looks at the numbers of `expected`, which has run.
  void find_typical_sizes(Among among);

  /// Call it once `actual` has run. It ends the object's use of the device.
  Differences finish();

 private:
  struct Field {
    std::size_t pair = 0;
    std::size_t place = 0;  ///< Among the fields of an element.
    float scale = 0;
    double tolerance = 0;
    double change = 0;  ///< The largest in a float that is updated in place.
  };
  struct Tally;

  void add_commands(Workload& workload);
  std::vector<Tally> run(Among among);
  double tolerance_of(core::NumberType type) const;
  Mismatch mismatch_in(std::size_t pair, const std::vector<Tally>& tallies) const;

  std::vector<OutputPair> pairs_;
  Tolerance tolerance_;
  Gpu& gpu_;
  std::vector<Field> fields_;
  std::vector<WorkloadId> imported_;  ///< Copies of what another driver wrote.
  WorkloadId workload_ = 0;
  GpuCommands commands_;
};

}  // namespace vkdyno::engine
