#include "cli/compare/ab_sides.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "cli/capture/folder.hpp"
#include "cli/compare/git_bisect.hpp"
#include "cli/compare/merge_base.hpp"
#include "cli/work/work.hpp"
#include "cli/work/work_files.hpp"
#include "core/base/text.hpp"
#include "core/model/pairing.hpp"
#include "core/work/description.hpp"
#include "core/work/selector_text.hpp"
#include "engine/tasks.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

bool is_captured(const core::Work& entry) {
  return entry.description && entry.description->calls > 0;
}

/// Two folders hold the same shaders, which must then have the same names.
void name_from(const std::string& folder, core::Work& entry) {
  if (is_captured(entry)) return;
  const auto within = [&](const std::string& name) {
    const auto at = ('/' + name).find('/' + folder + '/');
    return at == std::string::npos ? name : name.substr(at + folder.size() + 1);
  };
  rename_kernels(entry, within);
}

/// The index of the colon in REV:PATH. Braces may hold colons, as in `main@{10:00}`.
std::optional<std::size_t> revision_end(const std::string& text) {
  std::error_code too_long;
  if (fs::exists(text, too_long) || fs::exists(text.substr(0, text.rfind('{')), too_long))
    return {};
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '{') - static_cast<int>(text[i] == '}');
    if (text[i] == ':' && depth == 0 && i > 0) return i;
  }
  return {};
}

Checkout require_checkout(std::string_view what) {
  if (auto checkout = Checkout::containing(".")) return std::move(*checkout);
  throw usage_error(std::format("{} needs a git checkout, and this folder is in none", what));
}

bool may_be_kept(const Checkout& checkout, const std::string& path) {
  // Status 1 means that git does not ignore it; a path outside the checkout gives 128.
  return checkout.git({"check-ignore", "--quiet", "--", path}).status == 1;
}

std::vector<core::Case> cases_of(std::span<const core::Work> work, core::Mode mode) {
  std::vector<core::Case> cases;
  for (const engine::Task& task : engine::tasks_of(work, mode)) {
    cases.push_back({task.benchmark, task.params});
  }
  return cases;
}

MatchedCases match_cases_of(const core::JobSpec& spec) {
  MatchedCases cases{cases_of(spec.base->benchmarks, spec.mode),
                     cases_of(spec.head->benchmarks, spec.mode)};
  cases.partners = core::match_cases(cases.base, cases.head, core::Matching::by_name);
  return cases;
}

}  // namespace

/// One WORK, with the parameters in a file's braces moved to its flags.
struct SideReader::Argument {
  Argument(std::string text, ShaderOptions flags, bool is_path)
      : work(std::move(text)), shader(std::move(flags)) {
    const auto brace = work.rfind('{');
    if (!work.ends_with('}') || brace == std::string::npos || is_own_work(work)) return;
    if (!is_path && !is_own_work(work.substr(0, brace))) return;
    for (const auto& [name, values] : core::parse_selector(work).params) {
      read_value(name + '=' + core::join(values, ","), shader.sweep);
    }
    work.resize(brace);
  }

  std::string work;
  ShaderOptions shader;
};

void SideReader::read_two(const std::string& base, const std::string& head, core::JobSpec& spec) {
  const auto read_base = [&] { spec.base = {.benchmarks = read_one(base)}; };
  // A side from git may borrow files that the other has read, so it comes second.
  if (!revision_end(base)) read_base();
  spec.head = {.benchmarks = about_head([&] { return read_one(head); })};
  if (!spec.base) read_base();
  if (is_capture(head)) add_set_aside(head, spec);
  // The order of a capture's cases means nothing, so they are never paired by position.
  if (spec.base->benchmarks.size() > 1 && std::ranges::all_of(spec.base->benchmarks, is_captured)) {
    choose_base_cases(spec, match_cases_of(spec));
    if (!spec.base) throw usage_error("the two captures have no case in common");
  }
}

