#include "core/model/comparison.hpp"

#include <algorithm>
#include <format>

namespace vkdyno::core {
namespace {

void describe_subject(Codec& codec, Series& series) {
  codec.sparse("series", series.id, "The series' id.");
  describe_identity(codec, series);
}

}  // namespace

Criteria Criteria::for_row(std::optional<double> declared_threshold) const {
  Criteria own = *this;
  if (declared_threshold && !threshold_given) {
    own.threshold = std::max(threshold, *declared_threshold);
  }
  return own;
}

Criteria GivenCriteria::with_defaults() const {
  const Criteria usual;
  return {threshold.value_or(usual.threshold), alpha.value_or(usual.alpha), threshold.has_value()};
}

void describe(Codec& codec, GivenCriteria& criteria) {
  codec.type({});
  codec.optional("threshold", criteria.threshold,
                 "The smallest change that matters, as a fraction. The default is 0.01, or what a "
                 "noisy benchmark declares.",
                 threshold_rule);
  codec.optional("alpha", criteria.alpha,
                 "The chance of calling any unchanged row `regressed` or `improved`. The default "
                 "is 0.005.",
                 alpha_rule);
}

void describe(Codec& codec, DerivedMetric& derived) {
  codec.type("DerivedMetric");
  codec.required("metric", derived.metric, "Its name.");
  codec.required("unit", derived.unit, "Its unit.");
  codec.required("base", derived.base, "The base's value.");
  codec.nullable("head", derived.head, "The head's value.");
}

void describe(Codec& codec, Criteria& criteria) {
  codec.type("Criteria");
  codec.optional("threshold", criteria.threshold,
                 "The smallest change that matters, as a fraction.", threshold_rule);
  codec.optional("alpha", criteria.alpha,
                 "The chance of calling any unchanged row `regressed` or `improved`.", alpha_rule);
}

void describe(Codec& codec, VerdictCounts& counts) {
  codec.type("VerdictCounts");
  codec.sparse("different", counts[Verdict::different], "Rows whose outputs differ.");
  using enum Verdict;
  for (const Verdict verdict : {regressed, inconclusive, improved, same}) {
    codec.required(name_of(verdict), counts[verdict], "Rows with this verdict.");
  }
}

void describe(Codec& codec, ComparisonRow& row) {
  codec.type("ComparisonRow");
  describe_subject(codec, row.series);
  codec.required("base", row.base, "The base's value.");
  codec.optional("base_interval", row.base_interval, "Its 95% interval.");
  codec.nullable("head", row.head, "The head's value; null if it failed or is unsupported.");
  codec.optional("head_interval", row.head_interval, "Its 95% interval.");
  codec.nullable("change", row.change, "0.05 is +5%. Null with no head, or from a base of zero.");
  codec.nullable("interval", row.interval,
                 "The change's 95% interval, with drift between jobs. Null when it is not known.");
  codec.required("verdict", row.verdict, "What the change amounts to.");
  codec.sparse("suspected", row.suspected, "It is `inconclusive`, and looks like a regression.");
  codec.optional("threshold", row.threshold,
                 "What a noisy benchmark declares, in place of the comparison's threshold.");
  codec.optional("output", row.output, "How the sides' outputs compare, if they ran together.");
  codec.sparse("derived", row.derived, "The case's metrics that follow from this one.");
  codec.sparse("base_commit", row.base_commit,
               "The base of this row, where its series was not measured at the comparison's.");
  codec.optional("settled_by", row.settled_by,
                 "The paired job that gave this row its values, change and verdict.");
  codec.sparse("can_settle", row.can_settle, "`POST /compare/settle` would measure this row.");
  codec.sparse("note", row.note, "Why the head has no value, or what would settle the verdict.",
               message_rule);
  codec.sparse("head_case", row.head_case,
               "The head's benchmark and parameters, where the sides differ in them.",
               message_rule);
  codec.sparse("exact", row.exact, "Both values are counts with no noise.");
  codec.optional("shaders", row.shaders,
                 "For a total of a corpus or a folder: how its shaders changed.");
  codec.sparse("base_rounds", row.base_rounds,
               "The base's rounds, of all its repeats. Stored results have them only on request.");
  codec.sparse("head_rounds", row.head_rounds, "The head's rounds, likewise.");
}

void describe(Codec& codec, Summary& summary) {
  codec.type("Summary");
  codec.required("metric", summary.metric, "The metric whose rows it covers.");
  codec.required("better", summary.better, "The direction of an improvement.");
  codec.required("rows", summary.rows, "How many rows: those with a positive value on both sides.");
  codec.required("change", summary.change, "The geometric mean of their ratios, less one.");
  codec.nullable("interval", summary.interval,
                 "Its 95% interval, which holds even if the rows' noise moves together.");
}

void describe(Codec& codec, Unmatched& unmatched) {
  codec.type("Unmatched");
  describe_subject(codec, unmatched.series);
  codec.required("reason", unmatched.reason, "Why it was not compared.", message_rule);
  codec.sparse("base_ok", unmatched.base_ok, "The base has a value.");
  codec.sparse("head_ok", unmatched.head_ok, "The head has a value.");
}

void describe(Codec& codec, Comparison& comparison) {
  codec.type("Comparison");
  codec.required("base", comparison.base, "The base: a commit's id, or `job N`.");
  codec.required("head", comparison.head, "The head, likewise.");
  codec.sparse("paired", comparison.paired, "The sides took turns within one job.");
  describe(codec, comparison.criteria);
  codec.required("verdict", comparison.verdict, "That of the worst row.");
  codec.sparse("suspected", comparison.suspected, "Some row is.");
  codec.sparse(
      "unchecked_edits", comparison.unchecked_edits,
      "From `vkdyno ab`: edited kernels that `verdict` does not cover, as `notes` explain.",
      message_rule);
  codec.required("counts", comparison.counts, "How many rows have each verdict.");
  codec.optional("summary", comparison.summary, "For each metric that has several rows.");
  codec.optional("notes", comparison.notes,
                 "How the sides differ in device, driver, definition or clock state.",
                 message_rule);
  codec.required("rows", comparison.rows, "One for each metric that is not derived, worst first.");
  codec.optional("missing", comparison.missing, "Series that could not be compared.");
}

std::string format_counts(const VerdictCounts& counts) {
  std::string text;
  for (std::size_t i = 0; i < counts.rows.size(); ++i) {
    if (counts.rows.at(i) == 0) continue;
    text +=
        std::format("{}{} {}", text.empty() ? "" : ", ", counts.rows.at(i), names(Verdict{})[i]);
  }
  return text;
}

}  // namespace vkdyno::core
