#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/codec.hpp"
#include "core/interval.hpp"
#include "core/series.hpp"

namespace vkdyno::core {

/// Worst first. A table has the verdict of its worst row.
enum class Verdict { regressed, inconclusive, improved, same };
VKDYNO_ENUM_NAMES(Verdict, "regressed", "inconclusive", "improved", "same")

struct Criteria {
  double threshold = 0.01;
  double alpha = 0.005;
};

struct VerdictCounts {
  std::array<int, 4> rows{};

  int& operator[](Verdict verdict) { return rows.at(static_cast<std::size_t>(verdict)); }
  int operator[](Verdict verdict) const { return rows.at(static_cast<std::size_t>(verdict)); }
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
};

struct Unmatched {
  Series series;
  std::string reason;
};

struct Comparison {
  std::string base;
  std::string head;
  Criteria criteria;
  Verdict verdict = Verdict::same;
  VerdictCounts counts;
  std::vector<ComparisonRow> rows;
  std::vector<Unmatched> missing;
};

void describe(Codec& codec, Criteria& criteria);
void describe(Codec& codec, VerdictCounts& counts);
void describe(Codec& codec, ComparisonRow& row);
void describe(Codec& codec, Unmatched& unmatched);
void describe(Codec& codec, Comparison& comparison);

}  // namespace vkdyno::core