/// A case that replayed on the base and not on the head was broken by the change, not removed.
void SideReader::add_set_aside(const fs::path& folder, core::JobSpec& spec) {
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (!is_set_aside(file)) continue;
    core::Work work = about_head([&] { return read_one(file).at(0); });
    const auto has_it = [&](const core::SideSpec& side) {
      return std::ranges::count(side.benchmarks, work.name, &core::Work::name) > 0;
    };
    if (has_it(*spec.base) && !has_it(*spec.head)) spec.head->benchmarks.push_back(std::move(work));
  }
}

std::vector<core::Work> SideReader::read_one(const std::string& text) {
  const auto colon = revision_end(text);
  Argument argument(colon ? text.substr(*colon + 1) : text, shader_, colon.has_value());
  fs::path path = argument.work;
  std::vector<core::Work> work;
  if (colon) {
    const Checkout checkout = require_checkout(core::in_quotes(text));
    const std::string revision = text.substr(0, *colon);
    const std::string commit = checkout.resolve(revision);
    if (commit.empty()) {
      throw usage_error(std::format("{} is no file, and {} is no revision of this checkout",
                                    core::in_quotes(text), core::in_quotes(revision)));
    }
    RevisionTree& tree = trees_.emplace_back(checkout, commit);
    // As in git, a path starts at the top unless it starts with a dot.
    const bool from_here = argument.work.starts_with("./") || argument.work.starts_with("../");
    if (!from_here && tree.has(tree.top() / path)) argument.work = tree.top() / path;
    if (!tree.has(argument.work)) {
      throw usage_error(std::format("{} has no {}", revision, core::in_quotes(path.string())));
    }
    path = tree.place_of(argument.work);
    work = read_from(tree, argument);
  } else {
    work = read_here(argument);
  }
  if (fs::is_directory(path)) {
    for (core::Work& entry : work) name_from(fs::canonical(path).filename(), entry);
  }
  return work;
}

std::vector<core::Work> SideReader::read_here(const Argument& argument) {
  return read_work({&argument.work, 1}, argument.shader, ".", &sources_);
}

std::vector<core::Work> SideReader::read_from(RevisionTree& tree, Argument argument) {
  tree.allow_borrowing(sources_);
  tree.extract(argument.work, core::join(argument.shader.buffers, " "));
  for (fs::path& folder : argument.shader.include_dirs) folder = tree.folder_for(folder);
  const std::string path = tree.place_of(argument.work);
  return read_work({&path, 1}, argument.shader, tree.folder_for("."));
}

void SideReader::review_revisions(const std::string& base, const std::string& head,
                                  const core::JobSpec& spec) {
  const bool chooses_cases = base.ends_with('}') || head.ends_with('}');
  if (trees_.empty() || chooses_cases) return;
  gate_ = GateReview(GateReview::Scope::lost_cases, spec, match_cases_of(spec));
}

std::string SideReader::read_against(const std::string& revision,
                                     std::span<const std::string> arguments, core::JobSpec& spec) {
  const Checkout checkout = require_checkout("--against");
  const std::string commit = merge_base(checkout, revision);
  RevisionTree& tree = trees_.emplace_back(checkout, commit);
  const FileMoves moves{tree.place_of(tree.top()), tree.top(), checkout.renames_since(commit)};
  spec.base = {.commit = core::Commit{.id = commit}};
  spec.head.emplace();
  std::vector<core::Work>& base = spec.base->benchmarks;
  std::vector<core::Work> moved_in;
  for (const std::string& text : arguments) {
    const Argument argument(text, shader_, false);
    std::error_code too_long;
    const bool is_here = fs::exists(argument.work, too_long);
    const bool was_there = tree.has(argument.work);
    std::vector<core::Work> work;
    if (is_here) work = about_head([&] { return read_remaining(argument, was_there); });
    if (was_there) {
      std::ranges::move(read_earlier(tree, argument), std::back_inserter(base));
    } else if (!is_here || !may_be_kept(checkout, argument.work)) {
      throw usage_error(std::format("--against: {} {}, so it has no earlier version",
                                    core::in_quotes(argument.work),
                                    is_here ? "is not kept by git" : "is no file or folder"));
    }
    std::ranges::move(read_moved_in(tree, argument, work, moves), std::back_inserter(moved_in));
    std::ranges::move(work, std::back_inserter(spec.head->benchmarks));
  }
  if (base.empty() && spec.head->benchmarks.empty() && notes_.empty()) {
    throw usage_error("--against: there is nothing to run, here or at the merge base");
  }
  // A file may have moved from one argument to another.
  const Kernels named = kernels_of(base);
  std::ranges::copy_if(moved_in, std::back_inserter(base),
                       [&](const core::Work& entry) { return !named.contains(entry.name); });

  Renames renames = find_renames(kernels_of(base), kernels_of(spec.head->benchmarks), moves);
  apply_renames(renames, base);
  const MatchedCases cases = match_cases_of(spec);
  gate_ = GateReview(GateReview::Scope::gate, spec, cases, std::move(renames));
  choose_base_cases(spec, cases);
  return commit;
}

