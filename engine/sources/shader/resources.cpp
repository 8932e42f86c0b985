#include "engine/sources/shader/resources.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/base/text.hpp"

namespace vkdyno::engine {
namespace {

using Kind = BufferView::Kind;

constexpr std::size_t max_buffers = 256;

bool has_image(Descriptor type) {
  return type >= Descriptor::combined_image_sampler && type <= Descriptor::storage_image;
}

void refuse_field(bool given, std::string_view field, const std::string& name) {
  if (!given) return;
  refuse_description(std::format("`{}` does not apply where {} is bound", field, name));
}

/// What `bind` puts at a descriptor that the shader leaves unused is no misspelling.
void accept_unused(Context& context, const std::vector<core::BindSpec>& bound) {
  for (const core::BindSpec& one : bound) {
    context.buffers.find(context.description.buffers, {&one.name, 1});
    context.images.find(context.description.images, {&one.name, 1});
    context.samplers.find(context.description.samplers, {&one.name, 1});
    context.samplers.find(context.description.samplers, {&one.sampler, 1});
  }
}

/// How a buffer looks to a shader that only has its address, and no descriptor for it.
std::vector<Member> addressed_members(const Interface& interface, const ShaderBuffer& buffer,
                                      Id pointer_type) {
  const core::BufferSpec& spec = buffer.spec();
  const auto pointee = interface.pointees.find(pointer_type);
  if (pointee != interface.pointees.end() && !pointee->second.empty()) {
    std::vector<Member> members = pointee->second;
    for (Member& member : members) member.used = true;
    if (members.back().is_open() || (!spec.count && !spec.bytes && !spec.given())) return members;
    // Arithmetic on the pointer leads to more of its kind.
    Member array{.used = true};
    std::uint64_t alignment = 1;
    for (const Member& member : members) {
      for (const Leaf& leaf : member.leaves) {
        array.leaves.push_back(leaf);
        alignment = std::max<std::uint64_t>(alignment, size_of(leaf.type));
      }
    }
    array.stride = (fixed_size(members) + alignment - 1) / alignment * alignment;
    return {array};
  }
  if (spec.type) return {open_array(*spec.type)};
  const AddressUse& use = interface.addresses;
  std::set<core::NumberType> types = use.stored_types;
  if (types.empty() || spec.file.empty())
    types.insert(use.loaded_types.begin(), use.loaded_types.end());
  if (types.size() > 1 && spec.file.empty() && buffer.views().empty()) {
    refuse_description(std::format(
        "the shader does not say what buffer {0} holds: give `type`, or --buffer {0}=type=f32",
        buffer.name()));
  }
  return {open_array(types.size() == 1 ? *types.begin() : core::NumberType::u32)};
}

}  // namespace

std::vector<KernelResources::Aliases> KernelResources::bindings_of(const Interface& interface) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Aliases> by_place;
  for (const Resource& resource : interface.resources) {
    Aliases& aliases = by_place[{resource.set, resource.binding}];
    aliases.resources.push_back(&resource);
    aliases.names.insert(aliases.names.end(), resource.names.begin(), resource.names.end());
  }
  std::vector<Aliases> all;
  for (auto& [place, aliases] : by_place) {
    std::ranges::stable_sort(aliases.resources, {}, [](const Resource* one) {
      return std::pair(!one->used, one->type == Descriptor::sampler);
    });
    aliases.type = aliases.resources.front()->type;
    // HLSL declares an image and its sampler apart, on one binding.
    const bool has_sampler = std::ranges::any_of(aliases.resources, [](const Resource* one) {
      return one->used && one->type <= Descriptor::combined_image_sampler;
    });
    if (has_sampler && aliases.type == Descriptor::sampled_image) {
      aliases.type = Descriptor::combined_image_sampler;
    }
    all.push_back(std::move(aliases));
  }
  return all;
}

/// The name that the description has for it, or else one that does not depend on which alias the
/// shader happens to use.
std::string KernelResources::default_name(Context& context, const Aliases& aliases) const {
  const core::Description& description = context.description;
  const bool is_sampler = aliases.type == Descriptor::sampler;
  if (is_sampler) {
    if (const auto* found = context.samplers.find(description.samplers, aliases.names))
      return found->first;
  } else if (has_image(aliases.type)) {
    if (const auto* found = context.images.find(description.images, aliases.names))
      return found->first;
  } else if (const auto* found = context.buffers.find(description.buffers, aliases.names)) {
    return found->first;
  }
  std::set<std::string> names;
  for (const Resource* resource : aliases.resources) names.insert(resource->names.front());
  for (const ShaderBuffer& buffer : buffers) {
    if (names.contains(buffer.name())) return buffer.name();
  }
  return *names.begin();
}

