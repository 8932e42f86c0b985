#include "cli/compare/kernels.hpp"

#include <ranges>
#include <utility>

#include "cli/work/work.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/work/description_cases.hpp"

namespace vkdyno::cli {
namespace {

/// In an order that does not depend on the paths.
std::string hashes_of(const auto& paths, const core::Files& files) {
  std::set<std::string> hashes;
  for (const std::string& path : paths) hashes.insert(files.at(path).hash());
  return core::join(hashes, "");
}

std::string settings_of(const core::Description& description) {
  core::Description settings;
  for (const core::DispatchSpec& step : description.all_steps()) {
    settings.steps.push_back({.entry = step.entry,
                              .defines = step.defines,
                              .spec = step.spec,
                              .spec_bytes = step.spec_bytes,
                              .local_size = step.local_size});
  }
  settings.tune = description.tune;
  settings.chosen = description.chosen;
  return core::to_json(settings);
}

void add_sizes(const core::Description& description, Kernel& kernel) {
  for (const core::DispatchSpec& step : description.all_steps()) {
    kernel.dispatch_sizes +=
        core::to_json(core::DispatchSpec{.groups = step.groups, .invocations = step.invocations});
  }
  for (const auto& [name, buffer] : description.buffers) {
    if (buffer.scratch) kernel.scratch.insert(name);
  }
  for (const auto& [name, image] : description.images) {
    if (image.scratch) kernel.scratch.insert(name);
    kernel.image_sizes[name] +=
        core::to_json(core::ImageSpec{.size = image.size, .layers = image.layers});
  }
}

void add_described(DescriptionFile file, const core::Files& files, Kernel& kernel) {
  const SourcePaths paths = sources_of(file, files);
  kernel.shaders.insert(paths.shaders.begin(), paths.shaders.end());
  for (const std::string& shader : paths.shaders) kernel.sources += files.at(shader).hash();
  kernel.sources += hashes_of(paths.includes, files) + '\n';

  core::Description& description = file.description;
  for (const core::Params& params : core::sweep_points(description, file.params)) {
    kernel.cases += core::case_label({}, params) + '\n';
  }
  kernel.settings += settings_of(description) + '\n';
  kernel.wiring.add(description);
  add_sizes(description, kernel);
  description.for_each_file([](std::string& path, core::Description::FileKind) { path.clear(); });
  description.include_dirs.clear();
  description.shapes.clear();
  kernel.description += core::to_json(description) + '\n';
}

}  // namespace

KernelChange change_between(const Kernel& earlier, const Kernel& later) {
  // A first description changes nothing that the base had stated.
  const bool is_described = !earlier.is_bare && !later.is_bare;
  KernelChange change{
      .code = !earlier.has_same_code(later),
      .wiring = is_described && !earlier.wiring.is_like(later.wiring),
      .dispatch_sizes = is_described && earlier.dispatch_sizes != later.dispatch_sizes,
      .scratch = earlier.scratch};
  change.scratch.insert(later.scratch.begin(), later.scratch.end());
  const auto sizes_of = [&](const Kernel& kernel) {
    std::multiset<std::string> sizes;
    for (const auto& [name, size] : kernel.image_sizes) {
      if (!change.scratch.contains(name)) sizes.insert(size);
    }
    return sizes;
  };
  change.image_sizes = sizes_of(earlier) != sizes_of(later);
  return change;
}

Kernels kernels_of(std::span<const core::Work> work) {
  Kernels kernels;
  for (const core::Work& entry : work) {
    if (!entry.amber.empty()) {
      kernels[entry.name].sources +=
          core::sha256(entry.amber) + hashes_of(std::views::keys(entry.files), entry.files) + '\n';
    }
    if (!entry.description) continue;
    DescriptionFile file{entry.name, entry.params, *entry.description};
    file.description.skipped.clear();
    const auto each = std::exchange(file.description.each, {});
    if (each.empty()) add_described(file, entry.files, kernels[entry.name]);
    for (const auto& [name, path] : each) {
      file.description.shader = path;
      add_described(file, entry.files, kernels[name]);
      kernels[name].is_bare = true;
    }
  }
  return kernels;
}

void rename_kernels(core::Work& entry, core::FunctionRef<std::string(const std::string&)> rename) {
  entry.name = rename(entry.name);
  if (!entry.description) return;
  core::Description description = *entry.description;
  description.each.clear();
  for (const auto& [name, path] : entry.description->each) description.each[rename(name)] = path;
  entry.description = std::make_shared<const core::Description>(std::move(description));
}

}  // namespace vkdyno::cli
