#include "cli/work/work.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "cli/capture/folder.hpp"
#include "cli/work/work_files.hpp"
#include "core/base/text.hpp"
#include "core/base/utf8.hpp"
#include "core/json/json.hpp"
#include "core/work/description_cases.hpp"
#include "core/work/selector_text.hpp"
#include "engine/engine.hpp"
#include "engine/sources/amber/parser/parse.hpp"
#include "engine/sources/shader/formula.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;

enum class Kind { shader, description, amber, other };

Kind kind_of(const fs::path& path) {
  const std::string extension = core::lower_case(path.extension().string());
  if (extension == ".json" || is_set_aside(path)) return Kind::description;
  if (extension == ".amber") return Kind::amber;
  // The last three are only known so that they can be refused by name.
  constexpr auto of_shaders = std::to_array<std::string_view>(
      {".comp", ".glsl", ".spv", ".spvasm", ".foz", ".wgsl", ".slang", ".hlsl"});
  return std::ranges::count(of_shaders, extension) > 0 ? Kind::shader : Kind::other;
}

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, core::lower_case(path.extension().string())) > 0;
}

fs::path absolute_from(const fs::path& root, const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(root / path));
}

/// The files that a path stands for: one for each case, where it holds formulas.
std::set<std::string> paths_from(const std::string& pattern, const DescriptionFile& file) {
  if (pattern.find("${") == std::string::npos) return {pattern};
  core::Sweep sweep = file.params;
  for (const auto& [name, values] : file.description.tune) {
    if (engine::mentions(pattern, name)) sweep.try_emplace(name, values);
  }
  std::set<std::string> paths;
  for (core::Params& params : core::sweep_points(file.description, sweep)) {
    engine::Scope scope(std::move(params));
    paths.insert(scope.path(pattern));
  }
  return paths;
}

/// Those that differ from case to case may be anything.
core::Macros macros_of(const core::DispatchSpec& step, const DescriptionFile& file) {
  core::Macros macros;
  for (const auto& [name, value] : step.defines) {
    const bool is_formula = core::format_scalar(value).find("${") != std::string::npos;
    macros[name] = is_formula ? std::nullopt : std::optional(engine::macro_text(value));
  }
  std::vector<core::Sweep> sweeps = file.description.shapes;
  sweeps.insert(sweeps.end(), {file.params, file.description.tune});
  for (const core::Sweep& sweep : sweeps) {
    for (const auto& [name, values] : sweep) macros[name] = std::nullopt;
  }
  return macros;
}

/// Visits the path of each shader among the job's files, in the order of the steps. It comes with
/// the macros that its includes depend on, unless it is no GLSL.
void for_each_shader(
    const DescriptionFile& file,
    core::FunctionRef<void(const std::string& key, const core::Macros* macros)> visit) {
  const core::Description& description = file.description;
  for (const core::DispatchSpec& step : description.all_steps()) {
    const core::Macros macros = macros_of(step, file);
    std::vector<std::string> shaders{step.shader};
    for (const auto& [name, path] : description.each) shaders.push_back(path);
    for (const std::string& shader : shaders) {
      if (shader.empty()) continue;
      const bool is_glsl = !has_extension(shader, {".spv", ".spvasm", ".foz"});
      for (const std::string& path : paths_from(shader, file)) {
        visit(core::path_from({}, path).value(), is_glsl ? &macros : nullptr);
      }
    }
  }
}

void gather_includes(const DescriptionFile& file, Gatherer& files) {
  for_each_shader(file, [&](const std::string& key, const core::Macros* macros) {
    if (macros == nullptr) return;
    files.add_includes(key, *files.add_source(key), file.description.include_dirs, *macros);
  });
}

/// Reads one file or folder.
class Reader {
 public:
  Reader(const fs::path& path, const ShaderOptions& options, const fs::path& root)
      : options_(options), root_(absolute_from(root, ".")), home_(home_of(path)) {}

  std::vector<core::Work> read(const fs::path& path) {
    if (fs::is_directory(path)) return folder(path);
    if (is_under_git(path.lexically_relative(home_))) throw usage_error(outside(name_of(path)));
    sources_.insert(path);
    if (kind_of(path) == Kind::amber) return {amber(path)};
    if (kind_of(path) == Kind::description) return {read_description(path)};
    DescriptionFile plain{name_of(path)};
    plain.description.shader = path.filename();
    return {described(std::move(plain), path.parent_path())};
  }

  const std::set<fs::path>& sources() const { return sources_; }

 private:
  /// Where names start: the checkout's top, or else the root, or else the path's own folder.
  fs::path home_of(const fs::path& path) const {
    for (fs::path folder = path; folder.has_relative_path(); folder = folder.parent_path()) {
      std::error_code not_a_folder;
      if (fs::exists(folder / ".git", not_a_folder)) return folder;
    }
    if (*path.lexically_relative(root_).begin() != ".." && root_.has_relative_path()) return root_;
    return fs::is_directory(path) ? path : path.parent_path();
  }

