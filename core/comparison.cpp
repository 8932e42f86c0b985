#include "core/comparison.hpp"

namespace vkdyno::core {
namespace {

void describe_subject(Codec& codec, Series& series) {
  codec.sparse("series", series.id, "The series' id.");
  describe_identity(codec, series);
}

}  // namespace

void describe(Codec& codec, Criteria& criteria) {
  codec.type("Criteria");
  codec.optional("threshold", criteria.threshold,
                 "The smallest change that matters, as a fraction.", {.min = 0, .max = 1});
  codec.optional("alpha", criteria.alpha,
                 "The chance of calling any unchanged row `regressed` or `improved`.",
                 {.min = 1e-12, .max = 0.5});
}

void describe(Codec& codec, VerdictCounts& counts) {
  codec.type("VerdictCounts");
  for (std::size_t i = 0; i < counts.rows.size(); ++i) {
    codec.required(names(Verdict{})[i], counts.rows.at(i), "Rows with this verdict.");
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
  codec.sparse("note", row.note, "Why the head has no value, or what would settle the verdict.",
               message_rule);
}

void describe(Codec& codec, Unmatched& unmatched) {
  codec.type("Unmatched");
  describe_subject(codec, unmatched.series);
  codec.required("reason", unmatched.reason, "Why it was not compared.", message_rule);
}

void describe(Codec& codec, Comparison& comparison) {
  codec.type("Comparison");
  codec.required("base", comparison.base, "The base: a commit's id, or `job N`.");
  codec.required("head", comparison.head, "The head, likewise.");
  describe(codec, comparison.criteria);
  codec.required("verdict", comparison.verdict, "That of the worst row.");
  codec.required("counts", comparison.counts, "How many rows have each verdict.");
  codec.required("rows", comparison.rows, "One for each series, worst first.");
  codec.optional("missing", comparison.missing, "Series that could not be compared.");
}

}  // namespace vkdyno::core