/// A folder that was there at the base may have lost its last kernel.
std::vector<core::Work> SideReader::read_remaining(const Argument& argument, bool was_there) {
  try {
    return read_here(argument);
  } catch (const NoWorkError&) {
    if (!was_there) throw;
    return {};
  }
}

/// Empty where the base is broken, since the change under test may be the one that mends it.
std::vector<core::Work> SideReader::read_earlier(RevisionTree& tree, const Argument& argument) {
  try {
    return read_from(tree, argument);
  } catch (const NoWorkError&) {
    return {};
  } catch (const core::Error& error) {
    if (error.kind() != core::ErrorKind::invalid) throw;
    notes_.push_back(std::format("{} cannot be read at the base: {}", argument.work, error.what()));
    return {};
  }
}

/// The earlier versions of those kernels of `work` whose files lay outside the argument.
std::vector<core::Work> SideReader::read_moved_in(RevisionTree& tree, Argument argument,
                                                  std::span<const core::Work> work,
                                                  const FileMoves& moves) {
  const fs::path place = fs::weakly_canonical(fs::absolute(argument.work));
  const auto is_inside = [&](const std::string& path) {
    return holds(place, moves.head_top / path);
  };
  const Kernels kernels = kernels_of(work);
  std::vector<core::Work> earlier;
  for (const auto& [from, to] : moves.renamed) {
    if (is_inside(from) || !is_inside(to)) continue;
    // A description with a `name` does not go by its path.
    const bool is_description = to.ends_with(".json") && sources_.contains(moves.head_top / to);
    if (!is_description && !kernels.contains(to + argument.shader.suffix())) continue;
    argument.work = moves.head_top / from;
    std::ranges::move(read_earlier(tree, argument), std::back_inserter(earlier));
  }
  return earlier;
}

/// A case that was removed is not run, so that it is not taken for the partner of a new one.
void SideReader::choose_base_cases(core::JobSpec& spec, const MatchedCases& cases) {
  const auto& [base, head, partners] = cases;
  std::vector<std::string> kept;
  std::vector<std::string> removed;
  for (std::size_t i = 0; i < base.size(); ++i) {
    (partners[i] ? kept : removed).push_back(core::case_label(base[i].benchmark, base[i].params));
  }
  if (!removed.empty())
    notes_.push_back(std::format("Only the base has {}.", core::some_of(removed)));
  if (kept.empty()) {
    spec.benchmarks = std::move(spec.head->benchmarks);
    spec.base = spec.head = std::nullopt;
  } else if (!removed.empty()) {
    spec.base->only = std::move(kept);
  }
}

std::vector<std::string> SideReader::notes() const {
  std::vector<std::string> all = notes_;
  std::ranges::move(gate_.notes(), std::back_inserter(all));
  for (const RevisionTree& tree : trees_) {
    if (tree.borrowed().empty()) continue;
    all.push_back(std::format("Git does not keep {}, so both sides use the working tree's.",
                              core::some_of(tree.borrowed())));
  }
  return all;
}

}  // namespace vkdyno::cli