  std::string name_of(const fs::path& path) const { return path.lexically_relative(home_); }

  core::Work amber(const fs::path& path) {
    core::Work work{.name = name_of(path), .amber = read_work_file(path)};
    work.amber = core::plain_text(work.amber, work.name);
    if (core::trim(work.amber).empty()) throw usage_error(work.name + " is empty");
    // A script's paths start at its own folder.
    Gatherer files({path.parent_path()}, sources_);
    const auto script = engine::amber::parse(work.name, work.amber, [&](const std::string& key) {
      used_.insert(path.parent_path() / key);
      return files.add_source(key);
    });
    for (const auto& source : script.sources) files.add_includes(source.path, source.text, {});
    for (const auto& [key, text] : script.virtual_files) files.add_includes(key, text, {});
    work.files = files.take();
    return work;
  }

  core::Work read_description(const fs::path& path) {
    const std::string text = core::plain_text(read_work_file(path), name_of(path));
    try {
      auto read = core::from_json<DescriptionFile>(text);
      if (read.name.empty()) read.name = name_of(path);
      core::check_chosen_shapes(read.description, read.params);
      return described(std::move(read), path.parent_path());
    } catch (const core::Error& error) {
      throw usage_error(std::format("{}: {}", name_of(path), error.what()));
    }
  }

  /// Applies the flags, and turns paths from `folder` into those of the job's own files.
  core::Work described(DescriptionFile read, const fs::path& folder) {
    core::Description& description = read.description;
    options_.apply(description, read.params);
    std::vector<fs::path> allowed{home_};
    for (const fs::path& dir : options_.include_dirs) {
      allowed.push_back(absolute_from(root_, dir));
      if (!fs::is_directory(allowed.back())) throw usage_error("-I: no folder " + dir.string());
    }
    Gatherer files(allowed, sources_);
    const auto key_of = [&](const std::string& path) {
      const fs::path relative = path.starts_with('/') ? fs::relative(path, folder) : fs::path(path);
      const auto key = core::path_from(files.key(folder), relative.string());
      if (!key) throw usage_error(outside(path));
      return *key;
    };
    for (std::string& dir : description.include_dirs) dir = key_of(dir);
    for (const fs::path& dir : std::span(allowed).subspan(1)) {
      description.include_dirs.push_back(files.key(dir));
    }
    description.for_each_file([&](std::string& pattern, core::Description::FileKind) {
      for (const std::string& path : paths_from(pattern, read)) {
        if (files.add(key_of(path)) == nullptr) {
          // This throws the system's own reason for a file that is missing.
          if (!fs::is_regular_file(folder / path)) read_work_file(folder / path);
          throw usage_error(outside(path));
        }
        used_.insert((folder / path).lexically_normal());
      }
      pattern = key_of(pattern);
    });
    gather_includes(read, files);
    std::erase_if(description.skipped,
                  [&](const std::string& name) { return files.has(files.key(home_ / name)); });
    if (description == core::Description{}) throw usage_error("shader: is required");
    return {.name = read.name + options_.suffix(),
            .params = std::move(read.params),
            .description = std::make_shared<const core::Description>(std::move(description)),
            .files = files.take()};
  }

  std::string outside(const std::string& path) const {
    if (is_under_git(path)) return core::in_quotes(path) + " is under .git, where nothing is read";
    return std::format("{} leaves the job's files, which come from {} and the -I folders",
                       core::in_quotes(path), home_.string());
  }

