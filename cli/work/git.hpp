// What a git checkout knows about a commit.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/process.hpp"
#include "core/model/commit.hpp"

namespace vkdyno::cli {

class Checkout {
 public:
  /// Empty outside a checkout, and without git. Throws when git refuses to read the checkout.
  static std::optional<Checkout> containing(const std::filesystem::path& folder);

  /// Empty when the revision names no commit here. The branch is left empty for the repository's
  /// main line when that is not called `main`, so that it becomes the project's main branch. A
  /// commit that is only on a local copy of the main line gets unpushed_branch().
  std::optional<core::Commit> commit(const std::string& revision) const;

  /// Just the full id; empty when the revision names no commit here.
  std::string resolve(const std::string& revision) const;

  /// The absolute paths of the files that the commit has, but with other contents than they have
  /// here.
  std::vector<std::filesystem::path> files_unlike(const std::string& id) const;

  /// The files that git takes for renamed since the commit: from each one's path there to its path
  /// here, both from the top. Git knows nothing of untracked files.
  std::map<std::string, std::string> renames_since(const std::string& id) const;

  /// The name of the repository's main line, such as `main` or `master`.
  std::string main_line() const;
  std::string unpushed_branch() const { return "unpushed/" + main_line(); }

  /// The ref of the copy of a branch that everybody shares: the one that it tracks, or else
  /// origin's, or else the local one. Empty when there is none.
  std::string shared_ref(const std::string& branch) const;
  std::string main_ref() const { return shared_ref(main_line()); }

  /// `git log -1` in this format.
  std::string show(const std::string& id, const std::string& format) const;
  std::optional<core::Time> committer_time(const std::string& id) const;
  /// Unlike `git log`, it knows them even at the edge of a shallow clone.
  std::vector<std::string> parents(const std::string& id) const;
  bool contains(const std::string& revision, const std::string& id) const;

  Finished git(std::vector<std::string> arguments) const;
  /// The trimmed output; empty on failure.
  std::string ask(std::vector<std::string> arguments) const;
  /// Likewise, line by line.
  std::vector<std::string> lines(std::vector<std::string> arguments) const;

 private:
  explicit Checkout(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::string other_branch_with(const std::string& id, const std::string& main) const;
  std::string branch_of(const std::string& id, bool is_head) const;

  std::filesystem::path folder_;
};

}  // namespace vkdyno::cli
