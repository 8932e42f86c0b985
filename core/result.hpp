#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/interval.hpp"
#include "core/params.hpp"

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

/// One metric of one benchmark in one job.
struct Result : Quantity {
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
void describe(Codec& codec, Result& result);

}  // namespace vkdyno::core
