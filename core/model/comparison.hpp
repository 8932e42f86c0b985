#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/interval.hpp"
#include "core/json/codec.hpp"
#include "core/model/series.hpp"
#include "core/model/shader_changes.hpp"

namespace vkdyno::core {

/// Worst first. A table has the verdict of its worst row. `different` is for sides that should
/// write the same outputs and do not.
enum class Verdict { different, regressed, inconclusive, improved, same };
VKDYNO_ENUM_NAMES(Verdict, "different", "regressed", "inconclusive", "improved", "same")

inline constexpr Rule threshold_rule{.min = 0, .max = 1};
inline constexpr Rule alpha_rule{.min = 1e-12, .max = 0.5};

struct Criteria {
  double threshold = 0.01;
  double alpha = 0.005;
  bool threshold_given = false;  ///< The user asked for this threshold.

  bool operator==(const Criteria&) const = default;

  /// A benchmark that is noisy by nature is judged by the threshold that it declares, unless the
  /// user gave one.
  Criteria for_row(std::optional<double> declared_threshold) const;
};

/// Criteria as a user gives them.
struct GivenCriteria {
  std::optional<double> threshold;
  std::optional<double> alpha;

  Criteria with_defaults() const;
};

struct VerdictCounts {
  std::array<int, 5> rows{};

  int& operator[](Verdict verdict) { return rows.at(static_cast<std::size_t>(verdict)); }
  int operator[](Verdict verdict) const { return rows.at(static_cast<std::size_t>(verdict)); }

  bool operator==(const VerdictCounts&) const = default;
};

/// A metric that follows from its row's, such as a rate from a time. It has no verdict of its own.
struct DerivedMetric {
  std::string metric;
  std::string unit;
  double base = 0;
  std::optional<double> head;

  bool operator==(const DerivedMetric&) const = default;
};

struct ComparisonRow {
  Series series;
  double base = 0;
  std::optional<Interval> base_interval;
  std::optional<double> head;
  std::optional<Interval> head_interval;
  std::optional<double> change;
  std::optional<Interval> interval;
  Verdict verdict = Verdict::inconclusive;
  std::string note;
  std::string head_case;  ///< The head's case_label(), where it is not the base's.
  bool exact = false;
  std::vector<double> base_rounds;
  std::vector<double> head_rounds;
  bool suspected = false;           ///< It is inconclusive, and looks like a regression.
  std::optional<double> threshold;  ///< Where it is not the comparison's.
  std::optional<OutputCheck> output;
  std::vector<DerivedMetric> derived;
  std::string base_commit;  ///< Where it is not the comparison's base.
  std::optional<std::int64_t> settled_by;
  bool can_settle = false;
  std::optional<ShaderChanges> shaders;  ///< For a total of a corpus or a folder.

  bool operator==(const ComparisonRow&) const = default;
};

/// The geometric mean of the changes of one metric's rows.
struct Summary {
  std::string metric;
  Better better = Better::lower;
  int rows = 0;
  double change = 0;
  std::optional<Interval> interval;

  bool operator==(const Summary&) const = default;
};

struct Unmatched {
  Series series;
  std::string reason;
  bool base_ok = false;
  bool head_ok = false;

  bool operator==(const Unmatched&) const = default;
};

struct Comparison {
  std::string base;
  std::string head;
  bool paired = false;
  Criteria criteria;
  Verdict verdict = Verdict::same;
  VerdictCounts counts;
  std::vector<Summary> summary;
  std::vector<std::string> notes;
  std::vector<ComparisonRow> rows;
  std::vector<Unmatched> missing;
  bool suspected = false;  ///< Some row is.
  /// The kernels that were edited in a way that the rows cannot judge. Only `vkdyno ab` knows them.
  std::vector<std::string> unchecked_edits;

  bool operator==(const Comparison&) const = default;
};

void describe(Codec& codec, Criteria& criteria);
void describe(Codec& codec, GivenCriteria& criteria);
void describe(Codec& codec, DerivedMetric& derived);
void describe(Codec& codec, VerdictCounts& counts);
void describe(Codec& codec, ComparisonRow& row);
void describe(Codec& codec, Summary& summary);
void describe(Codec& codec, Unmatched& unmatched);
void describe(Codec& codec, Comparison& comparison);

/// "2 regressed, 5 same"
std::string format_counts(const VerdictCounts& counts);

}  // namespace vkdyno::core
