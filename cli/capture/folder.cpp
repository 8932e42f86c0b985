#include "cli/capture/folder.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include "cli/exit.hpp"
#include "cli/work/work.hpp"
#include "core/json/json.hpp"
#include "core/os/descriptor.hpp"
#include "core/work/description.hpp"

namespace vkdyno::cli {
namespace {

namespace fs = std::filesystem;
namespace capture = engine::capture;

core::Amount amount(std::uint64_t number) {
  return static_cast<std::int64_t>(number);
}

std::string buffer_name(std::size_t index) {
  return std::format("buffer{}", index);
}

std::string image_name(std::size_t index) {
  return std::format("image{}", index);
}

std::string sampler_name(std::size_t index) {
  return std::format("sampler{}", index);
}

std::string address_text(const capture::SavedAddress& address) {
  const std::string start = '&' + buffer_name(address.buffer);
  return address.offset == 0 ? start : std::format("{} + {}", start, address.offset);
}

core::BindSpec bound_to(const capture::SavedDescriptor& descriptor,
                        const capture::SavedDispatch& saved) {
  if (descriptor.image) {
    return {.name = image_name(*descriptor.image),
            .sampler = descriptor.sampler ? sampler_name(*descriptor.sampler) : ""};
  }
  if (descriptor.sampler) return {sampler_name(*descriptor.sampler)};
  core::BindSpec bound{.name = buffer_name(*descriptor.buffer), .format = descriptor.format};
  if (descriptor.offset > 0) bound.offset = amount(descriptor.offset);
  if (descriptor.offset + descriptor.bytes < saved.buffers.at(*descriptor.buffer).bytes) {
    bound.bytes = amount(descriptor.bytes);
  }
  return bound;
}

core::Contents contents_of(const std::string& file) {
  return file.empty() ? core::Contents{.fill = amount(0)} : core::Contents{.file = file};
}

void add_pipeline(const capture::PipelineSettings& settings, core::Description& description) {
  if (settings.entry != "main") description.entry = settings.entry;
  for (const auto& [id, bytes] : settings.spec)
    description.spec_bytes[std::to_string(id)] = {bytes};
  if (settings.subgroup_size > 0) description.subgroup_size = amount(settings.subgroup_size);
  if (settings.full_subgroups) description.full_subgroups = true;
  if (settings.varying_subgroups) description.varying_subgroups = true;
  if (settings.robust_buffers > 0) description.robust_buffers = settings.robust_buffers;
  if (settings.robust_images > 0) description.robust_images = settings.robust_images;
}

void add_buffer(const std::string& name, const capture::SavedBuffer& saved,
                core::Description& description) {
  core::BufferSpec& buffer = description.buffers[name] = {contents_of(saved.file)};
  buffer.bytes = amount(saved.bytes);
  for (const capture::SavedAddress& address : saved.addresses) {
    buffer.addresses[std::to_string(address.at)] = address_text(address);
  }
  for (const capture::SavedOutput& output : saved.outputs) {
    core::Expectation& expectation =
        description.expect.emplace_back(core::Expectation{contents_of(output.file), name});
    expectation.offset = amount(output.offset);
    expectation.type = output.type;
    expectation.close = true;
  }
}

void add_image(const std::string& name, const capture::SavedImage& saved,
               core::Description& description) {
  const engine::Image& shape = saved.shape;
  core::ImageSpec& image = description.images[name] = {contents_of(saved.file), shape.format};
  for (std::size_t axis = 0; axis < shape.dimensions; ++axis) {
    image.size.push_back(amount(shape.extent.at(axis)));
  }
  if (shape.layers > 1) image.layers = amount(shape.layers);
  if (shape.mip_levels > 1) image.mip_levels = amount(shape.mip_levels);
  if (saved.output.empty()) return;
  description.expect.push_back({contents_of(saved.output), {}, name});
  description.expect.back().close = true;
}

core::SamplerSpec sampler_of(const engine::ImageSampler& sampler) {
  return {.mag_filter = sampler.mag_filter,
          .min_filter = sampler.min_filter,
          .mip_filter = sampler.mip_filter,
          .address = {sampler.address.begin(), sampler.address.end()},
          .border = sampler.border,
          .min_lod = sampler.min_lod,
          .max_lod = sampler.max_lod,
          .unnormalized = !sampler.normalized,
          .compare = sampler.compare};
}

core::Description description_of(const CapturedCase& one, const fs::path& folder) {
  const capture::SavedDispatch& saved = *one.saved;
  core::Description description;
  description.shader = saved.shader;
  description.calls = static_cast<std::int64_t>(one.calls);
  add_pipeline(saved.settings, description);
  description.push_bytes = {saved.push};
  for (const capture::SavedAddress& address : saved.push_addresses) {
    description.push[std::to_string(address.at)] = {address_text(address)};
    description.push_bytes.bytes.replace(address.at, 8, 8, '\0');
  }
  if (saved.indirect) {
    description.indirect = {buffer_name(*saved.indirect->buffer), amount(saved.indirect->offset)};
  } else {
    for (const std::uint32_t count : one.groups) description.groups.push_back(amount(count));
  }
  for (const capture::SavedBinding& binding : saved.bindings) {
    auto& elements = description.bind[std::format("{}.{}", binding.set, binding.binding)];
    for (const auto& element : binding.elements) elements.push_back(bound_to(element, saved));
  }
  for (std::size_t i = 0; i < saved.buffers.size(); ++i) {
    add_buffer(buffer_name(i), saved.buffers[i], description);
  }
  for (std::size_t i = 0; i < saved.images.size(); ++i) {
    add_image(image_name(i), saved.images[i], description);
  }
  for (std::size_t i = 0; i < saved.samplers.size(); ++i) {
    description.samplers[sampler_name(i)] = sampler_of(saved.samplers[i]);
  }
  for (core::Expectation& expectation : description.expect) {
    if (expectation.file.empty()) continue;
    expectation.file_bytes = amount(fs::file_size(folder / expectation.file));
  }
  return description;
}

/// One field on each line, and one line for each buffer, image, binding and expectation.
std::string readable(const std::string& json) {
  std::string text;
  const auto fields = nlohmann::ordered_json::parse(json);
  for (const auto& [name, value] : fields.items()) {
    text += std::format("{}\n  \"{}\": ", text.empty() ? '{' : ',', name);
    if (!value.is_structured() || std::ranges::none_of(value, &nlohmann::ordered_json::is_object)) {
      text += value.dump();
      continue;
    }
    char before = value.is_object() ? '{' : '[';
    for (const auto& [key, item] : value.items()) {
      text += std::format("{}\n    {}{}", std::exchange(before, ','),
                          value.is_object() ? std::format("\"{}\": ", key) : "", item.dump());
    }
    text += value.is_object() ? "\n  }" : "\n  ]";
  }
  return text + "\n}\n";
}

}  // namespace

bool is_set_aside(const fs::path& file) {
  return file.extension() == set_aside_suffix && file.stem().extension() == ".json";
}

bool is_capture(const fs::path& folder) {
  std::error_code no_folder;
  return fs::exists(folder / capture_report_file, no_folder);
}

void clear_failed_capture(const fs::path& folder) {
  const fs::path files = folder / capture::files_folder;
  if (!is_capture(folder) || !fs::is_directory(files) || !fs::is_empty(files) ||
      std::distance(fs::directory_iterator(folder), {}) != 2) {
    return;
  }
  fs::remove(files);
  fs::remove(folder / capture_report_file);
}

void refuse_unfinished_capture(const fs::path& folder) {
  if (!fs::exists(folder / capture::counters_file)) return;
  throw usage_error(
      std::format("{} is an unfinished capture: `vkdyno capture` is still running, or was killed",
                  folder.string()));
}

bool holds_captured_files(const fs::path& folder) {
  return folder.filename() == capture::files_folder && is_capture(folder.parent_path());
}

std::uint64_t write_capture(const fs::path& folder, std::span<const CapturedCase> cases) {
  std::set<fs::path> named;
  for (const CapturedCase& one : cases) {
    if (!one.saved) continue;
    DescriptionFile file{.name = one.name, .description = description_of(one, folder)};
    file.description.for_each_file(
        [&](const std::string& path, core::Description::FileKind) { named.insert(folder / path); });
    core::Descriptor(folder / one.file_name(), O_WRONLY | O_CREAT | O_EXCL)
        .write(readable(core::to_json(file)));
  }
  std::uint64_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(folder / capture::files_folder)) {
    if (named.contains(entry.path())) {
      bytes += entry.file_size();
    } else {
      fs::remove(entry);
    }
  }
  return bytes;
}

void state_writes(const fs::path& folder, const CapturedCase& one,
                  std::span<const core::BufferUse> uses) {
  DescriptionFile file{.name = one.name, .description = description_of(one, folder)};
  for (const core::BufferUse& use : uses) {
    const auto buffer = file.description.buffers.find(use.name);
    if (use.read == 0 && use.written > 0 && buffer != file.description.buffers.end())
      buffer->second.written = use.written;
  }
  core::Descriptor(folder / one.file_name(), O_WRONLY | O_TRUNC)
      .write(readable(core::to_json(file)));
}

}  // namespace vkdyno::cli