/// Empty for a binding that the shader does not use.
std::vector<KernelResources::Element> KernelResources::elements_of(
    Context& context, const Stage& stage, const Aliases& aliases,
    std::set<std::string>& default_names) const {
  const auto* bound = context.descriptors.find(stage.step.bind, aliases.names);
  const std::string name = bound != nullptr ? bound->first : default_name(context, aliases);
  std::uint64_t count = 0;
  bool is_open = false;
  for (const Resource* resource : aliases.resources) {
    if (resource->used) count = std::max(count, resource->count);
    is_open = is_open || (resource->used && resource->count == 0);
  }
  std::vector<Element> elements;
  if (count == 0 && !is_open) {
    if (bound != nullptr) accept_unused(context, bound->second);
    return elements;
  }
  if (bound != nullptr) {
    for (const core::BindSpec& one : bound->second) elements.push_back({one, one.name});
    if (elements.size() < std::max<std::uint64_t>(count, 1) ||
        (!is_open && elements.size() > count)) {
      refuse_description(std::format(
          "{} takes {}, and `bind` gives {}", name,
          is_open ? "a list of descriptors" : core::counted(count, "descriptor"), elements.size()));
    }
    return elements;
  }
  if (is_open) refuse_description(name + " is an open array of descriptors, and needs `bind`");
  if (!default_names.insert(name).second) {
    refuse_description(core::in_quotes(name) + " names two buffers; use their binding numbers");
  }
  // One more than the limit is enough to be refused.
  for (std::uint64_t i = 0; i < std::min(count, max_buffers + 1); ++i) {
    elements.push_back({{count == 1 ? name : std::format("{}[{}]", name, i)}, name});
  }
  return elements;
}

void KernelResources::bind(Context& context, Stage& stage) {
  follows_addresses_.read |= stage.interface.addresses.read;
  follows_addresses_.written |= stage.interface.addresses.written;
  std::set<std::string> default_names;
  for (const Aliases& aliases : bindings_of(stage.interface)) {
    const Resource& first = *aliases.resources.front();
    Binding binding{first.set, first.binding, aliases.type};
    const bool combined = aliases.type == Descriptor::combined_image_sampler;
    // A combined descriptor's own name also serves for its sampler.
    const auto* own_sampler =
        combined ? context.samplers.find(context.description.samplers, aliases.names) : nullptr;
    for (const Element& element : elements_of(context, stage, aliases, default_names)) {
      const core::BindSpec& bound = element.bound;
      const bool is_buffer = aliases.type >= Descriptor::uniform_texel_buffer;
      refuse_field(!is_buffer && (bound.offset || bound.bytes), "offset` or `bytes", bound.name);
      refuse_field(!first.is_texel_buffer() && !bound.format.empty(), "format", bound.name);
      refuse_field(!combined && !bound.sampler.empty(), "sampler", bound.name);
      refuse_field(!has_image(aliases.type) && bound.mip, "mip", bound.name);
      if (is_buffer) bind_buffer(context, stage, aliases, element, binding);
      if (has_image(aliases.type)) binding.images.push_back(image_for(context, aliases, element));
      if (aliases.type == Descriptor::sampler) {
        binding.samplers.push_back(sampler_for(context, element.spec_name, false));
      } else if (combined && !bound.sampler.empty()) {
        binding.samplers.push_back(sampler_for(context, bound.sampler, true));
      } else if (combined) {
        binding.samplers.push_back(
            sampler_for(context, own_sampler != nullptr ? own_sampler->first : "", false));
      }
    }
    if (binding.count() > 0) stage.program.bindings.push_back(std::move(binding));
  }
}

std::uint32_t KernelResources::add_buffer(const std::string& name, core::BufferSpec spec) {
  if (buffers.size() == max_buffers) {
    refuse_description("a kernel may have at most 256 buffers and images");
  }
  buffers.emplace_back(name, std::move(spec));
  return static_cast<std::uint32_t>(buffers.size() - 1);
}

