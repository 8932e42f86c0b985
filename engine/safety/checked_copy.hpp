// A workload whose programs have every access checked and every loop limited. It has the buffers,
// images and programs of the original at the same indices, so the original's commands run on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/function_ref.hpp"
#include "engine/safety/access_checks.hpp"
#include "engine/safety/counting.hpp"
#include "engine/safety/loop_limits.hpp"
#include "engine/spirv/interface.hpp"

namespace vkdyno::engine {

/// An access out of bounds.
struct Overrun {
  FaultSite::Kind kind = FaultSite::Kind::index;
  std::string shader;
  std::string array;
  std::uint32_t index = 0;           ///< The highest.
  std::optional<Resource> resource;  ///< None for the shader's own arrays, and for an address.
  std::vector<Range> buffers;        ///< What is bound to the resource.

  std::string text() const;
};

/// The bytes of a buffer that were touched at least once, in the units of Counting. Where the
/// buffers are very large together, the units are larger too.
struct Touched {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  bool counted = true;  ///< False where there were further accesses, which cannot be followed.
  std::vector<std::uint32_t> read_bits;  ///< One for each unit, from the lowest bit up.
};

/// What one run of the checked copy showed.
struct Findings {
  std::optional<Overrun> overrun;  ///< With one, the rest is not filled in.
  std::vector<Touched> buffers;
  bool wrote = false;  ///< Anything, images too.
  /// Ceilings for all that the shaders did, with repeats. See instruction_cost.hpp.
  std::uint64_t bytes_accessed = 0;
  std::uint64_t operations = 0;
  std::uint64_t unit = 0;  ///< The bytes by which `buffers` count.

  bool was_read(std::uint32_t buffer, std::uint64_t offset) const {
    const std::vector<std::uint32_t>& bits = buffers[buffer].read_bits;
    const std::uint64_t bit = offset / unit;
    return bit / 32 < bits.size() && (bits[bit / 32] >> bit % 32 & 1U) != 0;
  }
};

class CheckedCopy {
 public:
  /// The commands tell which buffers device addresses reach. The code does not depend on them.
  CheckedCopy(Workload original, const GpuCommands& commands, Counting counting = {});

  const Workload& workload() const { return workload_; }
  LoopLimits& loops() { return loops_; }

  /// Clears the report.
  const GpuCommands& clearing() const { return clearing_; }
  Findings findings(core::FunctionRef<Bytes(const Range&)> read) const;

 private:
  struct CheckedProgram {
    Interface interface;
    std::uint32_t first_fault = 0;
    std::vector<FaultSite> sites;
    std::vector<std::string> array_names;  ///< By site.
  };

  /// The two bitmaps of one buffer, which lie side by side.
  struct Bitmaps {
    std::uint64_t buffer_size = 0;
    std::uint64_t first_word = 0;
    std::uint64_t words = 0;  ///< Of each.
    bool may_be_read = false;
    bool may_be_written = false;
    bool counted = true;
  };

  std::uint32_t add_record(const Range& range);
  void add_address_records(const GpuCommands& commands);
  void instrument(std::uint32_t index, bool counts_inputs);
  void note_uses(const Program& program, const Interface& interface, const CheckedCode& checked);
  void add_report();
  Range report_range(std::uint64_t first_word, std::uint64_t words) const;
  std::optional<Overrun> overrun_in(const std::vector<std::uint32_t>& words) const;

  Workload workload_;
  std::uint32_t report_;  ///< The index of its buffer.
  std::uint32_t shift_;
  std::vector<std::uint32_t> words_;  ///< The report up to the bitmaps.
  std::map<std::uint32_t, Range> records_;
  std::vector<Bitmaps> bitmaps_;
  std::vector<CheckedProgram> programs_;
  LoopLimits loops_;
  GpuCommands clearing_;
};

/// The programs that a checked run of the workload loads, so that they can be built ahead.
std::vector<Program> checked_programs(const Workload& workload, Counting counting = {});

}  // namespace vkdyno::engine
