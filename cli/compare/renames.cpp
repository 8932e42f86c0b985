#include "cli/compare/renames.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/text.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

/// A kernel, with the paths that its files have in the head's checkout.
struct Located {
  const Kernel* kernel = nullptr;
  std::string file;  ///< Its name, taken for a path.
  std::set<std::string> shaders;
};

using Side = std::map<std::string, Located>;

/// A job's paths start above the checkout when a -I folder lies outside it.
std::string path_below(const fs::path& top, const std::string& path) {
  for (std::size_t start = 0;;) {
    if (fs::is_regular_file(top / path.substr(start))) return path.substr(start);
    const std::size_t slash = path.find('/', start);
    if (slash == std::string::npos) return path;
    start = slash + 1;
  }
}

Side locate(const Kernels& kernels, const fs::path& top,
            const std::map<std::string, std::string>& renamed = {}) {
  const auto moved = [&](const std::string& path) {
    const auto found = renamed.find(path);
    return found == renamed.end() ? path : found->second;
  };
  Side side;
  for (const auto& [name, kernel] : kernels) {
    Located& one = side[name] = {&kernel, moved(name)};
    for (const std::string& shader : kernel.shaders) {
      one.shaders.insert(moved(path_below(top, shader)));
    }
  }
  return side;
}

/// Gives a text that is equal for two kernels that may be one, or an empty one.
using Sign = std::string (*)(const Located&);

std::string setup_of(const Located& one) {
  return one.kernel->description + one.kernel->cases;
}

std::string shaders_of(const Located& one) {
  return core::join(one.shaders, "\n");
}

/// The surest first. Git takes any two similar descriptions for one, so its word on them is last.
constexpr auto signs = std::to_array<Sign>({
    [](const Located& one) { return one.shaders.empty() ? "" : shaders_of(one) + setup_of(one); },
    shaders_of,
    [](const Located& one) { return one.kernel->sources + setup_of(one); },
    [](const Located& one) { return one.file; },
});

/// Moves to `new_names` each two kernels that alone share a value of the sign.
void pair_by(Sign sign, Side& gone, Side& added, std::map<std::string, std::string>& new_names) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> groups;
  for (const auto& [name, one] : gone) groups[sign(one)][0].push_back(name);
  for (const auto& [name, one] : added) groups[sign(one)][1].push_back(name);
  for (const auto& [value, names] : groups) {
    const auto& [earlier, later] = names;
    if (value.empty() || earlier.size() != 1 || later.size() != 1) continue;
    new_names[earlier[0]] = later[0];
    gone.erase(earlier[0]);
    added.erase(later[0]);
  }
}

/// Whether a shader of a kernel that is gone lives on, with an edit that no pair will show.
bool hides_edit(const Located& gone, const std::string& shader, const Side& added,
                const fs::path& top) {
  bool has_user = false;
  for (const auto& [name, one] : added) {
    if (!one.shaders.contains(shader)) continue;
    // A first description has to state settings, so they are no edit.
    const bool is_same = gone.kernel->is_bare ? one.kernel->sources == gone.kernel->sources
                                              : one.kernel->has_same_code(*gone.kernel);
    if (!is_same) return true;
    has_user = true;
  }
  return !has_user && fs::is_regular_file(top / shader) &&
         gone.kernel->sources.find(core::File::at(top / shader).hash()) == std::string::npos;
}

std::set<std::string> all_shaders(const Side& side, const Side& except = {}) {
  std::set<std::string> shaders;
  for (const auto& [name, one] : side) {
    if (!except.contains(name)) shaders.insert(one.shaders.begin(), one.shaders.end());
  }
  return shaders;
}

}  // namespace

Renames find_renames(const Kernels& base, const Kernels& head, const FileMoves& moves) {
  const Side earlier = locate(base, moves.base_top, moves.renamed);
  const Side later = locate(head, moves.head_top);
  Side gone = earlier;
  Side added = later;
  std::erase_if(gone, [&](const auto& entry) { return head.contains(entry.first); });
  std::erase_if(added, [&](const auto& entry) { return base.contains(entry.first); });
  Renames renames;
  for (const Sign sign : signs) pair_by(sign, gone, added, renames.new_names);

  const std::set<std::string> compared = all_shaders(later, added);
  const std::set<std::string> known = all_shaders(earlier);
  const bool has_new_code = std::ranges::any_of(added, [&](const auto& entry) {
    return entry.second.shaders.empty() || !std::ranges::includes(known, entry.second.shaders);
  });
  const auto is_here = [&](const std::string& path) { return fs::exists(moves.head_top / path); };
  for (const std::string& name : std::views::keys(gone)) {
    const Located& one = gone.at(name);
    const auto is_lost = [&](const std::string& shader) {
      return !compared.contains(shader) && hides_edit(one, shader, added, moves.head_top);
    };
    if (std::ranges::any_of(one.shaders, is_lost)) {
      renames.lost.insert(name);
    } else if (has_new_code &&
               (one.shaders.empty() || !std::ranges::all_of(one.shaders, is_here))) {
      renames.replaced.insert(name);
    }
  }
  return renames;
}

void apply_renames(const Renames& renames, std::vector<core::Work>& base) {
  const auto new_name = [&](const std::string& name) {
    const auto found = renames.new_names.find(name);
    return found == renames.new_names.end() ? name : found->second;
  };
  for (core::Work& entry : base) rename_kernels(entry, new_name);
}

}  // namespace vkdyno::cli