std::uint32_t KernelResources::buffer_for(Context& context, const std::string& name,
                                          const std::string& spec_name) {
  const auto known = std::ranges::find(buffers, name, &ShaderBuffer::name);
  if (known != buffers.end()) {
    if (known->has(Kind::image)) refuse_description(name + " is both an image and a buffer");
    return static_cast<std::uint32_t>(known - buffers.begin());
  }
  // One element of an array may have its own entry.
  const auto& described = context.description.buffers;
  const auto* spec = context.buffers.find(described, {&name, 1});
  if (spec == nullptr) spec = context.buffers.find(described, {&spec_name, 1});
  return add_buffer(name, spec != nullptr ? spec->second : core::BufferSpec{});
}

void KernelResources::bind_buffer(Context& context, const Stage& stage, const Aliases& aliases,
                                  const Element& element, Binding& binding) {
  const core::BindSpec& bound = element.bound;
  BufferView view{.interface = &stage.interface};
  view.offset = context.scope.whole(bound.offset.value_or(std::int64_t{0}),
                                    "the offset in " + bound.name, 0, vast_size);
  if (bound.bytes) {
    view.bytes =
        context.scope.whole(*bound.bytes, "the bytes bound of " + bound.name, 1, vast_size);
  }
  const std::uint32_t index = buffer_for(context, bound.name, element.spec_name);
  binding.elements.push_back({index, view.offset, view.bytes.value_or(0)});
  const Resource& first = *aliases.resources.front();
  if (first.is_texel_buffer()) binding.texel_formats.push_back(format_for(bound.format, first));
  for (const Resource* resource : aliases.resources) {
    view.kind = first.is_texel_buffer() ? Kind::texels : Kind::block;
    view.members = first.is_texel_buffer() ? std::vector{texel_array(binding.texel_formats.back())}
                                           : resource->members;
    view.normalized = first.is_texel_buffer() && is_normalized(binding.texel_formats.back());
    view.instance = resource->instance;
    // The names of a descriptor say nothing of a buffer that `bind` put there.
    if (std::ranges::count(aliases.names, bound.name) > 0) view.names = resource->names;
    view.used = resource->used;
    view.read = resource->read;
    view.written = resource->written;
    buffers[index].add_view(view);
  }
}

Level KernelResources::image_for(Context& context, const Aliases& aliases, const Element& element) {
  const std::string& name = element.bound.name;
  auto known = std::ranges::find(images, name, &ShaderImage::name);
  if (known == images.end()) {
    if (std::ranges::count(buffers, name, &ShaderBuffer::name) > 0) {
      refuse_description(name + " is both an image and a buffer");
    }
    const auto* found = context.images.find(context.description.images, {&name, 1});
    if (found == nullptr)
      found = context.images.find(context.description.images, {&element.spec_name, 1});
    const core::ImageSpec spec = found != nullptr ? found->second : core::ImageSpec{};
    core::BufferSpec texels{static_cast<const core::Contents&>(spec)};
    texels.scratch = spec.scratch;
    const std::uint32_t buffer = add_buffer(name, std::move(texels));
    known = images.emplace(known, context, name, spec, *aliases.resources.front(), buffer);
  }
  for (const Resource* resource : aliases.resources) {
    if (!resource->used || resource->type == Descriptor::sampler) continue;
    known->add_use(*resource);
    BufferView view{.kind = Kind::image,
                    .members = {texel_array(known->image().format)},
                    .read = resource->read,
                    .written = resource->written,
                    .normalized = is_normalized(known->image().format)};
    if (std::ranges::count(aliases.names, name) > 0) view.names = aliases.names;
    buffers[known->buffer()].add_view(std::move(view));
  }
  const auto mip =
      context.scope.whole(element.bound.mip.value_or(std::int64_t{0}), "the mip level of " + name,
                          0, known->image().mip_levels - 1);
  return {static_cast<std::uint32_t>(known - images.begin()), static_cast<std::uint32_t>(mip)};
}