  static std::set<fs::path> files_below(const fs::path& folder) {
    std::set<fs::path> paths;
    refuse_unfinished_capture(folder);
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
      if (entry->path().filename().string().starts_with('.') || holds_captured_files(*entry)) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        paths.insert(entry->path());
      } else if (entry->is_directory()) {
        refuse_unfinished_capture(*entry);
      }
      if (paths.size() > core::max_files) {
        throw usage_error(
            std::format("{} holds more than {} files", folder.string(), core::max_files));
      }
    }
    return paths;
  }

  /// A .glsl file may be a header, or a shader of another stage.
  static bool is_compute_shader(const fs::path& path) {
    if (kind_of(path) != Kind::shader || has_extension(path, {".wgsl", ".slang", ".hlsl"}))
      return false;
    if (path.extension() != ".glsl" || path.stem().extension() == ".comp") return true;
    const std::string text = read_work_file(path);
    const auto states_version = [](std::string_view after_hash) {
      return core::leading_word(core::trim(after_hash)) == "version";
    };
    return std::ranges::any_of(core::split(text, '#'), states_version) &&
           text.find("local_size_") != std::string::npos;
  }

  /// Other JSON files are passed over. One whose `shader` is misspelt or lost must not be.
  static bool is_description(const fs::path& path) {
    if (!has_extension(path, {".json"}) || fs::file_size(path) > core::max_loaded_file_bytes)
      return false;
    const std::string text = read_work_file(path);
    const auto has = [&](std::string_view key) { return text.find(key) != std::string::npos; };
    if (has("\"shader\"")) return true;
    if (core::trim(text).empty()) return is_capture(path.parent_path());
    constexpr std::array keys{"\"groups\"", "\"invocations\"", "\"buffers\"", "\"params\""};
    const auto names_its_shader = [&](const char* extension) {
      return has(std::format("{}{}\"", path.stem().string(), extension));
    };
    return std::ranges::any_of(keys, has) &&
           std::ranges::any_of(std::array{".comp", ".glsl", ".spv"}, names_its_shader);
  }

  /// Its descriptions and scripts, and as one entry the shaders that none of them uses.
  std::vector<core::Work> folder(const fs::path& path) {
    const std::set<fs::path> paths = files_below(path);
    std::vector<core::Work> work;
    for (const fs::path& file : paths) {
      if (kind_of(file) != Kind::amber && !is_description(file)) continue;
      work.push_back(read(file).front());
      used_.insert(file);
    }
    DescriptionFile rest{name_of(path)};
    for (const fs::path& file : paths) {
      if (used_.contains(file)) continue;
      if (is_compute_shader(file)) {
        rest.description.each[name_of(file) + options_.suffix()] = file.lexically_relative(path);
      } else {
        rest.description.skipped.push_back(name_of(file));
      }
    }
    if (!rest.description.each.empty()) {
      work.push_back(described(std::move(rest), path));
    } else if (work.empty()) {
      throw NoWorkError(path.string() +
                        " holds no compute shader, description, Amber script or .foz archive");
    }
    return work;
  }

  const ShaderOptions& options_;
  fs::path root_;
  fs::path home_;
  std::set<fs::path> used_;
  std::set<fs::path> sources_;
};

/// Moves the parameters in braces after a path to the flags.
std::string without_braces(const std::string& argument, const fs::path& root,
                           ShaderOptions& options) {
  std::string path = argument.substr(0, argument.rfind('{'));
  if (!argument.ends_with('}') || is_own_work(argument, root) || !is_own_work(path, root))
    return argument;
  for (const auto& [name, values] : core::parse_selector(argument).params) {
    read_value(name + '=' + core::join(values, ","), options.sweep);
  }
  return path;
}

}  // namespace

void describe(core::Codec& codec, DescriptionFile& file) {
  codec.type("Description");
  codec.sparse("name", file.name, {});
  describe_params(codec, file.params, file.description.shapes);
  describe(codec, file.description);
}

SourcePaths sources_of(const DescriptionFile& file, const core::Files& files) {
  const auto find = [&](const std::string& path) {
    const auto found = files.find(path);
    return found == files.end() ? nullptr : &found->second.bytes();
  };
  SourcePaths paths;
  for_each_shader(file, [&](const std::string& key, const core::Macros* macros) {
    paths.shaders.push_back(key);
    if (macros == nullptr) return;
    const auto included = core::included_paths(key, files.at(key).bytes(),
                                               file.description.include_dirs, find, *macros);
    paths.includes.insert(included.begin(), included.end());
  });
  return paths;
}

bool is_shader_file(const fs::path& path) {
  return kind_of(path) == Kind::shader && !has_extension(path, {".foz"});
}

bool is_own_work(const std::string& argument, const fs::path& root) {
  const auto& suites = engine::catalogue().suites;
  if (std::ranges::find(suites, argument, &core::Suite::name) != suites.end()) return false;
  std::error_code too_long;
  return kind_of(argument) != Kind::other ||
         (!argument.empty() && fs::exists(root / argument, too_long));
}

std::vector<core::Work> read_work(std::span<const std::string> arguments,
                                  const ShaderOptions& options, const fs::path& root,
                                  std::set<fs::path>* sources) try {
  std::vector<core::Work> work;
  for (const std::string& given : arguments) {
    ShaderOptions own_options = options;
    const std::string argument = without_braces(given, root, own_options);
    if (!is_own_work(argument, root)) {
      work.push_back({argument});
      continue;
    }
    const fs::path path = absolute_from(root, argument);
    Reader reader(path, own_options, root);
    std::ranges::move(reader.read(path), std::back_inserter(work));
    if (sources != nullptr) sources->insert(reader.sources().begin(), reader.sources().end());
  }
  if (!options.name.empty()) {
    const bool single = work.size() == 1 && !work[0].is_builtin() &&
                        (!work[0].description || work[0].description->each.empty());
    if (!single) throw usage_error("--name needs just one shader, description or script");
    work[0].name = options.name;
  }
  const auto has_description = [](const core::Work& entry) { return entry.description != nullptr; };
  if (options != ShaderOptions{.name = options.name} &&
      std::ranges::none_of(work, has_description)) {
    throw usage_error("flags such as -D and --groups need a shader or a description as WORK");
  }
  return work;
} catch (const fs::filesystem_error& error) {
  throw usage_error(
      std::format("cannot read {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace vkdyno::cli
