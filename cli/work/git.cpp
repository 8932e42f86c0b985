#include "cli/work/git.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/environment.hpp"

namespace vkdyno::cli {
namespace {

/// CI systems check out a bare commit, and name its branch in the environment. A merge request is
/// known by its own ref, since a fork's source branch may well be called `main`.
struct CiVariables {
  const char* commit;
  const char* branch;
};

constexpr auto ci_variables = std::to_array<CiVariables>({
    {"CI_COMMIT_SHA", "CI_MERGE_REQUEST_REF_PATH"},
    {"CI_COMMIT_SHA", "CI_COMMIT_REF_NAME"},
    {"GITHUB_SHA", "GITHUB_REF_NAME"},
    {"BUILDKITE_COMMIT", "BUILDKITE_BRANCH"},
    {"GIT_COMMIT", "BRANCH_NAME"},
});

std::string branch_from_ci(const std::string& id) {
  if (const auto request = core::parse_integer(core::environment_value("BUILDKITE_PULL_REQUEST"))) {
    return "pull/" + std::to_string(*request);
  }
  for (const CiVariables& names : ci_variables) {
    std::string branch = core::environment_value(names.branch);
    if (!branch.empty() && core::environment_value(names.commit) == id) return branch;
  }
  return {};
}

/// "refs/heads/a/b" and "refs/remotes/origin/a/b" are both "a/b".
std::string branch_name(std::string_view ref) {
  const int levels = ref.starts_with("refs/remotes/") ? 3 : 2;
  for (int level = 0; level < levels; ++level) ref.remove_prefix(ref.find('/') + 1);
  return std::string(ref);
}

}  // namespace

std::optional<Checkout> Checkout::containing(const std::filesystem::path& folder) {
  Checkout checkout(folder);
  Finished probe;
  try {
    probe = checkout.git({"rev-parse", "--git-dir"});
  } catch (const core::Error&) {
    return std::nullopt;
  }
  if (probe.status == 0) return checkout;
  if (probe.err.find("not a git repository") != std::string::npos) return std::nullopt;
  throw core::Error(core::ErrorKind::unavailable, "git cannot read this checkout: " + probe.err);
}

Finished Checkout::git(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks"});
  return run_process({std::move(arguments), folder_, {{"LC_ALL", "C"}}});
}

std::string Checkout::ask(std::vector<std::string> arguments) const {
  const Finished answer = git(std::move(arguments));
  return answer.status == 0 ? std::string(core::trim(answer.out)) : std::string();
}

std::vector<std::string> Checkout::lines(std::vector<std::string> arguments) const {
  const std::string text = ask(std::move(arguments));
  if (text.empty()) return {};
  const auto pieces = core::split(text, '\n');
  return {pieces.begin(), pieces.end()};
}

std::string Checkout::resolve(const std::string& revision) const {
  return ask({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

std::optional<core::Commit> Checkout::commit(const std::string& revision) const {
  core::Commit commit{.id = resolve(revision)};
  if (commit.id.empty()) return std::nullopt;
  commit.time = committer_time(commit.id);
  commit.subject = core::printable(show(commit.id, "%<(200,trunc)%s"));
  if (const auto ids = parents(commit.id); !ids.empty()) commit.parent = ids.front();
  const bool is_head = commit.id == resolve("HEAD");
  commit.dirty = is_head && !ask({"status", "--porcelain", "--untracked-files=no"}).empty();
  commit.branch = branch_of(commit.id, is_head);
  return commit;
}

std::vector<std::filesystem::path> Checkout::files_unlike(const std::string& id) const {
  const std::filesystem::path top = ask({"rev-parse", "--show-toplevel"});
  const Finished diff = git({"-c", "diff.relative=false", "diff", "--name-only", "-z",
                             "--no-renames", "--diff-filter=M", id, "--"});
  std::vector<std::filesystem::path> files;
  for (const std::string_view name : core::split(diff.out, '\0')) {
    if (!name.empty()) files.push_back(top / name);
  }
  return files;
}

std::map<std::string, std::string> Checkout::renames_since(const std::string& id) const {
  const Finished diff = git({"-c", "diff.relative=false", "diff", "--name-status", "-z",
                             "--find-renames", "--diff-filter=R", id, "--"});
  // Each has three fields: how alike the files are, the earlier path and the later one.
  const auto fields = core::split(diff.out, '\0');
  std::map<std::string, std::string> renames;
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    renames.emplace(fields[i + 1], fields[i + 2]);
  }
  return renames;
}

std::string Checkout::shared_ref(const std::string& branch) const {
  const std::string local = "refs/heads/" + branch;
  const std::string at_origin = "refs/remotes/origin/" + branch;
  std::string found;
  for (const std::string& line :
       lines({"for-each-ref", "--format=%(refname) %(upstream)", local, at_origin})) {
    const auto words = core::split(line, ' ');
    if (words.front() != local && words.front() != at_origin) continue;
    std::string tracked(words.back());
    if (tracked.starts_with("refs/remotes/") && !resolve(tracked).empty()) return tracked;
    found = words.front();
  }
  return found;
}

std::string Checkout::show(const std::string& id, const std::string& format) const {
  return ask(
      {"log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=" + format, id, "--"});
}

std::optional<core::Time> Checkout::committer_time(const std::string& id) const {
  return core::parse_time(show(id, "%cI"));
}

std::vector<std::string> Checkout::parents(const std::string& id) const {
  constexpr std::string_view key = "parent ";
  std::vector<std::string> ids;
  for (const std::string& line : lines({"cat-file", "commit", id})) {
    if (line.empty()) break;
    if (line.starts_with(key)) ids.push_back(line.substr(key.size()));
  }
  return ids;
}

bool Checkout::contains(const std::string& revision, const std::string& id) const {
  return !revision.empty() && git({"merge-base", "--is-ancestor", id, revision}).status == 0;
}

std::string Checkout::main_line() const {
  if (!shared_ref("main").empty()) return "main";
  if (std::string named = core::environment_value("CI_DEFAULT_BRANCH"); !named.empty())
    return named;
  if (!shared_ref("master").empty()) return "master";
  const std::string remote_head = ask({"symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"});
  return remote_head.empty() ? "master" : branch_name(remote_head);
}

/// For a commit that the main line does not contain, and that must not be taken for one of it.
std::string Checkout::other_branch_with(const std::string& id, const std::string& main) const {
  const auto refs = lines(
      {"for-each-ref", "--format=%(refname)", "--contains=" + id, "refs/heads", "refs/remotes"});
  for (const std::string& ref : refs) {
    if (ref.ends_with("/HEAD")) continue;
    if (std::string name = branch_name(ref); name != main) return name;
    constexpr std::string_view remotes = "refs/remotes/";
    return ref.starts_with(remotes) ? ref.substr(remotes.size()) : unpushed_branch();
  }
  return "detached";
}

std::string Checkout::branch_of(const std::string& id, bool is_head) const {
  const std::string main = main_line();
  std::string branch = is_head ? branch_name(ask({"symbolic-ref", "--quiet", "HEAD"})) : "";
  if (branch.empty() || branch == main) {
    branch = contains(shared_ref(main), id) ? main : branch_from_ci(id);
    if (branch.empty()) branch = other_branch_with(id, main);
  }
  return branch == main && main != "main" ? "" : branch;
}

}  // namespace vkdyno::cli