std::uint32_t KernelResources::sampler_for(Context& context, const std::string& name,
                                           bool must_exist) {
  const auto& described = context.description.samplers;
  const auto* found = context.samplers.find(described, {&name, 1});
  if (found == nullptr && must_exist) {
    refuse_description(core::unknown_name("sampler", name, std::views::keys(described)));
  }
  const auto [entry, fresh] = sampler_indices_.try_emplace(name, samplers.size());
  if (fresh) samplers.push_back(sampler_of(found != nullptr ? found->second : core::SamplerSpec{}));
  return entry->second;
}

std::uint32_t KernelResources::addressed(Context& context, const Interface& interface,
                                         const std::string& name, Id pointer_type) {
  const auto goes_by = [&](const ShaderBuffer& one) {
    return one.name() == name || one.goes_by(name);
  };
  const bool exists = std::ranges::any_of(buffers, goes_by);
  if (!exists && !context.description.buffers.contains(name)) {
    refuse_description(
        std::format("&{0} is the address of a buffer that is not described: give `buffers`, or "
                    "--buffer {0}=COUNT",
                    name));
  }
  const std::uint32_t index =
      buffer_for(context, exists ? buffers[buffer_named(name)].name() : name, name);
  ShaderBuffer& buffer = buffers[index];
  const auto is_this = [&](const BufferView& view) {
    return view.kind == Kind::address && view.interface == &interface;
  };
  if (std::ranges::any_of(buffer.views(), is_this)) return index;
  BufferView view{.kind = Kind::address, .interface = &interface};
  // Any shader of the kernel may follow an address that a buffer holds.
  view.read = follows_addresses_.read;
  view.written = follows_addresses_.written;
  const auto declared = std::ranges::find_if(interface.resources, [&](const Resource& resource) {
    return resource.is_buffer() && std::ranges::count(resource.names, name) > 0;
  });
  if (declared != interface.resources.end() && !interface.pointees.contains(pointer_type)) {
    view.members = declared->members;
    view.names = declared->names;
  } else {
    view.members = addressed_members(interface, buffer, pointer_type);
  }
  buffer.add_view(std::move(view));
  return index;
}

Range KernelResources::indirect(Context& context, const core::BindSpec& bound) {
  constexpr std::uint64_t size = 3 * sizeof(std::uint32_t);
  refuse_field(bound.bytes || bound.mip || !bound.format.empty() || !bound.sampler.empty(),
               "bytes`, `format`, `sampler` or `mip", bound.name);
  const std::uint64_t offset = context.scope.whole(bound.offset.value_or(std::int64_t{0}),
                                                   "the offset of `indirect`", 0, vast_size);
  if (offset % 4 != 0) refuse_description("the offset of `indirect` must be a multiple of 4");
  const bool is_alias = std::ranges::any_of(
      buffers, [&](const ShaderBuffer& one) { return one.goes_by(bound.name); });
  const std::string name = is_alias ? buffers[buffer_named(bound.name)].name() : bound.name;
  const std::uint32_t index = buffer_for(context, name, name);
  buffers[index].add_view({.kind = Kind::indirect,
                           .offset = offset,
                           .bytes = size,
                           .members = {open_array(core::NumberType::u32)},
                           .read = true});
  return {index, offset, size};
}

void KernelResources::settle(Context& context) {
  // An address in one buffer may bring in another.
  for (std::size_t i = 0; i < buffers.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const auto& views = buffers[i].views();
    const auto seen = std::ranges::find_if(
        views, [](const BufferView& view) { return view.interface != nullptr; });
    static const Interface none;
    const Interface& interface = seen != views.end() ? *seen->interface : none;
    buffers[i].settle(context, [&](const std::string& name, Id pointer_type) {
      return addressed(context, interface, name, pointer_type);
    });
  }
}

std::uint32_t KernelResources::buffer_named(const std::string& name) const {
  auto found = std::ranges::find(buffers, name, &ShaderBuffer::name);
  const auto goes_by = [&](const ShaderBuffer& buffer) { return buffer.goes_by(name); };
  if (found == buffers.end() && std::ranges::count_if(buffers, goes_by) == 1) {
    found = std::ranges::find_if(buffers, goes_by);
  }
  if (found != buffers.end()) return static_cast<std::uint32_t>(found - buffers.begin());
  std::vector<std::string_view> known;
  for (const ShaderBuffer& buffer : buffers) known.push_back(buffer.name());
  refuse_description(core::unknown_name("buffer", name, known));
}

}  // namespace vkdyno::engine
