// A gate compares one kernel before and after a change. Where the change also alters the work, the
// times say nothing about the edit, and it must neither pass nor fail by them.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/model/job.hpp"
#include "core/work/selector.hpp"

namespace vkdyno::cli {

class GateReview {
 public:
  GateReview() = default;
  /// The cases are all those of the spec's sides, and `partners` is from core::match_cases().
  GateReview(const core::JobSpec& spec, std::span<const core::Case> base,
             std::span<const core::Case> head,
             std::span<const std::optional<std::size_t>> partners);

  /// Learns from the job's outputs, and takes out the rows whose sides did other work.
  void apply(core::Job& job);

  bool has_unchecked_edit() const { return !without_case_.empty() || !without_output_.empty(); }
  std::vector<std::string> notes() const;

 private:
  void drop_other_work(core::Job& job);

  std::set<std::string> reshaped_;        ///< The base's cases whose partners have other values.
  std::set<std::string> dropped_;         ///< Those of them whose rows were taken out.
  std::set<std::string> rewritten_;       ///< Work whose files and description both changed.
  std::set<std::string> without_case_;    ///< Edited work of which no case keeps its values.
  std::set<std::string> without_output_;  ///< Rewritten work whose outputs were not compared.
};

}  // namespace vkdyno::cli
