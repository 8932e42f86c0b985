#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/interval.hpp"
#include "core/json/codec.hpp"
#include "core/work/params.hpp"

namespace vkdyno::core {

enum class Better { higher, lower };
VKDYNO_ENUM_NAMES(Better, "higher", "lower")

enum class Status { ok, unsupported, failed };
VKDYNO_ENUM_NAMES(Status, "ok", "unsupported", "failed")

enum class Side { base, head };
VKDYNO_ENUM_NAMES(Side, "base", "head")

inline constexpr std::size_t max_rounds = 1000;
inline constexpr Rule warning_rule{.max_length = 4096, .max_items = 64, .multiline = true};

/// What is measured. With a project and a device, it names a series.
struct Quantity {
  std::string benchmark;
  Params params;
  std::string metric;
  std::string unit;
  Better better = Better::lower;

  bool operator==(const Quantity&) const = default;
};

/// How many of a buffer's bytes a kernel touched, as its checked copy found.
struct BufferUse {
  std::string name;
  std::int64_t bytes = 0;
  std::int64_t read = 0;
  std::int64_t written = 0;

  bool operator==(const BufferUse&) const = default;
};

enum class OutputMatch { equal, different, unchecked, verified };
VKDYNO_ENUM_NAMES(OutputMatch, "equal", "different", "unchecked", "verified")

/// What came of comparing the outputs of a pair's two sides.
struct OutputCheck {
  OutputMatch match = OutputMatch::unchecked;
  std::string detail;  ///< How they were compared, where they differ, or why they could not be.
  std::optional<double> largest_difference;

  bool operator==(const OutputCheck&) const = default;
};

/// The fields of a result that no query filters on. The database keeps them as one JSON value.
struct ResultDetails {
  bool bad_input = false;  ///< It failed for a mistake in its description.
  std::vector<BufferUse> buffers;
  std::optional<OutputCheck> output;  ///< On the head's results.
  std::optional<double> threshold;    ///< Declared by a benchmark that is noisy by nature.
  double resolution = 0;              ///< What the timer resolved, as a fraction of the value.
  std::int64_t calls = 0;             ///< How often the captured program dispatched the kernel.
  std::string shader_table;           ///< See core/model/shader_table.hpp.
  std::string disassembly;

  bool operator==(const ResultDetails&) const = default;
};

/// One metric of one benchmark in one job.
struct Result : Quantity, ResultDetails {
  /// In a paired job. The nth rounds of two matching results were measured together.
  std::optional<Side> side;
  Status status = Status::ok;
  std::string reason;
  std::optional<double> value;
  std::optional<Interval> interval;
  std::vector<double> rounds;
  bool adaptive = false;
  bool verified = false;
  bool exact = false;
  std::vector<std::string> warnings;

  std::optional<std::int64_t> series;
  int definition = 0;
  std::string shader_hash;
  std::int64_t size = 0;
  std::optional<double> clock_reference_ns;
  std::vector<std::vector<double>> samples_ns;

  bool operator==(const Result&) const = default;

  /// False for an `ok` result too, when it comes from `check` mode.
  bool has_numbers() const { return value || !rounds.empty(); }
};

void describe(Codec& codec, Quantity& quantity);
void describe(Codec& codec, BufferUse& use);
void describe(Codec& codec, OutputCheck& check);
void describe(Codec& codec, ResultDetails& details);
void describe(Codec& codec, Result& result);

}  // namespace vkdyno::core
