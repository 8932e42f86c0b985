// From the arguments of `vkdyno ab` to the work of its two sides.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "cli/compare/gate_review.hpp"
#include "cli/compare/revision_tree.hpp"
#include "cli/options/shader_options.hpp"
#include "core/model/job.hpp"

namespace vkdyno::cli {

/// It holds the files that came from git, and must outlive the job.
class SideReader {
 public:
  explicit SideReader(ShaderOptions shader) : shader_(std::move(shader)) {}

  /// Each is one WORK, which may come from git as REV:PATH, and may have parameters as a built-in
  /// does: "blur.comp{TILE=8}".
  void read_two(const std::string& base, const std::string& head, core::JobSpec& spec);

  /// After read_two(), it has gate() look for edits that kept none of their cases. That is only
  /// where a side comes from git and braces choose no cases, since then nobody picked the sizes.
  void review_revisions(const std::string& base, const std::string& head,
                        const core::JobSpec& spec);

  /// The head is the work as it is now, and the base the same work at its merge base with the
  /// revision. When the base has none of the head's cases, the job is left unpaired, and when the
  /// head has no kernel left, it is empty. Returns the merge base.
  std::string read_against(const std::string& revision, std::span<const std::string> arguments,
                           core::JobSpec& spec);

  /// It has nothing to do except after read_against() or review_revisions().
  GateReview& gate() { return gate_; }

  /// What the user should know about the sides, in sentences.
  std::vector<std::string> notes() const;

 private:
  struct Argument;

  std::vector<core::Work> read_one(const std::string& text);
  std::vector<core::Work> read_here(const Argument& argument);
  std::vector<core::Work> read_from(RevisionTree& tree, Argument argument);
  std::vector<core::Work> read_remaining(const Argument& argument, bool was_there);
  std::vector<core::Work> read_earlier(RevisionTree& tree, const Argument& argument);
  std::vector<core::Work> read_moved_in(RevisionTree& tree, Argument argument,
                                        std::span<const core::Work> work, const FileMoves& moves);
  void add_set_aside(const std::filesystem::path& folder, core::JobSpec& spec);
  void choose_base_cases(core::JobSpec& spec, const MatchedCases& cases);

  ShaderOptions shader_;
  std::deque<RevisionTree> trees_;
  std::set<std::filesystem::path> sources_;  ///< What has been read from the working tree.
  std::vector<std::string> notes_;
  GateReview gate_;
};

}  // namespace vkdyno::cli
