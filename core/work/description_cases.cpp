#include "core/work/description_cases.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/work/description.hpp"
#include "core/work/files.hpp"

namespace vkdyno::core {
namespace {

/// GLSL's parser would find their first line wrong, and no more.
void refuse_other_languages(const std::string& path) {
  struct Language {
    std::string_view extension;
    std::string_view name;
    std::string_view command;
  };
  constexpr auto languages = std::to_array<Language>({
      {".wgsl", "WGSL", "naga {0} {1}"},
      {".slang", "Slang", "slangc {0} -target spirv -o {1}"},
      {".hlsl", "HLSL", "dxc -spirv -T cs_6_6 -E main {0} -Fo {1}"},
  });
  for (const auto& [extension, name, command] : languages) {
    if (!lower_case(path).ends_with(extension)) continue;
    const std::string module = path.substr(0, path.size() - extension.size()) + ".spv";
    throw Error(
        ErrorKind::invalid,
        std::format("{} is {}, which vkdyno does not compile: run `{}`, and give it {}", path, name,
                    std::vformat(command, std::make_format_args(path, module)), module),
        ".shader");
  }
}

void check_files(const Work& work) {
  Description description = *work.description;
  for (const DispatchSpec& step : description.all_steps()) {
    if (step.shader.empty() && description.each.empty()) {
      throw Error(ErrorKind::invalid, "`shader` is required", ".shader");
    }
  }
  description.for_each_file([&](const std::string& path, Description::FileKind kind) {
    if (kind == Description::FileKind::shader) refuse_other_languages(path);
    if (path.find("${") == std::string::npos) file_at(work.files, path);
  });
  for (const std::string& folder : description.include_dirs) {
    if (path_from({}, folder)) continue;
    throw Error(ErrorKind::invalid, in_quotes(folder) + " leaves the job's files", ".include_dirs");
  }
}

void check_choices(const Description& description) {
  for (const Choice& entry : description.chosen) {
    for (const auto& [name, value] : entry.choice) {
      if (description.tune.contains(name)) continue;
      throw Error(
          ErrorKind::invalid,
          "in `chosen`: " + unknown_name("tuned name", name, std::views::keys(description.tune)) +
              "; take it out of `chosen`, or list it in `tune`",
          ".chosen");
    }
  }
}

void require_room(std::size_t count, std::size_t room) {
  if (count <= room) return;
  throw Error(ErrorKind::invalid,
              std::format("the job has more than {} benchmarks with its sweeps", max_cases));
}

}  // namespace

std::vector<Params> sweep_points(const Description& description, const Sweep& params,
                                 std::size_t room) {
  std::vector<Params> all;
  std::set<Sweep> seen;
  for (Sweep shape : description.shapes.empty() ? std::vector<Sweep>(1) : description.shapes) {
    for (const auto& [name, values] : params) shape[name] = values;
    // Shapes that differed only in what `params` overrides have become one.
    if (!seen.insert(shape).second) continue;
    if (shape.size() > max_params) {
      throw Error(ErrorKind::invalid,
                  std::format("there may be at most {} parameters", max_params));
    }
    require_room(all.size() + 1, room);
    std::vector<Params> points(1);
    for (const auto& [name, values] : shape) {
      require_room(all.size() + points.size() * values.size(), room);
      points = multiplied(points, name, values);
    }
    std::ranges::move(points, std::back_inserter(all));
  }
  return all;
}

void check_chosen_shapes(const Description& description, const Sweep& params) {
  const std::vector shapes = description.shapes.empty() ? std::vector{params} : description.shapes;
  Sweep known;
  for (const Sweep& shape : shapes) known.insert(shape.begin(), shape.end());
  for (const Choice& entry : description.chosen) {
    // One that adds names to a whole shape was tuned with a sweep of the command line.
    const auto is_covered = [&](const Sweep& shape) {
      return std::ranges::includes(std::views::keys(entry.params), std::views::keys(shape));
    };
    if (std::ranges::any_of(shapes, is_covered)) continue;
    for (const auto& [name, value] : entry.params) {
      if (known.contains(name)) continue;
      throw Error(ErrorKind::invalid,
                  "in `chosen`: " + unknown_name("parameter", name, std::views::keys(known)),
                  ".chosen");
    }
  }
}

Params chosen_for(const Description& description, const Params& params) {
  const auto suited = std::ranges::find_if(description.chosen, [&](const Choice& entry) {
    return std::ranges::includes(params, entry.params);
  });
  Params values = suited == description.chosen.end() ? Params() : suited->choice;
  for (const auto& [name, choices] : description.tune) {
    if (params.contains(name)) values[name] = params.at(name);
    values.try_emplace(name, choices.at(0));
  }
  return values;
}

std::vector<Case> description_cases(const Work& work, std::size_t room) {
  check_files(work);
  check_choices(*work.description);
  std::vector<std::string> names;
  for (const auto& [name, path] : work.description->each) names.push_back(name);
  if (names.empty()) names.push_back(work.name);
  const auto points = sweep_points(*work.description, work.params, room / names.size());
  std::vector<Case> cases;
  for (const std::string& name : names) {
    for (const Params& params : points) cases.push_back({name, params});
  }
  return cases;
}

}  // namespace vkdyno::core
