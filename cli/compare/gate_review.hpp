// A gate compares one kernel before and after a change. Where the change also alters the work, the
// times say nothing about the edit, and it must neither pass nor fail by them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/compare/kernels.hpp"
#include "cli/compare/renames.hpp"
#include "core/model/job.hpp"
#include "core/model/pairing.hpp"
#include "core/work/selector.hpp"

namespace vkdyno::cli {

/// All the cases of a job's two sides.
struct MatchedCases {
  std::vector<core::Case> base;
  std::vector<core::Case> head;
  std::vector<std::optional<std::size_t>> partners;  ///< See core::match_cases().
};

class GateReview {
 public:
  enum class Scope {
    gate,
    /// For one file at two revisions. The user chose the sides, so all rows stay, and only an edit
    /// that kept none of its cases is unchecked.
    lost_cases,
  };

  GateReview() = default;
  GateReview(Scope scope, const core::JobSpec& spec, const MatchedCases& cases,
             Renames renames = {});

  /// Learns from the job's outputs, and takes out the rows whose sides did other work. With
  /// `any_output`, the user has said that the kernels may compute something else.
  void apply(core::Job& job, bool any_output);

  /// Says in the comparison what apply() found.
  void explain(core::Comparison& comparison) const;

  /// The names of the kernels.
  std::vector<std::string> unchecked_edits() const;
  std::vector<std::string> notes() const;

 private:
  void review(const core::ComparisonRow& row, core::ResultPair sides, bool any_output);
  bool did_other_work(const core::ComparisonRow& row, const core::Result& base,
                      const core::Result& head, const KernelChange& change) const;
  void drop_rows(core::Job& job) const;

  Scope scope_ = Scope::lost_cases;
  Renames renames_;
  std::map<std::string, KernelChange> changes_;
  std::set<std::string> reshaped_;        ///< The base's cases whose partners have other values.
  std::set<std::string> dropped_;         ///< Those of them whose rows were taken out.
  std::set<std::string> resized_;         ///< Other cases whose rows were, for their sizes.
  std::set<std::string> judged_;          ///< Edited kernels that a row speaks for.
  std::set<std::string> without_case_;    ///< Changed kernels of which no case keeps its values.
  std::set<std::string> without_row_;     ///< Edited kernels whose right outputs have no time.
  std::set<std::string> without_output_;  ///< Edited kernels whose outputs nothing checked.
};

}  // namespace vkdyno::cli
